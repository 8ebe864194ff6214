#include "output.hpp"

#include <anymsg/anymsg.hpp>

#include "input.hpp"
#include "output_file.hpp"
#include "report.hpp"

namespace anymsg::cli {

Format output_format(const Arguments& arguments) {
  return arguments.to.value_or(
      format_of_path(arguments.output).value_or(input_format(arguments.files.front(), arguments)));
}

Result<void> append_message(std::string& out, const MessageView& message, Format format,
                            const Arguments& arguments) {
  const bool partial = arguments.allow_partial;
  if (format == Format::Binary)
    return append_binary(out, message, {partial, arguments.deterministic});
  if (format == Format::Text) return append_text(out, message, {.allow_partial = partial});
  const DebugJsonOptions& style = arguments.json;
  Result<void> result = append_json(
      out, message,
      {partial, style.indent, style.original_names, style.enums_as_numbers, style.print_defaults});
  if (result) out += '\n';
  return result;
}

std::size_t unknown_size(const MessageView& message) {
  std::size_t size = message.unknown_fields().bytes().size();
  for (const auto [field, value] : message.present_fields()) {
    if (field.kind() != Kind::Message) continue;
    if (field.is_map()) {
      for (const MapEntry entry : value.as<MapView>())
        size += unknown_size(entry.value.as<MessageView>());
    } else if (field.is_list()) {
      for (const Value element : value.as<ListView>())
        size += unknown_size(element.as<MessageView>());
    } else {
      size += unknown_size(value.as<MessageView>());
    }
  }
  return size;
}

void write_message(const MessageView& message, const Arguments& arguments) {
  const Format format = output_format(arguments);
  OutputFile file(arguments.output);
  if (!is_textual(format)) file.require_binary();
  std::string bytes;
  append_message(bytes, message, format, arguments).value();
  file.write(bytes);
  file.commit();
  if (const std::size_t lost = is_textual(format) ? unknown_size(message) : 0) {
    warn(std::string(name_of(format)) + " cannot carry unknown fields, so " + std::to_string(lost) +
         " bytes of them were left out; `anymsg dump` shows them");
  }
}

}  // namespace anymsg::cli
