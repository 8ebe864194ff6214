// Private. The iterator of every range that makes its elements on demand.
#pragma once

#include <cstddef>
#include <iterator>
#include <utility>

#include <anymsg/config.hpp>

namespace anymsg::detail {

/// The result of `operator->`: it holds an element that was made on demand and has no address.
template <class Element>
struct PointerProxy {
  Element element;
  const Element* operator->() const noexcept { return &element; }
};

/// Holds its range by value, so it outlives a temporary view. `Range` gives it `element_at(cursor)`
/// and `cursor_after(cursor)`.
template <class Range, class Element>
class CursorIterator {
 public:
  using iterator_concept = std::forward_iterator_tag;
  using iterator_category = std::input_iterator_tag;
  using value_type = Element;
  using reference = Element;
  using difference_type = std::ptrdiff_t;

  CursorIterator() = default;
  CursorIterator(Range range, std::size_t cursor) : range_(std::move(range)), cursor_(cursor) {}

  Element operator*() const { return range_.element_at(cursor_); }
  PointerProxy<Element> operator->() const { return {**this}; }

  CursorIterator& operator++() {
    cursor_ = range_.cursor_after(cursor_);
    return *this;
  }
  CursorIterator operator++(int) {
    CursorIterator before = *this;
    ++*this;
    return before;
  }

  bool operator==(const CursorIterator& other) const noexcept { return cursor_ == other.cursor_; }

 private:
  Range range_{};
  std::size_t cursor_ = 0;
};

}  // namespace anymsg::detail
