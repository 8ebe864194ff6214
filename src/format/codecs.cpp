#include <anymsg/binary.hpp>
#include <anymsg/flatbuffer.hpp>
#include <anymsg/text.hpp>
#include <anymsg/yaml.hpp>

#include "format/record_codec.hpp"
#include "wire/merge_wire.hpp"

namespace anymsg::detail {
namespace {

Result<void> decode_binary(const MessageRef& message, std::string_view bytes,
                           const RecordReadOptions& options) {
  return merge_wire(message, bytes, binary_options(options),
                    options.borrow ? Strings::Borrow : Strings::Copy);
}

Result<void> encode_binary(std::string& out, MessageView message,
                           const RecordWriteOptions& options) {
  return append_binary(
      out, message,
      {.allow_partial = options.allow_partial, .deterministic = options.deterministic});
}

/// `merge` is that of JSON or of YAML.
template <auto merge>
Result<void> decode_json(const MessageRef& message, std::string_view bytes,
                         const RecordReadOptions& options) {
  return merge(message, bytes,
               {.allow_partial = options.allow_partial,
                .ignore_unknown = options.ignore_unknown,
                .limits = options.limits,
                .dropped = options.dropped,
                .hex_fields = options.hex_fields,
                .on_hex_lookalike = options.on_hex_lookalike});
}

Result<void> encode_json(std::string& out, MessageView message, const RecordWriteOptions& options) {
  Result<void> written = append_json(out, message, json_options(options));
  out += '\n';
  return written;
}

Result<void> encode_json_line(std::string& out, MessageView message,
                              const RecordWriteOptions& options) {
  JsonWriteOptions json = json_options(options);
  json.indent = 0;
  return append_json(out, message, json);
}

Result<void> encode_yaml(std::string& out, MessageView message, const RecordWriteOptions& options) {
  return append_yaml(out, message, json_options(options));
}

Result<void> decode_foreign(const MessageRef& /*message*/, std::string_view /*bytes*/,
                            const RecordReadOptions& /*options*/) {
  return Error{.code = ErrorCode::Unsupported,
               .message = "anymsg cannot read the encoding of its channel"};
}

Result<void> encode_foreign(std::string& /*out*/, MessageView /*message*/,
                            const RecordWriteOptions& /*options*/) {
  return Error{
      .code = ErrorCode::Unsupported,
      .message = "a message of a recording cannot be written by itself; use a RecordWriter"};
}

Result<void> decode_text(const MessageRef& message, std::string_view bytes,
                         const RecordReadOptions& options) {
  return merge_text(message, bytes,
                    {.allow_partial = options.allow_partial,
                     .ignore_unknown = options.ignore_unknown,
                     .limits = options.limits,
                     .dropped = options.dropped});
}

Result<void> encode_text(std::string& out, MessageView message, const RecordWriteOptions& options) {
  const JsonWriteOptions json = json_options(options);
  return append_text(
      out, message,
      {.allow_partial = options.allow_partial, .redact = json.redact, .hide = json.hide});
}

template <bool is_always_sized>
Result<void> decode_flatbuffer(const MessageRef& message, std::string_view bytes,
                               const RecordReadOptions& options) {
  FlatBufferParseOptions flat = flatbuffer_options(options);
  flat.size_prefixed = flat.size_prefixed || is_always_sized;
  return options.borrow ? merge_flatbuffer_borrowed(message, bytes, flat)
                        : merge_flatbuffer(message, bytes, flat);
}

template <bool is_always_sized>
Result<void> encode_flatbuffer(std::string& out, MessageView message,
                               const RecordWriteOptions& options) {
  return append_flatbuffer(out, message,
                           {.allow_partial = options.allow_partial,
                            .size_prefixed = options.size_prefixed || is_always_sized});
}

}  // namespace

const Codec binary_codec{BaseFormat::Binary, false, decode_binary, encode_binary};
const Codec json_codec{BaseFormat::Json, true, decode_json<merge_json>, encode_json};
const Codec yaml_codec{BaseFormat::Yaml, true, decode_json<merge_yaml>, encode_yaml};
const Codec foreign_codec{BaseFormat::Binary, false, decode_foreign, encode_foreign};
const Codec json_line_codec{BaseFormat::Json, true, decode_json<merge_json>, encode_json_line};
const Codec text_codec{BaseFormat::Text, true, decode_text, encode_text};
const Codec flatbuffer_codec{BaseFormat::FlatBuffer, false, decode_flatbuffer<false>,
                             encode_flatbuffer<false>};
const Codec sized_flatbuffer_codec{BaseFormat::FlatBuffer, false, decode_flatbuffer<true>,
                                   encode_flatbuffer<true>};

}  // namespace anymsg::detail
