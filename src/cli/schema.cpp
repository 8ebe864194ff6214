#include "output_file.hpp"
#include "schemas.hpp"

namespace anymsg::cli {

ExitStatus run_schema(const Arguments& arguments) {
  const DescriptorPool pool = load_pool(arguments);
  OutputFile file(arguments.output);
  for (const MessageType& type : pool.message_types()) {
    if (!type.is_built_in()) file.write(std::string(type.full_name()) + '\n');
  }
  file.commit();
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
