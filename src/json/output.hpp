#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/drain.hpp"
#include "base/number_text.hpp"
#include "message/cell.hpp"

namespace anymsg::detail {

enum class Spacing : std::uint8_t {
  Compact,   ///< `{"a":[1,2]}`
  Spaced,    ///< `{ "a": [ 1, 2 ] }`
  Indented,  ///< A line for each member and element.
};

enum class Escaping : std::uint8_t {
  Controls,  ///< What JSON requires, and what a terminal might obey.
  CSharp,    ///< Also `<`, `>`, invisible characters and those above U+FFFF.
};

/// Compiles to the vector instructions that every processor of the target has, or to plain code.
using ByteVector [[gnu::vector_size(16)]] = std::int8_t;

/// Marks the bytes that may need an escape or a UTF-8 check: controls, `"`, `\`, `<`, `>`, DEL and
/// all beyond ASCII.
ANYMSG_INLINE ByteVector needs_care(ByteVector bytes) noexcept {
  return (bytes < ' ') | (bytes == 0x7f) | (bytes == '"') | (bytes == '\\') | ((bytes | 2) == '>');
}

ANYMSG_INLINE bool any_set(ByteVector marks) noexcept {
  const auto words = std::bit_cast<Cell>(marks);
  return (words.low | words.high) != 0;
}

/// Writes JSON tokens to a string, through a small buffer that stays in the cache.
class JsonOutput {
 public:
  JsonOutput(std::string& out, Spacing spacing, std::size_t indent, Escaping escaping) noexcept
      : spacing(spacing), out_(out), indent_(indent), escaping_(escaping) {
    cursor_ = buffer_.data();
  }
  JsonOutput(const JsonOutput&) = delete;
  JsonOutput& operator=(const JsonOutput&) = delete;

  /// Moves the buffer to the string. Call it after the last token.
  void flush();

  ANYMSG_INLINE void open(char bracket) {
    put(bracket);
    is_first_ = true;
    ++level_;
  }

  ANYMSG_INLINE void close(char bracket) {
    --level_;
    if (spacing == Spacing::Indented && !is_first_) [[unlikely]] {
      new_line();
    }
    char* const at = room(2);
    *at = ' ';
    cursor_ = at + (spacing == Spacing::Spaced ? 1 : 0);
    *cursor_++ = bracket;
    is_first_ = false;
  }

  /// Writes the separator that goes before each element or member.
  ANYMSG_INLINE void next() {
    cursor_ = put_separator(room(2));
    if (spacing == Spacing::Indented) [[unlikely]] {
      new_line();
    }
  }

  /// Writes the separator between a key and its value.
  ANYMSG_INLINE void colon() {
    char* const at = room(2);
    at[0] = ':';
    at[1] = ' ';
    cursor_ = at + (spacing == Spacing::Compact ? 1 : 2);
  }

  /// Begins a member.
  void key(std::string_view name);
  ANYMSG_INLINE void key(const FieldDef& field) {
    const JsonKey& ready = field.details().json_key;
    const std::size_t size = ready.size;
    if (size == 0 || spacing == Spacing::Indented) [[unlikely]] {
      return unusual_key(field);
    }
    const std::size_t space = spacing == Spacing::Spaced ? 1 : 0;
    char* const at = put_separator(room(2 + sizeof(JsonKey)));
    std::memcpy(at, &ready, sizeof(JsonKey));  // `store` would copy it to the stack first.
    at[size] = ' ';
    cursor_ = at + size + space;
  }

  /// Returns false if `text` is not UTF-8; the bytes that are not become U+FFFD.
  bool string(std::string_view text);
  ANYMSG_INLINE bool string(const Cell& text) {
    if (text.is_external() || !put_short_string(text)) return string(text.text());
    return true;
  }
  /// Writes the bytes as an array of numbers, on one line.
  void byte_array(std::string_view bytes);
  void base64(std::string_view bytes);

