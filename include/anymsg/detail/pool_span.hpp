// Private.
#pragma once

#include <memory>
#include <span>
#include <utility>

#include <anymsg/config.hpp>

namespace anymsg::detail {

/// A span that keeps its pool alive, so that a range-for over part of a temporary cannot dangle.
template <class T>
class PoolSpan : public std::span<const T> {
 public:
  PoolSpan(std::span<const T> items, std::shared_ptr<const PoolDef> pool) noexcept
      : std::span<const T>(items), pool_(std::move(pool)) {}

 private:
  std::shared_ptr<const PoolDef> pool_;
};

}  // namespace anymsg::detail

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<anymsg::detail::PoolSpan<T>> = true;
