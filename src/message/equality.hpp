#pragma once

#include <cstdint>

#include "message/node.hpp"

namespace anymsg::detail {

bool nodes_equal(const Node& a, const Node& b, const MessageDef& type);

/// Agrees with `nodes_equal`.
std::uint64_t hash_node(const Node& node, const MessageDef& type);

}  // namespace anymsg::detail
