#include "input.hpp"
#include "output.hpp"
#include "schemas.hpp"

namespace anymsg::cli {

ExitStatus run_convert(const Arguments& arguments) {
  write_message(read_message(arguments.files.front(), load_type(arguments), arguments), arguments);
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
