catch_dep = dependency('catch2-with-main', required: false, include_type: 'system')
if get_option('tests').disabled() or not catch_dep.found()
  catch_dep = dependency('catch2', required: get_option('tests'), include_type: 'system')
endif
if not catch_dep.found()
  subdir_done()
endif

foreach feature : [protobuf_dep, cli11_dep, flatbuffers_dep, xxhash_dep, zlib_dep, zstd_dep, snappy_dep, lz4_dep, re2_dep, yaml_dep]
  if not feature.found()
    assert(not get_option('tests').enabled(), 'the tests need every optional feature')
    subdir_done()
  endif
endforeach

protoc = find_program('protoc')
python = find_program('python3')
bash = find_program('bash')

test_schemas = custom_target(
  'test schemas',
  input: ['schemas/legacy.proto', 'schemas/modern.proto'],
  output: ['schemas.binpb', 'legacy.pb.cc', 'legacy.pb.h', 'modern.pb.cc', 'modern.pb.h'],
  command: [
    protoc, '-I', '@CURRENT_SOURCE_DIR@/schemas', '--cpp_out=@OUTDIR@',
    '--descriptor_set_out=@OUTPUT0@', '@INPUT@',
  ],
)

flatbuffers_classes = custom_target(
  'FlatBuffers classes',
  input: ['schemas/zoo.fbs', '../descriptors/tflite/schema.fbs'],
  output: ['zoo_generated.h', 'schema_generated.h', 'zoo.bfbs'],
  command: [
    find_program('flatc'), '--cpp', '--gen-object-api', '--binary', '--schema', '--bfbs-builtins', '--no-warnings',
    '-o', '@OUTDIR@', '@INPUT@',
  ],
)

# Tests are built unoptimised, which is several times quicker. The library is not.
generated_classes = static_library(
  'generated_classes', test_schemas,
  cpp_args: ['-w', '-O0'],
  dependencies: protobuf_dep,
)
test_paths = [
  '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  '-DTEST_SCHEMAS="@0@"'.format(test_schemas[0].full_path()),
  '-DZOO_SCHEMA="@0@"'.format(flatbuffers_classes[2].full_path()),
]
test_args = ['-O0'] + test_paths
# The checkers call functions that the shared library does not export.
internals_dep = declare_dependency(include_directories: public_includes, link_with: objects, dependencies: linked_deps)
test_support = declare_dependency(
  compile_args: test_args,
  include_directories: ['.', private_includes],
  link_whole: generated_classes,
  link_with: static_library(
    'test_support', 'support/fixtures.cpp', 'support/invariants.cpp', 'support/oracle.cpp',
    'support/random_schema.cpp', 'support/tokens.cpp',
    # The fuzzers run these checkers on every input, so for them they are optimised.
    cpp_args: get_option('fuzzers') ? test_paths : test_args,
    include_directories: private_includes,
    dependencies: [internals_dep, protobuf_dep],
  ),
  dependencies: [internals_dep, protobuf_dep, json_dep, threads_dep],
)

unit_topics = {
  'accessors': 'accessor_test.cpp',
  'binary': 'binary_test.cpp',
  'binary edits': 'binary_edit_test.cpp',
  'compat': 'compat_test.cpp',
  'containers': 'container_test.cpp',
  'decoder': 'decoder_test.cpp',
  'diff': 'diff_test.cpp',
  'editions': 'editions_test.cpp',
  'fingerprint': 'fingerprint_test.cpp',
  'flatbuffers': 'flatbuffer_test.cpp',
  'formats': 'format_test.cpp',
  'guessing': 'guess_test.cpp',
  'inferring': 'infer_test.cpp',
  'json': 'json_test.cpp',
  'limits': 'limits_test.cpp',
  'loose diff': 'loose_diff_test.cpp',
  'losses': 'loss_test.cpp',
  'loading': 'loading_test.cpp',
  'merge': 'merge_test.cpp',
  'paths': 'path_test.cpp',
  'pool': 'pool_test.cpp',
  'properties': 'property_test.cpp',
  'queries': 'query_test.cpp',
  'recordings': 'recording_test.cpp',
  'redaction': 'redaction_test.cpp',
  'reflection': 'reflection_test.cpp',
  'scan': 'scan_test.cpp',
  'tables': 'table_test.cpp',
  'editing': 'source_edit_test.cpp',
  'streams': 'stream_test.cpp',
  'text': 'text_test.cpp',
  'vectors': 'vector_test.cpp',
  'yaml': 'yaml_test.cpp',
}
catch_main = static_library('catch_main', 'support/catch_main.cpp', cpp_args: '-O0', dependencies: catch_dep)

