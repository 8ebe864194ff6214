#include "json/output.hpp"

#include <algorithm>
#include <cmath>

#include "base/base64.hpp"
#include "base/strings.hpp"
#include "base/utf8.hpp"

namespace anymsg::detail {
namespace {

/// Copies `text` up to the first byte that `needs_care` marks, and returns how many bytes that is.
/// It may write up to 16 bytes past them.
std::size_t copy_plain(char* out, std::string_view text) noexcept {
  for (std::size_t done = 0;; done += sizeof(ByteVector)) {
    ByteVector bytes{};  // The zeros after the end stop the scan.
    if (text.size() - done >= sizeof bytes) {
      bytes = load<ByteVector>(text.data() + done);
    } else {
      copy_short(reinterpret_cast<char*>(&bytes), text.data() + done, text.size() - done);
    }
    store(out + done, bytes);
    const auto marks = std::bit_cast<Cell>(needs_care(bytes));
    if (marks.low != 0) return done + static_cast<std::size_t>(std::countr_zero(marks.low)) / 8;
    if (marks.high != 0) {
      return done + 8 + static_cast<std::size_t>(std::countr_zero(marks.high)) / 8;
    }
  }
}

bool csharp_escapes(char32_t c) noexcept {
  constexpr auto ranges = std::to_array<std::pair<char32_t, char32_t>>({{'<', '<'},
                                                                        {'>', '>'},
                                                                        {0x00ad, 0x00ad},
                                                                        {0x0600, 0x0603},
                                                                        {0x06dd, 0x06dd},
                                                                        {0x070f, 0x070f},
                                                                        {0x17b4, 0x17b5},
                                                                        {0x200b, 0x200f},
                                                                        {0x2028, 0x202e},
                                                                        {0x2060, 0x2064},
                                                                        {0x206a, 0x206f},
                                                                        {0xfeff, 0xfeff},
                                                                        {0xfff9, 0xfffb},
                                                                        {0x10000, 0x10ffff}});
  return std::ranges::any_of(ranges,
                             [c](auto range) { return c >= range.first && c <= range.second; });
}

}  // namespace

void JsonOutput::flush() {
  out_.append(buffer_.data(), static_cast<std::size_t>(cursor_ - buffer_.data()));
  cursor_ = buffer_.data();
  constexpr std::size_t most_gathered = std::size_t{4} << 20;
  if (drain == nullptr || out_.size() < most_gathered) return;
  (*drain)(out_);
  out_.clear();
}

void JsonOutput::new_line() {
  constexpr std::size_t step = 32;  // A fill of a fixed size is a store or two.
  put('\n');
  for (std::size_t left = level_ * indent_; left > 0;) {
    const std::size_t count = std::min(left, step);
    char* const at = room(step);
    std::memset(at, ' ', step);
    cursor_ = at + count;
    left -= count;
  }
}

void JsonOutput::unusual_key(const FieldDef& field) {
  const JsonKey& ready = field.details().json_key;
  if (ready.size == 0) return key(field.json_name());
  next();
  literal({ready.text.data(), ready.size});
  put(' ');
}

void JsonOutput::key(std::string_view name) {
  next();
  string(name);
  colon();
}

void JsonOutput::unit_escape(char32_t unit) { literal(concat("\\u", to_hex(unit, 4))); }

bool JsonOutput::take_special(std::string_view& text) {
  constexpr std::string_view short_escaped = "\b\t\n\f\r\"\\";
  constexpr std::string_view short_escapes = "btnfr\"\\";
  const CodePoint point = decode_utf8(text);
  if (point.size == 0) {
    literal("\xef\xbf\xbd");
    text.remove_prefix(1);
    return false;
  }
  const std::size_t short_form = point.size == 1 ? short_escaped.find(text[0]) : text.npos;
  if (short_form != text.npos) {
    put('\\');
    put(short_escapes[short_form]);
  } else if (!is_control(point.value) &&
             (escaping_ != Escaping::CSharp || !csharp_escapes(point.value))) {
    literal(text.substr(0, point.size));
  } else if (point.value < 0x10000) {
    unit_escape(point.value);
  } else {
    unit_escape(0xd800 + ((point.value - 0x10000) >> 10));
    unit_escape(0xdc00 + (point.value & 0x3ff));
  }
  text.remove_prefix(point.size);
  return true;
}

/// Writes a string of 16 bytes or more in one pass. If `needs_care` marks any byte, it adds nothing
/// to the output and returns false.
ANYMSG_INLINE bool JsonOutput::put_long_string(std::string_view text) {
  char* const at = room(text.size() + 2);
  ByteVector marks{};
  const auto move = [&](std::size_t offset) {
    const auto bytes = load<ByteVector>(text.data() + offset);
    store(at + 1 + offset, bytes);
    marks |= needs_care(bytes);
  };
  for (std::size_t offset = 0; offset + 16 < text.size(); offset += 16) move(offset);
  move(text.size() - 16);
  if (any_set(marks)) return false;
  at[0] = at[text.size() + 1] = '"';
  cursor_ = at + text.size() + 2;
  return true;
}

bool JsonOutput::string(std::string_view text) {
  return (text.size() >= 16 && text.size() <= 256 && put_long_string(text)) ||
         put_escaped_string(text);
}

bool JsonOutput::put_escaped_string(std::string_view text) {
  constexpr std::size_t batch = 1024;
  bool is_valid = true;
  put('"');
  while (!text.empty()) {
    const std::size_t plain = copy_plain(room(batch + sizeof(ByteVector)), text.substr(0, batch));
    cursor_ += plain;
    text.remove_prefix(plain);
    if (plain < batch && !text.empty()) is_valid &= take_special(text);
  }
  put('"');
  return is_valid;
}

void JsonOutput::base64(std::string_view bytes) {
  constexpr std::size_t batch = capacity / 4 * 3;
  put('"');
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, batch);
    encode_base64(piece, room(base64_size(piece.size())));
    cursor_ += base64_size(piece.size());
    bytes.remove_prefix(piece.size());
  }
  put('"');
}

void JsonOutput::byte_array(std::string_view bytes) {
  struct Numeral {
    std::array<char, 7> text;  // The digits, then a comma and a space.
    std::uint8_t digits;
  };
  static const auto numerals = [] {
    std::array<Numeral, 256> all{};
    for (int number = 0; Numeral & numeral : all) {
      numeral.digits =
          static_cast<std::uint8_t>(concat(number++, ", ").copy(numeral.text.data(), 7) - 2);
    }
    return all;
  }();

  open('[');
  if (!bytes.empty()) {
    next();
    const std::size_t separator_size = spacing == Spacing::Compact ? 1 : 2;
    while (bytes.size() > 1) {
      const std::string_view batch =
          bytes.substr(0, std::min(bytes.size() - 1, capacity / sizeof(Numeral)));
      char* at = room(batch.size() * sizeof(Numeral));
      for (const char byte : batch) {
        const Numeral& numeral = numerals[static_cast<std::uint8_t>(byte)];
        store(at, numeral);
        at += numeral.digits + separator_size;
      }
      cursor_ = at;
      bytes.remove_prefix(batch.size());
    }
    integer(static_cast<std::uint8_t>(bytes[0]));
  }
  close(']');
}

template <class Real>
void JsonOutput::any_real(Real value) {
  if (std::isfinite(value)) {
    cursor_ = write_real(room(max_number_size), value);
  } else if (std::isnan(value)) {
    literal("\"NaN\"");
  } else {
    literal(value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
  }
}

void JsonOutput::real(float value) { any_real(value); }
void JsonOutput::real(double value) { any_real(value); }

}  // namespace anymsg::detail
