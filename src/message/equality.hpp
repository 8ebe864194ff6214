#pragma once

#include <string_view>

#include "message/node.hpp"

namespace anymsg::detail {

bool nodes_equal(const Node& a, const Node& b, const MessageDef& type);

bool unknown_fields_equal(std::string_view a, std::string_view b);

}  // namespace anymsg::detail
