fuzz_support = static_library(
  'fuzz_support', 'fuzz.cpp',
  dependencies: test_support.partial_dependency(compile_args: true, includes: true),
)
foreach target : ['accessors', 'binary', 'flatbuffers', 'framing', 'json', 'paths', 'schemas', 'text']
  executable(
    'fuzz-' + target, target + '.cpp',
    link_args: '-fsanitize=fuzzer',
    link_whole: fuzz_support,
    dependencies: test_support,
  )
endforeach
