#include "input.hpp"
#include "output.hpp"
#include "report.hpp"
#include "schemas.hpp"

namespace anymsg::cli {

ExitStatus run_merge(const Arguments& arguments) {
  Arguments piecewise = arguments;  // Only the result needs its required fields.
  piecewise.allow_partial = true;
  const MessageType type = load_type(arguments);
  DynamicMessage merged(type);
  for (const std::string& path : arguments.files) {
    merged.merge_from(read_message(path, type, piecewise));
  }
  write_message(merged, arguments);
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
