#include "input.hpp"
#include "schemas.hpp"

namespace anymsg::cli {

ExitStatus run_diff(const Arguments& arguments) {
  const MessageType type = load_type(arguments);
  const DynamicMessage before = read_message(arguments.files[0], type, arguments);
  const DynamicMessage after = read_message(arguments.files[1], type, arguments);
  return before == after ? ExitStatus::Success : ExitStatus::Different;
}

}  // namespace anymsg::cli