# These show what a user's source file can compile, so each is compiled by itself.
api_tests = static_library(
  'api_tests', 'release_0_1/api_test.cpp', 'release_0_2/api_test.cpp', 'unit/api_test.cpp',
  dependencies: [test_support.partial_dependency(compile_args: true, includes: true), catch_dep],
)

# The others are compiled several at a time, which saves reading the same headers again for each.
# So private names must differ within the folder.
unit_sources = [flatbuffers_classes, 'support/heap.cpp']
foreach topic, file : unit_topics
  unit_sources += 'unit' / file
endforeach
unit_tests = executable(
  'unit-tests', unit_sources,
  link_whole: api_tests,
  link_with: catch_main,
  dependencies: [test_support, catch_dep, xxhash_dep],
  override_options: ['unity=on', 'unity_size=8'],
)
lacked = '-DANYMSG_HAS_XBYAK' in feature_args ? '' : '~*compiled encoder*'
foreach topic : ['api'] + unit_topics.keys()
  test(topic, unit_tests, args: '[@0@]'.format(topic) + lacked, suite: 'unit', timeout: 600)
endforeach
test('vectors, portable', unit_tests, args: '[vectors],[streams]', env: {'ANYMSG_PORTABLE': '1'}, suite: 'unit', timeout: 600)

# Its own copy of the codec takes the place of the library's.
unoptimised_decoder_tests = executable(
  'unoptimised-decoder-tests', 'unit/decoder_test.cpp', unit_files['wire'],
  cpp_args: feature_args,
  link_with: catch_main,
  dependencies: [test_support, catch_dep, header_only_deps],
)
test('decoder, unoptimised', unoptimised_decoder_tests, suite: 'unit', timeout: 600)

thread_tests = executable(
  'thread-tests', 'unit/thread_test.cpp',
  link_with: catch_main,
  dependencies: [test_support, catch_dep],
)
test('shared reads', thread_tests, suite: 'threads')

if get_option('fuzzers')
  subdir('fuzz')
endif

executable('anymsg-conformance', 'conformance/testee.cpp', dependencies: anymsg_dep)

python_suites = {
  'cli': ['commands', 'comparing', 'descriptors', 'edits', 'files', 'flatbuffers', 'inspecting', 'limits', 'losses', 'lost_schemas', 'manual', 'no_schema', 'output', 'payloads', 'queries', 'recordings', 'reflection', 'scan', 'schemas', 'secrets', 'source', 'stored', 'streams'],
  'corpus': ['csharp', 'guessing', 'inference', 'real'],
}
foreach suite, topics : python_suites
  foreach topic : topics
    test(
      suite + ' ' + topic, python,
      args: ['-B', '-m', 'unittest', 'test_' + topic],
      workdir: meson.current_source_dir() / suite,
      env: {
        'ANYMSG': anymsg_cli.full_path(),
        'EXAMPLES': meson.project_build_root() / 'examples',
        'PROTOC': protoc.full_path(),
        'PYTHONPATH': meson.current_source_dir() / 'cli',
        'SANITIZED': get_option('b_sanitize') == 'none' ? '' : 'yes',
        'ZOO_SCHEMA': flatbuffers_classes[2].full_path(),
      },
      depends: [anymsg_cli, examples, unit_tests],
      suite: topic == 'streams' ? [suite, 'threads'] : [suite],
      # The slowest start first, so that they do not run alone at the end.
      priority: topic in ['limits', 'csharp'] ? 1 : 0,
      timeout: 600,
    )
  endforeach
endforeach

manual_code = custom_target(
  'the examples of the manual',
  input: ['manual/extract_code.py', '../README.md', '../docs/library.md', '../docs/recipes.md', 'release_0_1/examples.md', 'release_0_2/examples.md'],
  output: 'manual_code.cpp',
  command: [python, '@INPUT@', '@OUTPUT@'],
)
test(
  'code examples', executable('manual-code', manual_code, cpp_args: '-O0', dependencies: anymsg_dep),
  workdir: meson.project_source_root(),
  suite: 'manual',
)

test(
  'blobs are current', bash,
  args: [files('../scripts/regenerate-descriptors'), '--check'],
  suite: 'descriptors',
)

test(
  'use as a subproject', bash,
  args: [files('packaging.sh'), 'subproject'],
  suite: 'packaging',
  is_parallel: false,
  timeout: 1800,
)
