# The files of a folder are compiled as one, which halves the time of a build. So private names must
# differ within a folder.
units = {
  'base': [
    'base64', 'c_string', 'crc32c', 'error', 'file', 'file_identity', 'hex', 'huge_pages', 'number_text',
    'numbers', 'output_file', 'raw_field', 'simd_avx2', 'simd_neon', 'simd_none', 'source_text', 'strings', 'utf8',
  ],
  'wrap': ['base64', 'crc32', 'hex', 'lz4', 'snappy', 'wrappers', 'zlib', 'zstd'],
  'schema': [
    'declarations', 'declared', 'descriptor_pool', 'handles', 'layout', 'pool', 'scalar_text',
    'tables', 'well_known',
  ],
  'message': [
    'arena', 'block_cache', 'convert', 'copy', 'dynamic_message', 'edit', 'equality', 'hash', 'hasher', 'list',
    'list_block', 'map', 'map_block', 'message_ref', 'message_view', 'node', 'options', 'required',
    'tail', 'unknown_fields', 'unknown_order', 'value', 'value_equality',
  ],
  'wire': [
    'any', 'any_api', 'binary', 'compiled_encoder', 'decode_maps', 'decode_table', 'decode_unknown',
    'decode_values', 'decoder', 'encoder', 'error_place', 'fingerprint', 'fit', 'handlers',
    'hot_encoder', 'input', 'reverse_buffer', 'unknown_data',
  ],
  'select': ['decoding', 'find', 'marks', 'path_set', 'place', 'redaction', 'steps', 'visit'],
  'flatbuffers': ['builder', 'coverage', 'decoder', 'flatbuffer', 'patch', 'raw_walk'],
  'json': [
    'flatc_tokens', 'json', 'output', 'plain_words', 'quick_tokens', 'read_flat', 'read_scalar', 'read_well_known',
    'reader', 'tokens', 'well_known_text', 'write_bytes', 'write_flat', 'write_raw_flat', 'write_unknown',
    'write_well_known', 'writer',
  ],
  'yaml': ['libyaml', 'read', 'write', 'yaml'],
  'text': ['parser', 'printer', 'scanner'],
  'load': ['amendment', 'channel', 'pool_builder', 'schema_files', 'sources'],
  'load/built_in': ['built_in'],
  'load/find': ['assembly', 'dart', 'literals', 'lost_packages', 'raw_scan', 'source_scan'],
  'load/flatbuffers': ['bfbs_loader'],
  'load/proto': ['implied', 'lexer', 'options', 'parser', 'source_tree', 'value_parser'],
  'load/protobuf': [
    'completion', 'defaults', 'descriptor_reader', 'descriptor_writer', 'export', 'file_checks',
    'file_set', 'imports', 'json_descriptors', 'linker', 'option_store', 'protobuf_catalog',
    'protobufjs', 'protoc_rules', 'resolved_file', 'same_declarations', 'secret_options',
    'table_compiler',
  ],
  'print': [
    'fbs_text', 'proto_files', 'proto_names', 'proto_options', 'proto_text', 'schema_text',
    'source_writer',
  ],
  'path': [
    'condition', 'editor', 'field_path', 'filter', 'held_value', 'leaves', 'parse_mask', 'path',
    'path_lists', 'pattern', 'query', 'scope', 'subject',
  ],
  'edit': ['binary_patch', 'document', 'merge', 'migrate', 'outline', 'pieces', 'source_edit', 'spelling', 'yaml_layout'],
  'diff': ['align', 'compare_lists', 'compare_unordered', 'comparison', 'diff', 'list_pairing', 'sketch', 'streams'],
  'compat': ['checker', 'compat', 'declarations', 'flatbuffers_rules', 'protobuf_rules'],
  'stream': [
    'byte_source', 'call_status', 'confluent', 'delimited', 'elements', 'fixed_size', 'framer',
    'grpc', 'json_values', 'kubernetes', 'lines', 'size_prefix', 'text_framer', 'tfrecord',
    'whole_input', 'yaml_documents',
  ],
  'stream/mcap': ['catalog', 'framer', 'time_order', 'walker', 'writer'],
  'format': [
    'codecs', 'envelope_types', 'format', 'format_table', 'joined_lines', 'layers', 'of_path',
    'one_message', 'reader', 'record_codec', 'writer',
  ],
  'inspect': [
    'conclude', 'declare', 'evidence', 'guess_format', 'guess_type', 'infer', 'message_template', 'named_types',
    'recursion', 'sample', 'size', 'size_flat', 'size_wire',
  ],
  'scan': [
    'advice', 'bundled', 'channel_plans', 'channel_router', 'choose_type', 'describe_recording',
    'diff_sources', 'extractor', 'file_name', 'in_order', 'inference', 'input', 'losses', 'outlet', 'output_format',
    'plan', 'printing', 'record_editor', 'recording_outlet', 'scan', 'schemas', 'scoped_edit', 'source',
    'state', 'survey', 'topic_label', 'transform', 'write_edited', 'write_merged', 'writer',
  ],
  'arrow': [
    'arrays', 'batch', 'column', 'exported_stream', 'foreign', 'named_options', 'plan', 'reader',
    'unknown_column', 'writer',
  ],
}
sources = []

