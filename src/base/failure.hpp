// Inside the library bad input unwinds as a `Failure`, gathering its field path on the way up.
// Each public function turns it into a `Result`.
#pragma once

#include <concepts>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <utility>

#include <anymsg/result.hpp>

#include "base/bytes.hpp"
#include "base/strings.hpp"

namespace anymsg::detail {

/// How a path names an element of a list.
inline std::string index_subscript(std::size_t index) { return concat("[", index, "]"); }

/// Adds a step, `name` or `[subscript]`, at the front of a path.
void prepend_step(std::string& path, std::string_view step);
/// Adds a name at the end of a path.
inline void append_step(std::string& path, std::string_view step) {
  path.append(path.empty() ? "" : ".").append(step);
}

/// The text of an index, a name, or whatever has a `path_step()`.
template <class Step>
std::string step_text(const Step& step) {
  if constexpr (std::integral<Step>) {
    return index_subscript(step);
  } else if constexpr (std::convertible_to<Step, std::string_view>) {
    return std::string(step);
  } else {
    return step.path_step();
  }
}

struct Failure : std::exception {
  explicit Failure(Error cause) : error(std::move(cause)) {}
  [[nodiscard]] const char* what() const noexcept override { return error.message.c_str(); }

  Error error;
};

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, const Parts&... parts) {
  throw Failure({.code = code, .message = concat(parts...)});
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail_at(std::size_t offset, ErrorCode code,
                                                    const Parts&... parts) {
  throw Failure({.code = code, .message = concat(parts...), .offset = offset});
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void misuse(const Parts&... parts) {
  throw UsageError(concat(parts...));
}

/// Runs `work`. If it fails, `step` goes to the front of the path. Only then is it made into text.
template <class Step, class Work>
ANYMSG_INLINE decltype(auto) within(const Step& step, const Work& work) {
  try {
    return work();
  } catch (Failure& failure) {
    prepend_step(failure.error.path, step_text(step));
    throw;
  }
}

/// Runs `work`. If it fails, the error gets `offset`, which is converted only then.
template <std::convertible_to<std::size_t> Offset, class Work>
decltype(auto) placed(const Offset& offset, const Work& work) {
  try {
    return work();
  } catch (Failure& failure) {
    failure.error.offset = static_cast<std::size_t>(offset);
    throw;
  }
}

template <class T>
struct AsResult {
  using type = Result<T>;
};
template <class T>
struct AsResult<Result<T>> : AsResult<T> {};

/// Runs `work`, and returns its value or its failure. It may also return a `Result` itself.
template <class Work>
ANYMSG_INLINE auto guarded(const Work& work) -> typename AsResult<decltype(work())>::type {
  try {
    if constexpr (std::same_as<decltype(work()), void>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (Failure& failure) {
    return std::move(failure.error);
  } catch (const std::bad_alloc&) {
    return Error{.code = ErrorCode::LimitExceeded, .message = "the process ran out of memory"};
  }
}

/// For a `Result` met inside `guarded`.
template <class T>
T value_or_fail(Result<T> result) {
  if (!result) throw Failure(result.error());
  return std::move(result).value();
}

}  // namespace anymsg::detail
