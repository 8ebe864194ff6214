// Descriptors, .bfbs, base64 and generated source; then the types that come of them.
#include <algorithm>

#include "fuzz/fuzz.hpp"

namespace anymsg::test {

void fuzz(std::string_view input) {
  PoolBuilder builder;
  switch (take_choice(input, 4)) {
    case 0: builder.add_descriptor_set(input); break;
    case 1: builder.add_flatbuffers_schema(input); break;
    case 2: builder.add_base64(input); break;
    default: builder.add_generated_code(input);
  }
  const DescriptorPool loaded = builder.build_partial().pool;
  static_cast<void>(loaded.to_descriptor_set());
  const std::string_view data =
      input.substr(input.size() - std::min<std::size_t>(input.size(), 40));
  for (const MessageType& type : loaded.message_types()) {
    if (type.is_built_in()) continue;
    require(!type.to_schema_text().empty(), "a type prints");
    DynamicMessage message(type);
    static_cast<void>(merge_binary(message, data, {.limits = fuzz_limits}));
    static_cast<void>(
        merge_flatbuffer(message, input, {.ignore_identifier = true, .limits = fuzz_limits}));
    require(!to_debug_json(message, {.print_defaults = true}).empty(), "a message prints");
    static_cast<void>(to_flatbuffer(message, {.allow_partial = true, .discard_unknown = true}));
  }
}

}  // namespace anymsg::test
