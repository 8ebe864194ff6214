#include "base/source_text.hpp"

#include <algorithm>

#include "base/utf8.hpp"

namespace anymsg::detail {

std::string_view without_byte_order_mark(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    fail(ErrorCode::InvalidUtf8, "the text is UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  return text;
}

void locate(Error& error, std::string_view text) {
  if (!error.offset) return;
  const std::string_view before = text.substr(0, *error.offset);
  error.line = 1 + std::ranges::count(before, '\n');
  error.column = 1 + std::ranges::count_if(last_part(before, '\n'),
                                           [](char byte) { return !is_continuation(byte); });
  if (*error.offset < std::min<std::size_t>(text.size(), 3) && text.substr(0, 2).find('\0') < 2) {
    error.message += "; the text has zero bytes, so it is binary or UTF-16 rather than UTF-8";
  }
  error.offset.reset();
}

}  // namespace anymsg::detail
