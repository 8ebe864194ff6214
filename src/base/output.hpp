// The two public forms of a writer, given a function that appends and may throw `Failure`.
#pragma once

#include <string>

#include "base/failure.hpp"

namespace anymsg::detail {

template <class Write>
Result<void> append_or_restore(std::string& out, const Write& write) {
  const std::size_t size = out.size();
  Result<void> result = guarded(write);
  if (!result) out.resize(size);
  return result;
}

template <class Append>
Result<std::string> write_new(const Append& append) {
  std::string out;
  if (const Result<void> result = append(out); !result) return result.error();
  return out;
}

}  // namespace anymsg::detail