zlib_dep = dependency('zlib', required: get_option('zlib'), include_type: 'system')
zstd_dep = dependency('libzstd', version: '>=1.4', required: get_option('zstd'), include_type: 'system')
snappy_dep = dependency('snappy', required: get_option('snappy'), include_type: 'system')
lz4_dep = dependency('liblz4', version: '>=1.8', required: get_option('lz4'), include_type: 'system')
yaml_dep = dependency('yaml-0.1', version: '>=0.2.5', required: get_option('yaml'), include_type: 'system')
simdjson_dep = dependency('simdjson', version: '>=3.0', required: get_option('simdjson'), include_type: 'system')
re2_dep = dependency('re2', required: get_option('re2'), include_type: 'system')
xxhash_dep = dependency('libxxhash', version: '>=0.8', required: get_option('xxhash'), include_type: 'system')
feature_args = zlib_dep.found() ? ['-DANYMSG_HAS_ZLIB'] : []
feature_args += zstd_dep.found() ? ['-DANYMSG_HAS_ZSTD'] : []
feature_args += snappy_dep.found() ? ['-DANYMSG_HAS_SNAPPY'] : []
feature_args += lz4_dep.found() ? ['-DANYMSG_HAS_LZ4'] : []
feature_args += yaml_dep.found() ? ['-DANYMSG_HAS_YAML'] : []
feature_args += simdjson_dep.found() ? ['-DANYMSG_HAS_SIMDJSON'] : []
feature_args += re2_dep.found() ? ['-DANYMSG_HAS_RE2'] : []
feature_args += xxhash_dep.found() ? ['-DANYMSG_HAS_XXHASH'] : []
if host_machine.cpu_family() == 'x86_64' and host_machine.system() == 'linux'
  feature_args += cpp.has_header('xbyak/xbyak.h', required: get_option('jit')) ? ['-DANYMSG_HAS_XBYAK'] : []
endif
if not cpp.has_header_symbol('version', '__cpp_lib_to_chars')
  # libc++ reads no floating-point numbers.
  cpp.has_header('fast_float/fast_float.h', required: true)
endif
# Otherwise no exported function could be inlined, in case a program replaces it.
feature_args += cpp.get_supported_arguments('-fno-semantic-interposition')
feature_args += get_option('fuzzers') ? ['-fsanitize=fuzzer-no-link'] : []

# GCC cannot promise the tail calls that join the decoder's handlers, but it makes them when it
# optimises fully and instruments nothing. In any other build the handlers return to a loop.
optimization = '-O' + get_option('optimization')
is_instrumented = get_option('b_sanitize') != 'none' or get_option('b_coverage') or get_option('b_pgo') == 'generate'
foreach argument : get_option('cpp_args')
  optimization = argument.startswith('-O') ? argument : optimization
  foreach prefix : ['-fsanitize', '-finstrument', '-fprofile', '--coverage', '-pg']
    is_instrumented = is_instrumented or argument.startswith(prefix)
  endforeach
endforeach
if cpp.get_id() == 'gcc' and optimization in ['-O2', '-O3'] and not is_instrumented
  feature_args += ['-foptimize-sibling-calls', '-DANYMSG_MAKES_SIBLING_CALLS']
endif

subdir('load/built_in')

flatbuffers_dep = dependency('flatbuffers', required: get_option('flatbuffers'), include_type: 'system')
if flatbuffers_dep.found()
  sources += files('flatbuffers/encoder.cpp', 'json/embedded.cpp', 'json/flexbuffer.cpp')
  sources += files('load/flatbuffers/bfbs_reader.cpp', 'load/flatbuffers/fbs_compiler.cpp')
else
  sources += files('flatbuffers/disabled.cpp', 'json/embedded_disabled.cpp', 'load/flatbuffers/bfbs_disabled.cpp')
endif

entries = []
foreach bundle, paths : bundles
  foreach path : bundle == 'Tflite' and not flatbuffers_dep.found() ? [] : paths
    contents = fs.read(meson.project_source_root() / 'descriptors' / path)
    entries += '{Bundle::@0@, "@1@", R"schema(@2@)schema"}'.format(bundle, path, contents)
  endforeach
endforeach
sources += configure_file(
  input: 'scan/bundled_schemas.cpp.in',
  output: 'bundled_schemas.cpp',
  configuration: {'FILES': ', '.join(entries)},
)

unit_template = files('unit.cpp.in')
unit_files = {}
foreach folder, names : units
  lines = []
  foreach name : names
    lines += '#include "@0@/@1@.cpp"'.format(folder, name)
  endforeach
  unit_files += {folder: configure_file(input: unit_template, output: folder.underscorify() + '.cpp', configuration: {'INCLUDES': '\n'.join(lines)})}
  sources += unit_files[folder]
endforeach

private_includes = include_directories('.')

# Only their headers are used. They are kept from the library itself, so that anymsg.pc does not
# ask its users for them.
header_only_deps = []
foreach dep : [json_dep, xxhash_dep]
  header_only_deps += dep.partial_dependency(compile_args: true, includes: true)
endforeach
linked_deps = [flatbuffers_dep, lz4_dep, re2_dep, simdjson_dep, snappy_dep, threads_dep, yaml_dep, zlib_dep, zstd_dep]

objects = static_library(
  'anymsg_objects', sources,
  include_directories: [public_includes, private_includes],
  cpp_args: [feature_args, cpp.get_supported_arguments('-Wno-overlength-strings')],
  dependencies: [linked_deps, header_only_deps],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  build_by_default: false,
)

export_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']

anymsg_lib = library(
  'anymsg',
  objects: objects.extract_all_objects(recursive: false),
  dependencies: linked_deps,
  link_args: host_machine.system() == 'linux' ? export_args : [],
  link_depends: 'exports.map',
  version: meson.project_version(),
  soversion: '0.3',
  # A parent project's programs need a shared library at run time.
  install: is_top_level or get_option('default_library') != 'static',
)
