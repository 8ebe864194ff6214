// The string forms that ProtoJSON gives to Timestamp, Duration and the paths of a FieldMask. Each
// function returns nothing for a value or text that has no counterpart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace anymsg::detail {

struct SecondsAndNanos {
  std::int64_t seconds = 0;
  std::int32_t nanos = 0;
};

std::optional<std::string> format_timestamp(SecondsAndNanos time);
std::optional<SecondsAndNanos> parse_timestamp(std::string_view text);

std::optional<std::string> format_duration(SecondsAndNanos span);
std::optional<SecondsAndNanos> parse_duration(std::string_view text);

/// A final `_` is dropped, as the C# runtime does, though it cannot be read back.
std::optional<std::string> format_mask_path(std::string_view path);
std::optional<std::string> parse_mask_path(std::string_view text);

}  // namespace anymsg::detail
