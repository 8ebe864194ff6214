#include <anymsg/merge.hpp>

#include "commands.hpp"
#include "message_output.hpp"
#include "schemas.hpp"

namespace anymsg::cli {

ExitStatus run_merge(const Arguments& arguments) {
  const MessageType type = load_type(arguments);
  MergeOptions options = arguments.merge;
  if (!arguments.mask.empty()) options.mask = FieldMask::compile(type, arguments.mask).value();
  MessageOutput output(type, arguments);

  const Arguments piecewise = arguments.allowing_partial();  // Only the result needs to be whole.
  DynamicMessage merged(type);
  DynamicMessage next(type);
  bool is_first = true;
  for (const std::string& path : arguments.files) {
    for (MessageSource source(path, type, piecewise); source.next(next);) {
      std::exchange(is_first, false) ? std::swap(merged, next) : merge(merged, next, options);
    }
  }
  output.write_one(merged);
  output.commit();
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
