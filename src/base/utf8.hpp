#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace anymsg::detail {

struct CodePoint {
  char32_t value = 0;
  std::uint32_t size = 0;  ///< In bytes; 0 if they are not UTF-8.
};

constexpr bool is_continuation(char byte) noexcept { return (byte & 0xc0) == 0x80; }
constexpr bool is_surrogate(char32_t value) noexcept { return value >= 0xd800 && value <= 0xdfff; }

/// C0, DEL and C1: what a terminal may take as a command.
constexpr bool is_control(char32_t value) noexcept {
  return value < 0x20 || (value >= 0x7f && value <= 0x9f);
}

/// The first character of `text`, which is not empty.
constexpr CodePoint decode_utf8(std::string_view text) noexcept {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const auto follows = [&](std::size_t at) {
    return at < text.size() && is_continuation(text[at]);
  };
  const auto bits = [&](std::size_t at) { return static_cast<char32_t>(text[at] & 0x3f); };
  if (lead < 0xc2 || !follows(1)) return {};
  if (lead < 0xe0) return {((lead & 0x1fU) << 6) | bits(1), 2};
  if (!follows(2)) return {};
  if (lead < 0xf0) {
    const char32_t value = ((lead & 0x0fU) << 12) | (bits(1) << 6) | bits(2);
    return value < 0x800 || is_surrogate(value) ? CodePoint{} : CodePoint{value, 3};
  }
  if (!follows(3)) return {};
  const char32_t value = ((lead & 0x0fU) << 18) | (bits(1) << 12) | (bits(2) << 6) | bits(3);
  return value < 0x10000 || value > 0x10ffff ? CodePoint{} : CodePoint{value, 4};
}

void append_utf8(std::string& out, char32_t value);

/// The size of the longest start of `text` that is UTF-8.
std::size_t valid_utf8_size(std::string_view text) noexcept;

inline bool is_utf8(std::string_view text) noexcept { return valid_utf8_size(text) == text.size(); }

/// At most `size` bytes, not ending inside a character.
constexpr std::string_view utf8_prefix(std::string_view text, std::size_t size) noexcept {
  while (size > 0 && size < text.size() && is_continuation(text[size])) --size;
  return text.substr(0, size);
}

}  // namespace anymsg::detail
