// How values of each kind are stored.
#pragma once

#include <cstdint>

#include <anymsg/kind.hpp>

namespace anymsg::detail {

constexpr std::uint8_t width_of(Kind storage) noexcept {
  switch (storage) {
    case Kind::Bool:
    case Kind::Int8:
    case Kind::UInt8: return 1;
    case Kind::Int16:
    case Kind::UInt16: return 2;
    case Kind::Int32:
    case Kind::UInt32:
    case Kind::Float: return 4;
    case Kind::String: return 16;
    default: return 8;
  }
}

constexpr bool is_signed(Kind kind) noexcept {
  return kind == Kind::Int8 || kind == Kind::Int16 || kind == Kind::Int32 || kind == Kind::Int64;
}

constexpr bool is_integer(Kind kind) noexcept { return kind >= Kind::Int8 && kind <= Kind::UInt64; }

constexpr bool is_scalar(Kind kind) noexcept { return kind <= Kind::Double; }

/// Stored bits as a number: sign-extended if `storage` is signed.
constexpr std::int64_t to_number(std::uint64_t bits, Kind storage) noexcept {
  if (storage == Kind::Int32) return static_cast<std::int32_t>(bits);
  if (storage == Kind::Int16) return static_cast<std::int16_t>(bits);
  if (storage == Kind::Int8) return static_cast<std::int8_t>(bits);
  return static_cast<std::int64_t>(bits);
}

/// The reverse of `to_number`.
constexpr std::uint64_t to_stored_bits(std::uint64_t number, Kind storage) noexcept {
  return number & (~0ULL >> (64 - 8 * width_of(storage)));
}

struct IntegerRange {
  std::int64_t min;
  std::uint64_t max;

  [[nodiscard]] constexpr bool holds(bool is_negative, std::uint64_t magnitude) const noexcept {
    return magnitude <= (is_negative ? 0 - static_cast<std::uint64_t>(min) : max);
  }
};

constexpr IntegerRange range_of(Kind storage) noexcept {
  const std::uint64_t all_ones = to_stored_bits(~0ULL, storage);
  if (!is_signed(storage)) return {0, all_ones};
  return {-static_cast<std::int64_t>(all_ones / 2) - 1, all_ones / 2};
}

}  // namespace anymsg::detail
