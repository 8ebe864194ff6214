// The binary parser, against libprotobuf.
#include <algorithm>

#include "fuzz/fuzz.hpp"
#include "support/oracle.hpp"

namespace anymsg::test {
namespace {

/// libprotobuf refuses a length of more than five bytes, and drops a tag's bits past the 32nd.
bool has_long_varint(std::string_view bytes) {
  const auto is_continued = [](char byte, int /*unused*/) { return (byte & 0x80) != 0; };
  return std::search_n(bytes.begin(), bytes.end(), 4, 0, is_continued) != bytes.end();
}

}  // namespace

void fuzz(std::string_view input) {
  DynamicMessage ours(take_type(input));
  const BinaryParseOptions options{.allow_partial = true, .limits = fuzz_limits};
  const bool borrows = take_choice(input, 2) == 1;
  const Result<void> parsed =
      borrows ? merge_binary_borrowed(ours, input, options) : merge_binary(ours, input, options);
  check_laws(ours);

  const auto their_bytes = Oracle(ours.type().full_name()).reserialize(input);
  if (parsed.has_value() != their_bytes.has_value()) {
    const bool is_excused = parsed ? has_long_varint(input)
                                   : parsed.error().code == ErrorCode::LimitExceeded ||
                                         parsed.error().message == "a tag has more than 32 bits";
    return require(is_excused, "both accept or both refuse");
  }
  if (!parsed) return;
  DynamicMessage theirs = parse_binary(ours.type(), *their_bytes, {.allow_partial = true}).value();
  if (ours.type().file_name() == "legacy.proto") {
    // libprotobuf rewrites undeclared enum values and the items of a MessageSet; we keep them.
    ours.discard_unknown_fields();
    theirs.discard_unknown_fields();
  }
  require(ours == theirs, "both read the same");
}

}  // namespace anymsg::test
