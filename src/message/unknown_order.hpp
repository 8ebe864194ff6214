#pragma once

#include <string>
#include <string_view>

namespace anymsg::detail {

/// Unknown fields sorted by number and wire type, and otherwise kept in order, inside groups too.
/// They are stored without varint padding, so two sets are equal exactly when these bytes are.
///
/// Returns `fields` itself if that is in order, and otherwise a view of `scratch`.
std::string_view in_canonical_order(std::string_view fields, std::string& scratch);

}  // namespace anymsg::detail
