// Single values as the text format and schema languages write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "schema/tables.hpp"

namespace anymsg::detail {

/// A number, bool or enum name, from its stored bits.
std::string scalar_text(std::uint64_t bits, const FieldDef& element);

/// Appends a string or bytes in quotes, with C escapes. A string's characters stay as they are.
void append_quoted(std::string& out, std::string_view text, Kind kind);

}  // namespace anymsg::detail
