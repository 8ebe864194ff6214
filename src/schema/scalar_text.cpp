#include "schema/scalar_text.hpp"

#include <bit>
#include <cmath>

#include "base/number_text.hpp"
#include "base/strings.hpp"
#include "base/utf8.hpp"

namespace anymsg::detail {
namespace {

template <class Real>
std::string real_text(Real value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  std::array<char, max_number_size> text{};
  return {text.data(), write_real(text.data(), value)};
}

}  // namespace

std::string scalar_text(std::uint64_t bits, const FieldDef& element) {
  if (element.kind == Kind::Bool) return bits != 0 ? "true" : "false";
  if (element.kind == Kind::Float) {
    return real_text(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  if (element.kind == Kind::Double) return real_text(std::bit_cast<double>(bits));
  const std::int64_t number = to_number(bits, element.storage);
  const EnumValue* const named =
      element.kind == Kind::Enum ? element.enumeration->find(number) : nullptr;
  // A descriptor may have a name that starts with a digit, which would be read back as a number.
  if (named != nullptr && !named->name.empty() && !is_digit(named->name.front())) {
    return std::string(named->name);
  }
  return is_signed(element.storage) ? std::to_string(number) : std::to_string(bits);
}

void append_quoted(std::string& out, std::string_view text, Kind kind) {
  constexpr std::string_view escaped = "\n\r\t\"'\\";
  constexpr std::string_view escapes = "nrt\"'\\";
  out += '"';
  while (!text.empty()) {
    const CodePoint point = decode_utf8(text);
    const auto byte = static_cast<std::uint8_t>(text[0]);
    std::size_t size = 1;
    if (const std::size_t index = escaped.find(text[0]); index != escaped.npos) {
      out += {'\\', escapes[index]};
    } else if (point.size == 0 || is_control(point.value) ||
               (point.size > 1 && kind != Kind::String)) {
      out += {'\\', hex_digits[byte >> 6], hex_digits[(byte >> 3) & 7], hex_digits[byte & 7]};
    } else {
      size = point.size;
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  out += '"';
}

}  // namespace anymsg::detail
