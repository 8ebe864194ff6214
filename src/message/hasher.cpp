#include "message/hasher.hpp"

#include <random>

namespace anymsg::detail {

Hasher::Hasher() {
  std::random_device entropy;
  std::uniform_int_distribution<std::uint64_t> any_word;
  for (std::uint64_t& word : key_) word = any_word(entropy);
}

const Hasher& Hasher::instance() {
  static const Hasher hasher;
  return hasher;
}

std::uint64_t Hasher::bytes(std::uint64_t state, std::string_view data) const noexcept {
  if (data.size() <= Cell::longest_inline) {
    const Cell whole = Cell::of_borrowed_text(data);
    return words(state, whole.low, whole.high);
  }
  const auto absorb = [this](std::uint64_t lane, const char* at) {
    return words(lane, load<std::uint64_t>(at), load<std::uint64_t>(at + 8));
  };
  const char* cursor = data.data();
  const char* const end = cursor + data.size();
  state = words(state, data.size());
  if (data.size() > 128) {  // Four lanes, since a multiplication takes several cycles.
    std::array lanes{state, state ^ key_[2], state ^ key_[3], state ^ key_[4]};
    for (; end - cursor > 64; cursor += 64) {
      lanes = {absorb(lanes[0], cursor), absorb(lanes[1], cursor + 16),
               absorb(lanes[2], cursor + 32), absorb(lanes[3], cursor + 48)};
    }
    state = lanes[0] ^ lanes[1] ^ lanes[2] ^ lanes[3];
  }
  for (; end - cursor > 16; cursor += 16) state = absorb(state, cursor);
  return absorb(state, end - 16);
}

}  // namespace anymsg::detail
