#include "commands.hpp"
#include "output_file.hpp"
#include "report.hpp"
#include "schemas.hpp"

namespace anymsg::cli {

ExitStatus run_schema(const Arguments& arguments) {
  const DescriptorPool pool = load_pool(arguments, SchemaWarnings::All);
  OutputFile file(arguments.output);
  if (!arguments.type.empty()) {
    file.write(select_type(pool, arguments).to_schema_text());
  } else if (!arguments.output.empty()) {
    const std::string set = pool.to_descriptor_set();
    if (set.empty()) {
      throw CommandError("there is no protobuf file to export; -t prints a FlatBuffers schema");
    }
    file.require_binary();
    file.write(set);
  } else {
    for (const MessageType& type : pool.message_types()) {
      if (!type.is_built_in()) file.write(std::string(type.full_name()) + '\n');
    }
  }
  file.commit();
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
