// The FlatBuffers parser, and JSON for its types.
#include "fuzz/fuzz.hpp"

namespace anymsg::test {

void fuzz(std::string_view input) {
  static const MessageType animal =
      PoolBuilder().add_path(ZOO_SCHEMA).build().value().message_type("Animal").value();
  DynamicMessage message(animal);
  const std::size_t form = take_choice(input, 3);
  static_cast<void>(
      form == 2
          ? merge_json(message, input, {.limits = fuzz_limits})
          : merge_flatbuffer(message, input, {.size_prefixed = form == 1, .limits = fuzz_limits}));
  check_laws(message);
  const auto bytes = to_flatbuffer(message, {.discard_unknown = true});
  if (!bytes) return;
  const DynamicMessage again = parse_flatbuffer(animal, *bytes).value();
  require(to_flatbuffer(again, {.discard_unknown = true}).value() == *bytes, "a buffer reads back");
}

}  // namespace anymsg::test
