// Packed runs of varints, a word at a time.
#pragma once

#include <cstdint>
#include <string_view>

#include "wire/scalar_codec.hpp"

namespace anymsg::detail {

constexpr std::size_t count_high_bits(std::uint64_t word) noexcept {
  return (((word & high_bits) >> 7) * repeated(1)) >> 56;
}

ANYMSG_INLINE std::size_t count_varints(std::string_view run) noexcept {
  std::size_t continued = 0;
  std::size_t offset = 0;
  for (; offset + 8 <= run.size(); offset += 8) {
    continued += count_high_bits(load<std::uint64_t>(&run[offset]));
  }
  for (; offset < run.size(); ++offset) continued += static_cast<std::uint8_t>(run[offset]) >> 7U;
  return run.size() - continued;
}

/// A bit for each of 64 bytes that ends a varint.
ANYMSG_INLINE std::uint64_t varint_ends(const char* bytes) noexcept {
  constexpr std::uint64_t gather_high_bits = 0x0002'0408'1020'4081;
  std::uint64_t ends = 0;
  for (std::size_t offset = 0; offset < 64; offset += 8) {
    ends |= ((~load<std::uint64_t>(bytes + offset) & high_bits) * gather_high_bits >> 56) << offset;
  }
  return ends;
}

/// Decodes a long run of varints of mixed sizes, 64 bytes at a time and without a branch on each
/// size. Stops near the end or at a varint that is too long, and returns the cursor.
template <Encoding E>
const char* decode_blocks(const char* cursor, const char* end, Stored<E>*& out) noexcept {
  for (const char* block = nullptr; cursor != block && end - cursor >= 64 + 16;) {
    block = cursor;
    for (std::uint64_t ends = varint_ends(block); ends != 0; ends &= ends - 1) {
      const char* const next = block + std::countr_zero(ends) + 1;
      const auto size = static_cast<std::size_t>(next - cursor);
      if (size > max_varint_size) [[unlikely]] {
        return cursor;
      }
      const auto word = load<std::uint64_t>(cursor);
      const std::uint64_t stops = ~word & high_bits;
      std::uint64_t value = gather_septets(word & (stops ^ (stops - 1)));
      if (sizeof(Stored<E>) != 4 && size > 8) value = read_varint(cursor, next).value;
      *out++ = from_varint<E>(value);
      cursor = next;
    }
  }
  return cursor;
}

}  // namespace anymsg::detail
