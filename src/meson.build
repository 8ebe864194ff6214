sources = files(
  'base/avx2.cpp',
  'base/base64.cpp',
  'base/c_string.cpp',
  'base/error.cpp',
  'base/file.cpp',
  'base/number_text.cpp',
  'base/raw_field.cpp',
  'base/source_text.cpp',
  'base/strings.cpp',
  'base/utf8.cpp',
  'schema/bfbs_loader.cpp',
  'schema/declarations.cpp',
  'schema/descriptor_pool.cpp',
  'schema/export.cpp',
  'schema/fbs_text.cpp',
  'schema/generated_code.cpp',
  'schema/handles.cpp',
  'schema/imports.cpp',
  'schema/layout.cpp',
  'schema/lowering.cpp',
  'schema/pool_builder.cpp',
  'schema/proto_file.cpp',
  'schema/proto_limits.cpp',
  'schema/proto_scan.cpp',
  'schema/proto_text.cpp',
  'schema/protobuf_loader.cpp',
  'schema/scalar_text.cpp',
  'schema/sources.cpp',
  'schema/tables.cpp',
  'schema/well_known.cpp',
  'message/arena.cpp',
  'message/convert.cpp',
  'message/copy.cpp',
  'message/dynamic_message.cpp',
  'message/edit.cpp',
  'message/equality.cpp',
  'message/hash.cpp',
  'message/hasher.cpp',
  'message/list.cpp',
  'message/list_block.cpp',
  'message/map.cpp',
  'message/map_block.cpp',
  'message/message_ref.cpp',
  'message/message_view.cpp',
  'message/node.cpp',
  'message/required.cpp',
  'message/unknown_fields.cpp',
  'message/unknown_order.cpp',
  'message/value.cpp',
  'message/value_equality.cpp',
  'wire/any.cpp',
  'wire/binary.cpp',
  'wire/decode_rare.cpp',
  'wire/decoder.cpp',
  'wire/encoder.cpp',
  'wire/error_place.cpp',
  'wire/input.cpp',
  'wire/reverse_buffer.cpp',
  'json/json.cpp',
  'json/output.cpp',
  'json/read_flat.cpp',
  'json/read_scalar.cpp',
  'json/read_well_known.cpp',
  'json/reader.cpp',
  'json/tokens.cpp',
  'json/well_known_text.cpp',
  'json/write_flat.cpp',
  'json/write_unknown.cpp',
  'json/write_well_known.cpp',
  'json/writer.cpp',
  'text/parser.cpp',
  'text/printer.cpp',
  'text/scanner.cpp',
  'query/align.cpp',
  'query/any.cpp',
  'query/diff.cpp',
  'query/diff_rules.cpp',
  'query/field_path.cpp',
  'query/field_path_edit.cpp',
  'query/fingerprint.cpp',
  'query/held_value.cpp',
  'query/list_pairing.cpp',
  'query/merge.cpp',
  'query/path.cpp',
  'stream/byte_source.cpp',
  'stream/crc32c.cpp',
  'stream/gzip.cpp',
  'stream/reader.cpp',
  'stream/writer.cpp',
)

zlib_dep = dependency('zlib', required: get_option('zlib'), include_type: 'system')
xxhash_dep = dependency('libxxhash', version: '>=0.8', required: get_option('xxhash'), include_type: 'system')
feature_args = zlib_dep.found() ? ['-DANYMSG_HAS_ZLIB'] : []
feature_args += xxhash_dep.found() ? ['-DANYMSG_HAS_XXHASH'] : []
feature_args += get_option('fuzzers') ? ['-fsanitize=fuzzer-no-link'] : []

# Debian ships the parser in libprotobuf, but its header in libprotoc-dev.
if cpp.has_header('google/protobuf/compiler/importer.h', dependencies: protobuf_dep, required: get_option('proto_source'))
  sources += files('schema/proto_names.cpp', 'schema/proto_options.cpp', 'schema/proto_source.cpp')
else
  sources += files('schema/proto_source_disabled.cpp')

endif

flatbuffers_dep = dependency('flatbuffers', required: get_option('flatbuffers'), include_type: 'system')
sources += files('flatbuffers/decoder.cpp', 'flatbuffers/flatbuffer.cpp')
if flatbuffers_dep.found()
  sources += files('flatbuffers/encoder.cpp', 'schema/bfbs_reader.cpp')
else
  sources += files('flatbuffers/disabled.cpp', 'schema/bfbs_disabled.cpp')
endif

private_includes = include_directories('.')

# Only their headers are used, so programs that link anymsg need none of them.
header_only_deps = []
foreach dep : [json_dep, flatbuffers_dep, xxhash_dep]
  header_only_deps += dep.partial_dependency(compile_args: true, includes: true)
endforeach

export_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']

anymsg_lib = library(
  'anymsg', sources,
  include_directories: [public_includes, private_includes],
  cpp_args: feature_args,
  dependencies: [protobuf_dep, zlib_dep, header_only_deps],
  link_args: host_machine.system() == 'linux' ? export_args : [],
  link_depends: 'exports.map',
  gnu_symbol_visibility: 'inlineshidden',
  version: meson.project_version(),
  soversion: '0.1',
  # A parent project's programs need a shared library at run time.
  install: is_top_level or get_option('default_library') != 'static',
)
