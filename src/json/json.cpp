#include <ostream>

#include <anymsg/json.hpp>

#include "base/output.hpp"
#include "base/source_text.hpp"
#include "json/field_json.hpp"
#include "json/reader.hpp"
#include "json/writer.hpp"

namespace anymsg {
namespace {

using namespace detail;

void write(std::string& out, const MessageView& message, const JsonStyle& style) {
  JsonWriter(out, style).write_document(Access::node(message), Access::type(message));
}

template <class Options>
JsonStyle style_of(Dialect dialect, const Options& options) {
  return {.dialect = dialect,
          .indent = options.indent,
          .original_names = options.original_names,
          .enums_as_numbers = options.enums_as_numbers,
          .print_defaults = options.print_defaults};
}

JsonStyle debug_style(const DebugJsonOptions& options) {
  JsonStyle style = style_of(Dialect::Debug, options);
  style.max_bytes = options.max_bytes.value_or(JsonStyle::uncut);
  style.max_items = options.max_items.value_or(JsonStyle::uncut);
  return style;
}

}  // namespace

Result<void> merge_json(MessageRef target, std::string_view json, const JsonParseOptions& options) {
  return guarded([&] {
    const ParseTarget parse(target, json, options.limits);
    read_source_text(parse.input(), [&](std::string_view text) {
      const JsonTokens tokens(text, parse.max_depth);
      JsonReader(tokens, parse, options).read_message(tokens.root(), parse.node, parse.type);
    });
    if (!options.allow_partial) check_required(parse.node, parse.type);
  });
}

Result<DynamicMessage> parse_json(const MessageType& type, std::string_view json,
                                  const JsonParseOptions& options) {
  return parse_new(type, [&](MessageRef target) { return merge_json(target, json, options); });
}

Result<void> append_json(std::string& out, const MessageView& message,
                         const JsonWriteOptions& options) {
  return append_or_restore(out, [&] {
    if (!options.allow_partial) check_required(Access::node(message), Access::type(message));
    JsonStyle style = style_of(Dialect::Canonical, options);
    style.checks_payloads = !options.allow_partial;
    write(out, message, style);
  });
}

Result<std::string> to_json(const MessageView& message, const JsonWriteOptions& options) {
  return write_new([&](std::string& out) { return append_json(out, message, options); });
}

void append_debug_json(std::string& out, const MessageView& message,
                       const DebugJsonOptions& options) {
  write(out, message, debug_style(options));
}

std::string to_debug_json(const MessageView& message, const DebugJsonOptions& options) {
  std::string out;
  append_debug_json(out, message, options);
  return out;
}

std::string to_debug_json(Field field, const Value& value, const DebugJsonOptions& options) {
  std::string out;
  JsonWriter(out, debug_style(options)).write_document(Access::def(field), value);
  return out;
}

void append_diagnostic_string(std::string& out, const MessageView& message) {
  write(out, message, {.dialect = Dialect::Diagnostic});
}

std::string to_diagnostic_string(const MessageView& message) {
  std::string out;
  append_diagnostic_string(out, message);
  return out;
}

std::ostream& operator<<(std::ostream& out, const MessageView& message) {
  return out << to_diagnostic_string(message);
}

void detail::merge_json_value(MessageRef target, const FieldDef& field, bool is_list_element,
                              std::string_view json) {
  const JsonParseOptions options;
  const ParseTarget parse(target, json, options.limits);
  try {
    const JsonTokens tokens(json, parse.max_depth);
    JsonReader reader(tokens, parse, options);
    is_list_element ? reader.read_element(tokens.root(), parse.node, field)
                    : reader.read_field(tokens.root(), parse.node, field);
  } catch (Failure& failure) {
    failure.error.offset.reset();  // The caller may have added quotes, and the path says enough.
    throw;
  }
}

std::string detail::to_json_string(std::string_view text) {
  std::string json;
  JsonOutput out(json, Spacing::Compact, 0, Escaping::Controls);
  if (!out.string(text)) fail(ErrorCode::InvalidUtf8, "the text is not UTF-8");
  out.flush();
  return json;
}

}  // namespace anymsg
