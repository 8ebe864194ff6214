#pragma once

#include <cstdint>

#include "message/node.hpp"

namespace anymsg::detail {

/// Agrees with `nodes_equal`.
std::uint64_t hash_node(const Node& node, const MessageDef& type);

/// Of one field that is set: its number and value.
std::uint64_t hash_field(const Node& node, const FieldDef& field);

}  // namespace anymsg::detail
