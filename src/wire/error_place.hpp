#pragma once

#include <string_view>

#include "schema/tables.hpp"

namespace anymsg::detail {

/// Adds the field path to an error at an offset into `bytes`, by walking them again.
void place_error(Error& error, std::string_view bytes, const MessageDef& type);

}  // namespace anymsg::detail
