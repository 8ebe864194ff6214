#include "stream/whole_input.hpp"

#include "base/failure.hpp"
#include "base/raw_field.hpp"

namespace anymsg::detail {
namespace {

/// A FlatBuffer starts with the aligned offset of its root table, which is built last and so lies
/// near the front.
bool may_be_flatbuffer(std::string_view start) {
  if (start.size() < sizeof(std::uint32_t)) return false;
  const auto root = load<std::uint32_t>(start.data());
  return root > 0 && root % 4 == 0 && root < 0x10000;
}

}  // namespace

std::string_view WholeInputFramer::read_all() {
  // Most of a large FlatBuffer may never be looked at, and it may be followed by data of any size.
  constexpr std::size_t smallest_mapped = std::size_t{1} << 20;
  is_mapped_ = is_mapped_ || (source.known_rest() >= smallest_mapped &&
                              may_be_flatbuffer(source.window()) && source.map_file());
  if (is_mapped_) return source.window();
  do {
    if (source.is_compressed()) check_size(source.window().size());
    if (source.window().size() + source.known_rest() > limits.max_message_size) {
      fail(ErrorCode::LimitExceeded, "one message cannot be past the size limit of ",
           limits.max_message_size, " bytes");
    }
    source.reserve_rest();
  } while (source.fill(source.window().size() + 1));
  return source.window();
}

bool WholeInputFramer::may_be_plain() {
  if (is_surely_compressed(source.window())) return false;
  // The other magic numbers can start a valid message. So the input counts as compressed only if it
  // is malformed as a message, and starts to decompress.
  const std::string_view bytes = read_all();
  const std::optional<Wrapper> compression = compression_of(bytes);
  return !compression || well_formed_size(bytes) == bytes.size() ||
         !unwrap_start(*compression, bytes, 1);
}

Frame WholeInputFramer::take() {
  is_taken_ = true;
  const std::string_view bytes = read_all();
  source.consume(bytes.size());
  return {bytes};
}

const Framing whole_input_framing{make_framer<WholeInputFramer>, nullptr};

}  // namespace anymsg::detail
