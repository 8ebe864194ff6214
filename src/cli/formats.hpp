#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace anymsg::cli {

enum class Format : std::uint8_t { Binary, Json, Text };

/// In the order of `Format`.
inline constexpr auto format_names = std::to_array<std::string_view>({"binary", "json", "text"});

constexpr std::string_view name_of(Format format) {
  return format_names.at(static_cast<std::size_t>(format));
}

constexpr bool is_textual(Format format) {
  return format == Format::Json || format == Format::Text;
}

/// What the file's extension says, if anything.
std::optional<Format> format_of_path(std::string_view path);

}  // namespace anymsg::cli
