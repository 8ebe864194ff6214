// Text as people save it, and places in it.
#pragma once

#include <string_view>

#include <anymsg/error.hpp>

#include "base/failure.hpp"

namespace anymsg::detail {

/// Drops a UTF-8 byte order mark. Fails, saying so, if the text is UTF-16.
std::string_view without_byte_order_mark(std::string_view text);

/// Turns the error's offset into `text` into a line and column.
void locate(Error& error, std::string_view text);

/// Runs `read` on the text without its byte order mark, and gives a failure its line and column.
template <class Read>
decltype(auto) read_source_text(std::string_view saved, const Read& read) {
  const std::string_view text = without_byte_order_mark(saved);
  try {
    return read(text);
  } catch (Failure& failure) {
    locate(failure.error, text);
    throw;
  }
}

}  // namespace anymsg::detail
