// Converts between the bytes of one record and its message.
#include "format/record_codec.hpp"

#include "base/output.hpp"
#include "format/layers.hpp"
#include "message/access.hpp"
#include "select/redaction.hpp"

namespace anymsg {
namespace {

using namespace detail;

const Codec& codec_for(BaseFormat base, const MessageDef& type) {
  const Codec& codec = *entry_of(base).codec;
  return &codec == &binary_codec && type.is_flat() ? flatbuffer_codec : codec;
}

void encode_record(std::string& out, MessageView message, const Format& format,
                   const RecordWriteOptions& options) {
  const BaseFormat base = innermost_base(format);
  const bool is_json_in_layer = base == BaseFormat::Json && format.contents() != nullptr;
  const Codec& codec = is_json_in_layer ? json_line_codec : codec_for(base, Access::type(message));
  if (!codec.is_text && (redacts(options) || redacts(options.json))) {
    fail(ErrorCode::Unsupported, "only JSON and text can be redacted, and the format is ",
         entry_of(base).name);
  }
  value_or_fail(codec.encode(out, message, options));
}

}  // namespace

Error detail::placed_in_input(Error error, const Record& record) {
  if (!record.is_verbatim) error.offset = error.line = error.column = std::nullopt;
  if (record.number == 0) {
    if (error.offset) *error.offset += record.offset;
    return error;
  }
  error.record = record.number;
  error.offset = record.offset + error.offset.value_or(0);
  if (record.line == 0) return error;
  if (error.column && error.line == 1) *error.column += record.column - 1;
  error.line = record.line + error.line.value_or(1) - 1;
  if (error.code == ErrorCode::Malformed && record.bytes.find("}\r{") != std::string_view::npos) {
    error.message += "; a carriage return alone does not end a line";
  }
  return error;
}

BaseFormat detail::base_of(StreamFormat format) {
  if (format == StreamFormat::Delimited) return BaseFormat::Delimited;
  return format == StreamFormat::TfRecord ? BaseFormat::TfRecord : BaseFormat::JsonLines;
}

BaseFormat detail::base_of(const Channel& channel) {
  using namespace std::string_view_literals;
  if (channel.encoding == "protobuf"sv) return BaseFormat::Binary;
  if (channel.encoding == "flatbuffer"sv) return BaseFormat::FlatBuffer;
  return channel.encoding == "json"sv ? BaseFormat::Json : BaseFormat::Mcap;
}

void detail::append_published(std::string& out, MessageView message, const Channel& channel,
                              const RecordWriteOptions& options) {
  const BaseFormat base = base_of(channel);
  encode_record(out, message, base == BaseFormat::Json ? BaseFormat::JsonLines : base, options);
}

BinaryParseOptions detail::binary_options(const RecordReadOptions& options) {
  return {.allow_partial = options.allow_partial,
          .limits = options.limits,
          .keep_invalid_utf8 = options.keep_invalid_utf8,
          .discard_unknown = options.discard_unknown,
          .mask = options.mask};
}

FlatBufferParseOptions detail::flatbuffer_options(const RecordReadOptions& options) {
  return {.allow_partial = options.allow_partial,
          .size_prefixed = options.size_prefixed,
          .ignore_identifier = options.ignore_identifier,
          .limits = options.limits,
          .skip_trailing_data = options.skip_trailing_data};
}

JsonWriteOptions detail::json_options(const RecordWriteOptions& options) {
  JsonWriteOptions json = options.json;
  json.allow_partial = options.allow_partial;
  json.redact = json.redact || options.redact;
  if (options.hide != nullptr) json.hide = options.hide;
  return json;
}

BaseFormat detail::codec_of(BaseFormat base, const MessageType& type) {
  return codec_for(base, Access::def(type)).base;
}

Result<void> parse_record(DynamicMessage& message, const Record& record,
                          const RecordReadOptions& options) {
  const MessageRef& target = Access::ref(message);
  Access::context(target).arena->reset();
  Result<void> parsed =
      codec_for(base_of(record), Access::type(target)).decode(target, record.bytes, options);
  if (!parsed) [[unlikely]] {
    parsed = placed_in_input(parsed.error(), record);
  }
  return parsed;
}

Result<bool> parse_record_if(DynamicMessage& message, const Record& record, const Filter& filter,
                             const RecordReadOptions& options) {
  return parse_if(message, record, filter.mask(), options, [&] { return filter.matches(message); });
}

Result<void> append_record(std::string& out, MessageArg message, const Format& format,
                           const RecordWriteOptions& options) {
  return append_or_restore(out, [&] {
    const std::size_t start = out.size();
    encode_record(out, message, format, options);
    put_layers_on(out, start, format, Access::type(message), options.envelope);
  });
}

Result<void> append_record(std::string& out, MessageArg message, BaseFormat format,
                           const RecordWriteOptions& options) {
  return append_record(out, message, Format(format), options);
}

Result<void> append_record(std::string& out, MessageArg message, StreamFormat format,
                           const RecordWriteOptions& options) {
  return append_record(out, message, base_of(format), options);
}

}  // namespace anymsg
