#include <ostream>

#include <anymsg/error.hpp>

#include "base/failure.hpp"
#include "base/strings.hpp"

namespace anymsg {

using detail::concat;

std::string Error::to_string() const {
  std::string text;
  if (!origin.empty()) text += concat(origin, ": ");
  if (record) text += concat("record ", *record, ": ");
  if (!path.empty()) text += concat(path, ": ");
  if (offset) text += concat("byte ", *offset, ": ");
  if (line) text += concat("line ", *line, column ? ", " : ": ");
  if (column) text += concat("column ", *column, ": ");
  return detail::printable(text + message);
}

std::ostream& operator<<(std::ostream& out, const Error& error) { return out << error.to_string(); }

Exception::Exception(Error error) : runtime_error(error.to_string()), error_(std::move(error)) {}

UsageError::UsageError(const std::string& what) : logic_error(detail::printable(what)) {}

void detail::Failure::prepend(std::string_view step) {
  const bool needs_dot = !step.empty() && !error.path.empty() && error.path.front() != '[';
  error.path = concat(step, needs_dot ? "." : "", error.path);
}

}  // namespace anymsg
