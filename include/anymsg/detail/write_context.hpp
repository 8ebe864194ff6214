// Private. What a ref needs beyond what a view has.
#pragma once

#include <cstddef>

#include <anymsg/config.hpp>

namespace anymsg::detail {

struct WriteContext {
  Arena* arena = nullptr;
  std::size_t depth = 0;  ///< Of the message written to; the root's is 0.
};

}  // namespace anymsg::detail
