#pragma once

#include <concepts>
#include <ranges>
#include <span>
#include <string_view>

#include <anymsg/detail/field_slot.hpp>

namespace anymsg {

/// The memory of a vector, span or array, as the bytes that parsers and fields take. It borrows.
/// A string literal is refused, since its final zero would count.
template <std::ranges::contiguous_range Range, class Element = std::ranges::range_value_t<Range>>
  requires(std::is_arithmetic_v<Element> || std::same_as<Element, std::byte>) &&
          (!std::is_array_v<Range> || !detail::Character<Element>)
[[nodiscard]] std::string_view bytes_of(const Range& range) noexcept {
  const auto bytes = std::as_bytes(std::span(range));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace anymsg
