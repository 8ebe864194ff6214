examples = []
foreach name : ['deduplicate', 'edit_tflite', 'logger']
  examples += executable(name, name + '.cpp', dependencies: anymsg_dep)
endforeach
