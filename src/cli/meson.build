cli11_dep = dependency(
  'CLI11',
  required: get_option('cli').disable_auto_if(not is_top_level),
  include_type: 'system',
)
if not cli11_dep.found()
  anymsg_cli = disabler()
  subdir_done()
endif

entries = []
foreach bundle, paths : bundles
  foreach path : bundle == 'Tflite' and not flatbuffers_dep.found() ? [] : paths
    contents = fs.read(meson.project_source_root() / 'descriptors' / path)
    entries += '{Bundle::@0@, "@1@", R"schema(@2@)schema"}'.format(bundle, path, contents)
  endforeach
endforeach
bundled_schemas = configure_file(
  input: 'bundled_schemas.cpp.in',
  output: 'bundled_schemas.cpp',
  configuration: {'FILES': ', '.join(entries)},
)

# Parsing arguments needs no speed, and CLI11 is slow to optimise.
command_line = static_library(
  'command_line', 'command_line.cpp',
  cpp_args: ['-DANYMSG_VERSION="@0@"'.format(meson.project_version()), '-O1'],
  dependencies: [anymsg_dep, cli11_dep],
)

lines = []
foreach name : [
  'advice', 'bundled', 'change_printer', 'conversion', 'convert', 'diff', 'dump', 'get', 'guess',
  'hash', 'input', 'inputs', 'losses', 'main', 'merge', 'output', 'output_name', 'reference',
  'report', 'schema', 'schemas', 'set', 'signals', 'size', 'splitting', 'terminal',
]
  lines += '#include "@0@.cpp"'.format(name)
endforeach

anymsg_cli = executable(
  'anymsg',
  configure_file(input: unit_template, output: 'commands.cpp', configuration: {'INCLUDES': '\n'.join(lines)}),
  bundled_schemas,
  objects: command_line.extract_all_objects(recursive: false),
  cpp_args: cpp.get_supported_arguments('-Wno-overlength-strings'),
  dependencies: [anymsg_dep, json_dep, threads_dep],
  install: is_top_level,
)

if is_top_level and meson.can_run_host_binaries()
  foreach flag, place : {
    '--man-page': [get_option('mandir') / 'man1', 'anymsg.1'],
    '--bash-completion': [get_option('datadir') / 'bash-completion/completions', 'anymsg.bash'],
  }
    custom_target(output: place[1], command: [anymsg_cli, flag], capture: true, install: true, install_dir: place[0])
  endforeach
endif
