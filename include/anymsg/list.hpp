// Repeated fields. A view or ref follows its list through every change, for as long as the message
// that holds the list is valid. A bad index throws `UsageError`.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <ranges>
#include <span>
#include <vector>

#include <anymsg/detail/cursor_iterator.hpp>
#include <anymsg/detail/write_context.hpp>
#include <anymsg/field.hpp>
#include <anymsg/value.hpp>

namespace anymsg {

class MessageRef;

class ANYMSG_API ListView {
 public:
  using iterator = detail::CursorIterator<ListView, Value>;

  ListView(const detail::Node* node, const detail::FieldDef* field) noexcept
      : node_(node), field_(field) {}

  [[nodiscard]] Field field() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  [[nodiscard]] Value operator[](std::size_t index) const;
  template <class T>
  [[nodiscard]] T get(std::size_t index) const {
    return (*this)[index].template as<T>();
  }

  /// The elements in place, until the list changes. `T` must be exactly the stored type, which for
  /// a protobuf enum is `std::int32_t`.
  template <detail::Scalar T>
  [[nodiscard]] std::span<const T> as_span() const {
    return {reinterpret_cast<const T*>(scalars(detail::kind_of<T>)), size()};
  }

  [[nodiscard]] iterator begin() const { return {*this, 0}; }
  [[nodiscard]] iterator end() const { return {*this, size()}; }

 private:
  friend struct detail::Access;
  friend class ListRef;
  friend class Value;
  friend iterator;

  ListView() = default;
  static ListView from(const Value& value);
  [[nodiscard]] const std::byte* scalars(Kind kind) const;
  [[nodiscard]] Value element_at(std::size_t cursor) const { return (*this)[cursor]; }
  static std::size_t cursor_after(std::size_t cursor) noexcept { return cursor + 1; }

  const detail::Node* node_ = nullptr;
  const detail::FieldDef* field_ = nullptr;
};

/// Values are converted and copied as by `MessageRef::set`. A call that throws changes nothing.
class ANYMSG_API ListRef : public ListView {
 public:
  ListRef(detail::Node* node, const detail::FieldDef* field, detail::WriteContext context) noexcept
      : ListView(node, field), context_(context) {}

  void add(const Value& value) { insert(size(), value); }
  void insert(std::size_t index, const Value& value);
  void set(std::size_t index, const Value& value);
  void remove(std::size_t index, std::size_t count = 1);
  /// Removes every element.
  void clear() { remove(0, size()); }

  /// Appends an empty message.
  MessageRef add_message();
  MessageRef mutable_message(std::size_t index);

  /// Appends each element of a range, which may be this list.
  template <std::ranges::input_range Range>
  void append_all(const Range& values) {
    using Element = std::ranges::range_value_t<Range>;
    constexpr bool stays_alive = std::is_reference_v<std::ranges::range_reference_t<const Range>> &&
                                 std::ranges::forward_range<Range>;
    if constexpr (std::ranges::contiguous_range<Range> && detail::Scalar<Element>) {
      append_scalars(detail::kind_of<Element>, std::as_bytes(std::span(values)));
    } else if constexpr (std::same_as<Element, Value> && std::ranges::contiguous_range<Range>) {
      append_values(values);
    } else if constexpr (stays_alive || std::same_as<Element, Value>) {
      append_all(gather<Value>(values));
    } else {
      append_all(gather<Element>(values));
    }
  }
  void append_all(std::initializer_list<Value> values) { append_values(values); }
  void append_all(const std::vector<bool>& values) { append_values(gather<Value>(values)); }

 private:
  template <class Element, class Range>
  static std::vector<Element> gather(const Range& values) {
    std::vector<Element> elements;
    if constexpr (std::ranges::sized_range<const Range>)
      elements.reserve(std::ranges::size(values));
    for (const auto& value : values) elements.emplace_back(value);
    return elements;
  }

  void append_values(std::span<const Value> values);
  void append_scalars(Kind kind, std::span<const std::byte> bytes);

  detail::WriteContext context_;
};

}  // namespace anymsg
