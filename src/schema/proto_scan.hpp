#pragma once

#include <string>
#include <string_view>

#include "schema/sources.hpp"

namespace anymsg::detail {

/// Looks through the tokens of a `.proto` file, and fails at what the parser must not be given.
ProtoSource scan_proto_source(std::string_view text, const std::string& origin);

}  // namespace anymsg::detail
