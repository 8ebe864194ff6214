// Schemas as text: base64, generated code, and up to two .proto files with a form feed between
// them.
#include <algorithm>

#include "fuzz/fuzz.hpp"

namespace anymsg::test {

void fuzz(std::string_view input) {
  PoolBuilder builder;
  const std::size_t form = take_choice(input, 3);
  if (form == 0) builder.add_base64(input);
  if (form == 1) builder.add_generated_code(input);
  if (form == 2) {
    const std::size_t split = std::min(input.find('\f'), input.size());
    builder.add_proto_source(input.substr(0, split), "a")
        .add_proto_source(input.substr(split), "b");
  }
  check_types(builder.build_partial().pool, input.substr(input.size() / 2));
}

}  // namespace anymsg::test
