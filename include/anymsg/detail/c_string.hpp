// Private.
#pragma once

#include <string_view>

#include <anymsg/error.hpp>

namespace anymsg::detail {

inline std::string_view checked_c_string(const char* text) {
  if (text == nullptr) throw UsageError("a null pointer was given as a string");
  return text;
}

}  // namespace anymsg::detail
