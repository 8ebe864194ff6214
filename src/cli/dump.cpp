#include <anymsg/anymsg.hpp>

#include "input.hpp"
#include "output.hpp"
#include "output_file.hpp"
#include "report.hpp"
#include "schemas.hpp"

namespace anymsg::cli {
namespace {

/// With a type that has no fields, everything is an unknown field.
MessageType raw_type() {
  return PoolBuilder().build().value().message_type("google.protobuf.Empty").value();
}

void warn_of_doubts(const MessageView& message, const std::string& path, std::size_t input_size,
                    const Arguments& arguments) {
  const std::string name = display_name(path);
  if (!arguments.allow_partial && !message.is_initialized()) {
    warn(name + ": " + to_json(message).error().to_string());
  }
  const std::size_t unknown = unknown_size(message);
  if (!arguments.raw && unknown > input_size / 2) {
    warn(name + ": " + std::to_string(unknown * 100 / input_size) +
         "% of it is unknown fields, so " + std::string(message.type().full_name()) +
         " may be the wrong type");
  }
}

}  // namespace

ExitStatus run_dump(const Arguments& arguments) {
  const std::string& path = arguments.files.front();
  DynamicMessage message(arguments.raw ? raw_type() : load_type(arguments));
  Arguments lenient = arguments;
  lenient.allow_partial = true;
  const std::string bytes = read_bytes(path, arguments.limits);
  const Result<void> parsed = merge_bytes(message, bytes, input_format(path, arguments), lenient);
  if (!arguments.partial) value_for(path, parsed);

  OutputFile file(arguments.output);
  file.write(arguments.diagnostic ? to_diagnostic_string(message)
                                  : to_debug_json(message, arguments.json));
  file.write("\n");
  file.commit();
  value_for(path, parsed);
  warn_of_doubts(message, path, bytes.size(), arguments);
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
