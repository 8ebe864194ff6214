// Private. Random access to a list, whose elements are made on demand.
#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <ranges>

#include <anymsg/detail/cursor_iterator.hpp>

namespace anymsg {
class ListRef;
class Value;
}  // namespace anymsg

namespace anymsg::detail {

/// Holds its list by value, so it outlives a temporary view.
template <class List, class Element>
class IndexIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = Element;
  using reference = Element;
  using pointer = PointerProxy<Element>;
  using difference_type = std::ptrdiff_t;

  IndexIterator() = default;
  IndexIterator(List list, std::size_t index) noexcept
      : list_(list), index_(static_cast<difference_type>(index)) {}

  Element operator[](difference_type offset) const {
    const auto index = static_cast<std::size_t>(index_ + offset);
    if constexpr (std::same_as<Element, Value>) {
      return list_[index];
    } else if constexpr (std::same_as<List, ListRef>) {
      return list_.mutable_message(index);
    } else {
      return list_.template get<Element>(index);
    }
  }
  Element operator*() const { return (*this)[0]; }
  pointer operator->() const { return {**this}; }

  IndexIterator& operator+=(difference_type offset) noexcept {
    index_ += offset;
    return *this;
  }
  IndexIterator& operator-=(difference_type offset) noexcept { return *this += -offset; }
  IndexIterator& operator++() noexcept { return *this += 1; }
  IndexIterator& operator--() noexcept { return *this -= 1; }
  IndexIterator operator++(int) noexcept { return ++*this - 1; }
  IndexIterator operator--(int) noexcept { return --*this + 1; }

  friend IndexIterator operator+(IndexIterator at, difference_type offset) noexcept {
    return at += offset;
  }
  friend IndexIterator operator+(difference_type offset, IndexIterator at) noexcept {
    return at += offset;
  }
  friend IndexIterator operator-(IndexIterator at, difference_type offset) noexcept {
    return at -= offset;
  }
  difference_type operator-(const IndexIterator& other) const noexcept {
    return index_ - other.index_;
  }

  bool operator==(const IndexIterator& other) const noexcept { return index_ == other.index_; }
  auto operator<=>(const IndexIterator& other) const noexcept { return index_ <=> other.index_; }

 private:
  List list_{};
  difference_type index_ = 0;
};

/// A list, with each of its elements as an `Element`.
template <class List, class Element>
class IndexRange : public std::ranges::view_interface<IndexRange<List, Element>> {
 public:
  explicit IndexRange(List list) noexcept : list_(list) {}

  [[nodiscard]] IndexIterator<List, Element> begin() const noexcept { return {list_, 0}; }
  [[nodiscard]] IndexIterator<List, Element> end() const noexcept { return {list_, list_.size()}; }

 private:
  List list_;
};

}  // namespace anymsg::detail

template <class List, class Element>
inline constexpr bool
    std::ranges::enable_borrowed_range<anymsg::detail::IndexRange<List, Element>> = true;