  /// Writes `text` as it is. It must be no longer than `capacity`.
  ANYMSG_INLINE void literal(std::string_view text) {
    char* const at = room(text.size());
    copy_bytes(at, text.data(), text.size());
    cursor_ = at + text.size();
  }

  /// Writes an identifier in quotes. It must need no escapes, but may have any length.
  ANYMSG_INLINE void name(std::string_view text) {
    if (text.size() > capacity - 2) [[unlikely]] {
      return void(string(text));
    }
    char* const at = room(text.size() + 2);
    copy_bytes(at + 1, text.data(), text.size());
    at[0] = at[text.size() + 1] = '"';
    cursor_ = at + text.size() + 2;
  }

  ANYMSG_INLINE void boolean(bool value) { value ? literal("true") : literal("false"); }

  template <class Integer>
  ANYMSG_INLINE void integer(Integer value) {
    cursor_ = write_integer(room(max_number_size), value);
  }
  template <class Integer>
  ANYMSG_INLINE void quoted_integer(Integer value) {
    char* at = room(max_number_size);
    *at = '"';
    at = write_integer(at + 1, value);
    *at = '"';
    cursor_ = at + 1;
  }

  /// NaN and the infinities are quoted.
  void real(float value);
  void real(double value);

  /// If set, the drain receives the output string whenever that has grown large, and the string is
  /// then cleared.
  const Drain* drain = nullptr;

  /// The caller may change the spacing for the span of one value.
  Spacing spacing;

 private:
  static constexpr std::size_t capacity = 8192;

  /// Returns the cursor, with room for `size` bytes after it. `size` must be at most `capacity`.
  ANYMSG_INLINE char* room(std::size_t size) {
    if (cursor_ > buffer_.data() + (capacity - size)) [[unlikely]] {
      flush();
    }
    return cursor_;
  }

  ANYMSG_INLINE void put(char character) {
    char* const at = room(1);
    *at = character;
    cursor_ = at + 1;
  }

  ANYMSG_INLINE char* put_separator(char* at) noexcept {
    const std::size_t comma = is_first_ ? 0 : 1;
    const std::size_t space = spacing == Spacing::Spaced ? 1 : 0;
    is_first_ = false;
    at[0] = ',';
    at[comma] = ' ';
    return at + comma + space;
  }

  template <class Integer>
  ANYMSG_INLINE static char* write_integer(char* at, Integer value) noexcept {
    if (static_cast<std::uint64_t>(value) < 10) {
      *at = static_cast<char>('0' + value);
      return at + 1;
    }
    return std::to_chars(at, at + 20, value).ptr;
  }

  /// Writes a string that lies inside its cell with one copy. If `needs_care` marks any byte, it
  /// writes nothing and returns false.
  ANYMSG_INLINE bool put_short_string(const Cell& text) {
    constexpr ByteVector positions{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const auto bytes = load<ByteVector>(&text);
    const std::size_t size = text.inline_size();
    if (any_set(needs_care(bytes) & (positions < static_cast<std::int8_t>(size)))) return false;
    char* const at = room(2 + sizeof bytes);
    at[0] = '"';
    store(at + 1, bytes);
    at[1 + size] = '"';
    cursor_ = at + size + 2;
    return true;
  }
  bool put_long_string(std::string_view text);
  bool put_escaped_string(std::string_view text);

  template <class Real>
  void any_real(Real value);
  void new_line();
  void unusual_key(const FieldDef& field);  // It is indented, or has no ready form.
  /// Writes the first character of `text`, escaped if need be, and removes it from `text`. Returns
  /// false if it is not UTF-8.
  bool take_special(std::string_view& text);
  void unit_escape(char32_t unit);

  std::string& out_;
  std::size_t indent_;
  std::size_t level_ = 0;
  Escaping escaping_;
  bool is_first_ = true;
  char* cursor_ = nullptr;
  std::array<char, capacity> buffer_;
};

}  // namespace anymsg::detail
