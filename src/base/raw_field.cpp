#include "base/raw_field.hpp"

#include "base/varint.hpp"

namespace anymsg::detail {
namespace {

ANYMSG_INLINE std::optional<std::uint64_t> take_varint(std::string_view& rest) noexcept {
  const Varint varint = read_varint(rest.data(), rest.data() + rest.size());
  if (varint.next == nullptr) return std::nullopt;
  rest.remove_prefix(static_cast<std::size_t>(varint.next - rest.data()));
  return varint.value;
}

/// As in a parse, a tag has at most five bytes and 32 bits. It gives 0, which is no tag, otherwise.
ANYMSG_INLINE std::uint32_t take_tag(std::string_view& rest) noexcept {
  const std::size_t size = rest.size();
  const std::uint64_t tag = take_varint(rest).value_or(0);
  return size - rest.size() <= max_tag_size && tag >> 32 == 0 ? static_cast<std::uint32_t>(tag) : 0;
}

ANYMSG_INLINE bool take_bytes(std::string_view& rest, std::uint64_t size,
                              std::string_view& bytes) noexcept {
  if (size > rest.size()) return false;
  bytes = {rest.data(), size};
  rest.remove_prefix(size);
  return true;
}

ANYMSG_INLINE bool take_payload(std::string_view& rest, RawField& field,
                                std::size_t max_depth) noexcept {
  switch (field.wire_type) {
    case WireType::Varint: {
      const auto value = take_varint(rest);
      field.integer = value.value_or(0);
      return value.has_value();
    }
    case WireType::Fixed32:
    case WireType::Fixed64: {
      std::string_view bytes;
      if (!take_bytes(rest, field.wire_type == WireType::Fixed32 ? 4 : 8, bytes)) return false;
      field.integer = load_bits(bytes.data(), bytes.size());
      return true;
    }
    case WireType::LengthDelimited: {
      const auto size = take_varint(rest);
      return size && take_bytes(rest, *size, field.contents);
    }
    case WireType::Group:
      return max_depth > 0 &&
             take_bytes(rest, well_formed_size(rest, max_depth - 1), field.contents) &&
             take_tag(rest) == make_tag(field.number, end_group_wire_type);
  }
  return false;
}

ANYMSG_INLINE bool take_first(std::string_view& rest, RawField& field,
                              std::size_t max_depth) noexcept {
  std::string_view after = rest;
  const std::uint32_t tag = take_tag(after);
  field.number = tag_number(tag);
  field.wire_type = tag_wire_type(tag);
  if (field.number == 0 || !take_payload(after, field, max_depth)) return false;
  field.encoded = {rest.data(), after.data()};
  rest = {after.data(), after.size()};
  return true;
}

}  // namespace

std::optional<RawField> take_raw_field(std::string_view& rest, std::size_t max_depth) noexcept {
  // It is filled in place, since copying what was just stored in parts would stall the processor.
  std::optional<RawField> field(std::in_place);
  if (!take_first(rest, *field, max_depth)) field.reset();
  return field;
}

std::size_t well_formed_size(std::string_view bytes, std::size_t max_depth) noexcept {
  std::string_view rest = bytes;
  for (RawField skipped; take_first(rest, skipped, max_depth);) {
  }
  return bytes.size() - rest.size();
}

std::optional<RawField> find_raw_field(std::string_view bytes, std::uint32_t number,
                                       WireType wire_type) noexcept {
  std::optional<RawField> found;
  while (const auto field = take_raw_field(bytes)) {
    if (field->number == number && field->wire_type == wire_type) found = field;
  }
  return found;
}

void append_varint_field(std::string& out, std::uint32_t number, std::uint64_t value) {
  append_varint(out, make_tag(number, WireType::Varint));
  append_varint(out, value);
}

void append_bytes_field(std::string& out, std::uint32_t number, std::string_view bytes) {
  append_varint(out, make_tag(number, WireType::LengthDelimited));
  append_varint(out, bytes.size());
  out += bytes;
}

}  // namespace anymsg::detail
