#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

#include <anymsg/message.hpp>

namespace anymsg {

/// A message of any type, with value semantics. It owns its memory and keeps its pool alive.
///
/// It converts to a `MessageView` and a `MessageRef`, and has their accessors, but nothing that
/// borrows can be taken out of a temporary one. After a move it is empty, and keeps its type.
class ANYMSG_API DynamicMessage {
 public:
  /// An empty message.
  explicit DynamicMessage(const MessageType& type);
  /// A deep copy.
  explicit DynamicMessage(MessageView source);
  DynamicMessage(const DynamicMessage& other) : DynamicMessage(other.view()) {}
  DynamicMessage(DynamicMessage&& other) noexcept;
  DynamicMessage& operator=(const DynamicMessage& other);
  DynamicMessage& operator=(DynamicMessage&& other) noexcept;
  ~DynamicMessage();

  /// Clears every field and keeps the memory, so that a loop over records allocates nothing.
  void clear() noexcept;

  // As in `MessageView`.

  [[nodiscard]] MessageType type() const { return view().type(); }
  [[nodiscard]] bool has(FieldKey field) const { return view().has(field); }

  [[nodiscard]] Value get(FieldKey field) const& { return view().get(field); }
  void get(FieldKey field) const&& = delete;

  template <class T>
  [[nodiscard]] T get(FieldKey field) const& {
    return view().get<T>(field);
  }
  template <class T>
  [[nodiscard]] T get(FieldKey field) const&& {
    static_assert(std::is_scalar_v<T> || std::same_as<T, std::string>,
                  "a view would outlive this temporary message; name the message first");
    return view().get<T>(field);
  }

  [[nodiscard]] std::optional<Field> which(Oneof oneof) const { return view().which(oneof); }
  [[nodiscard]] std::optional<Field> which(std::string_view oneof) const {
    return view().which(oneof);
  }

  [[nodiscard]] PresentFields present_fields() const& noexcept { return view().present_fields(); }
  void present_fields() const&& = delete;
  [[nodiscard]] UnknownFields unknown_fields() const& noexcept { return view().unknown_fields(); }
  void unknown_fields() const&& = delete;

  [[nodiscard]] bool is_initialized() const { return view().is_initialized(); }
  Result<void> check_initialized() const { return root_.check_initialized(); }
  [[nodiscard]] std::size_t byte_size() const { return view().byte_size(); }

  // As in `MessageRef`.

  void set(FieldKey field, const Value& value) { ref().set(field, value); }
  template <detail::ValueRange Range = std::initializer_list<Value>>
  void set(FieldKey field, Range&& values) {
    ref().set(field, values);
  }
  void clear(FieldKey field) { ref().clear(field); }

  MessageRef mutable_message(FieldKey field) & { return ref().mutable_message(field); }
  ListRef mutable_list(FieldKey field) & { return ref().mutable_list(field); }
  MapRef mutable_map(FieldKey field) & { return ref().mutable_map(field); }

  void merge_from(MessageArg source) { ref().merge_from(source); }
  void copy_from(MessageArg source) { ref().copy_from(source); }
  void merge_unknown_fields(UnknownFields fields) { ref().merge_unknown_fields(fields); }
  void discard_unknown_fields() { ref().discard_unknown_fields(); }

 private:
  friend class MessageRef;
  friend class MessageView;
  friend struct detail::Access;

  DynamicMessage(const detail::MessageDef& type, std::shared_ptr<const detail::PoolDef> pool);

  [[nodiscard]] const MessageView& view() const noexcept { return root_; }
  const MessageRef& ref() {
    if (root_.context_.arena == nullptr) [[unlikely]] {
      root_ = new_root(*root_.type_);
    }
    return root_;
  }
  static MessageRef new_root(const detail::MessageDef& type);

  std::shared_ptr<const detail::PoolDef> pool_;
  MessageRef root_;  // After a move it has no arena, until it is written.
};

}  // namespace anymsg

template <>
struct std::hash<anymsg::DynamicMessage> : std::hash<anymsg::MessageView> {};
