#include "base/c_string.hpp"

#include <algorithm>
#include <charconv>

#include "base/failure.hpp"
#include "base/utf8.hpp"

namespace anymsg::detail {
namespace {

class LiteralReader {
 public:
  LiteralReader(std::string_view text, std::size_t position, std::string& out)
      : text_(text), position_(position), out_(out) {}

  std::size_t run() {
    const std::size_t start = position_;
    const char quote_mark = text_[position_++];
    while (position_ < text_.size() && text_[position_] != '\n') {
      const char c = text_[position_++];
      if (c == quote_mark) return position_;
      if (c != '\\') {
        out_ += c;
      } else if (position_ < text_.size()) {
        read_escape();
      }
    }
    fail_at(start, position_ == text_.size() ? ErrorCode::Truncated : ErrorCode::Malformed,
            "the string has no closing quote on its line");
  }

 private:
  void read_escape() {
    constexpr std::string_view letters = "abfnrtv?\\'\"";
    constexpr std::string_view meanings = "\a\b\f\n\r\t\v?\\'\"";
    escape_start_ = position_ - 1;
    if (is_digit(text_[position_])) {
      const char32_t value = read_digits(8, 1, 3);
      if (value > 0xff) reject("is more than a byte");
      out_ += static_cast<char>(value);
      return;
    }
    const char letter = text_[position_++];
    if (const std::size_t index = letters.find(letter); index != letters.npos) {
      out_ += meanings[index];
    } else if (to_lower(letter) == 'x') {
      out_ += static_cast<char>(read_digits(16, 1, 2));
    } else if (to_lower(letter) == 'u') {
      const std::size_t count = letter == 'u' ? 4 : 8;
      const char32_t value = read_digits(16, count, count);
      if (is_surrogate(value) || value > 0x10ffff) reject("is not a Unicode character");
      append_utf8(out_, value);
    } else {
      reject("does not exist");
    }
  }

  char32_t read_digits(int base, std::size_t fewest, std::size_t most) {
    const std::string_view digits = text_.substr(position_, most);
    std::uint32_t value = 0;
    const char* const stop =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr;
    const auto count = static_cast<std::size_t>(stop - digits.data());
    position_ += count;
    if (count < fewest) reject("has too few digits");
    return value;
  }

  [[noreturn]] void reject(std::string_view problem) const {
    fail_at(escape_start_, ErrorCode::Malformed, "the escape ",
            text_.substr(escape_start_, position_ - escape_start_), " ", problem);
  }

  std::string_view text_;
  std::size_t position_;
  std::string& out_;
  std::size_t escape_start_ = 0;
};

}  // namespace

std::size_t read_c_string(std::string_view text, std::size_t position, std::string& out) {
  return LiteralReader(text, position, out).run();
}

}  // namespace anymsg::detail
