#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/bytes.hpp"
#include "message/cell.hpp"

namespace anymsg::detail {

/// A keyed hash of folded multiplications. Both factors of every round depend on a key that is
/// drawn once per process, so colliding input cannot be prepared in advance.
class Hasher {
 public:
  static const Hasher& instance();

  [[nodiscard]] std::uint64_t start() const noexcept { return key_[0]; }

  [[nodiscard]] ANYMSG_INLINE std::uint64_t words(std::uint64_t state, std::uint64_t a,
                                                  std::uint64_t b = 0) const noexcept {
    const uint128 product = uint128{a ^ key_[1]} * (b ^ state);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }

  [[nodiscard]] std::uint64_t bytes(std::uint64_t state, std::string_view data) const noexcept;

  /// A scalar or a string.
  [[nodiscard]] ANYMSG_INLINE std::uint64_t cell(std::uint64_t state,
                                                 const Cell& value) const noexcept {
    return value.is_external() ? bytes(state, value.external_text())
                               : words(state, value.low, value.high);
  }

 private:
  Hasher();

  std::array<std::uint64_t, 5> key_{};
};

}  // namespace anymsg::detail
