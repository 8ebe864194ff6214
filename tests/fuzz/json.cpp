// The JSON parser.
#include "fuzz/fuzz.hpp"

namespace anymsg::test {

void fuzz(std::string_view input) {
  DynamicMessage message(take_type(input));
  const bool ignores_unknown = take_choice(input, 2) == 1;
  const Result<void> parsed = merge_json(message, input, {true, ignores_unknown, fuzz_limits});
  check_laws(message);
  if (!parsed) return;
  const std::string json = to_json(message, {.allow_partial = true}).value();
  const DynamicMessage again = parse_json(message.type(), json, {.allow_partial = true}).value();
  require(to_json(again, {.allow_partial = true}).value() == json, "JSON reads back");
}

}  // namespace anymsg::test
