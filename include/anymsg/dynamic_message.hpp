#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

#include <anymsg/message.hpp>

namespace anymsg {

/// A message of any type, with value semantics. It owns its memory and keeps its pool alive. The
/// accessors are those of `MessageView` and `MessageRef`.
///
/// A message that was moved from has no fields until it is assigned to.
class ANYMSG_API DynamicMessage : public MessageRef {
 public:
  /// An empty message.
  explicit DynamicMessage(const MessageType& type);
  /// A deep copy.
  explicit DynamicMessage(const MessageView& source);
  DynamicMessage(const DynamicMessage& other);
  DynamicMessage(DynamicMessage&& other) noexcept;
  DynamicMessage& operator=(const DynamicMessage& other);
  DynamicMessage& operator=(DynamicMessage&& other) noexcept;
  ~DynamicMessage();

  /// Clears every field and keeps the memory, so that a loop over records allocates nothing.
  void clear();
  void clear(FieldKey field) { MessageRef::clear(field); }

  // What follows only keeps borrowed results from being taken out of a temporary message.

  [[nodiscard]] Value get(FieldKey field) const& { return MessageView::get(field); }
  void get(FieldKey field) const&& = delete;

  template <class T>
  [[nodiscard]] T get(FieldKey field) const& {
    return MessageView::get<T>(field);
  }
  template <class T>
  [[nodiscard]] T get(FieldKey field) const&& {
    static_assert(std::is_scalar_v<T> || std::same_as<T, std::string>,
                  "a view would outlive this temporary message; name the message first");
    return MessageView::get<T>(field);
  }

  [[nodiscard]] PresentFields present_fields() const& { return MessageView::present_fields(); }
  void present_fields() const&& = delete;
  [[nodiscard]] UnknownFields unknown_fields() const& { return MessageView::unknown_fields(); }
  void unknown_fields() const&& = delete;

  MessageRef mutable_message(FieldKey field) & { return MessageRef::mutable_message(field); }
  ListRef mutable_list(FieldKey field) & { return MessageRef::mutable_list(field); }
  MapRef mutable_map(FieldKey field) & { return MessageRef::mutable_map(field); }

 private:
  DynamicMessage(const detail::MessageDef& type, std::shared_ptr<const detail::PoolDef> pool);
  void swap_with(DynamicMessage& other) noexcept;

  std::shared_ptr<const detail::PoolDef> pool_;
};

inline MessageRef::MessageRef(DynamicMessage& message) noexcept
    : MessageRef(static_cast<const MessageRef&>(message)) {}

}  // namespace anymsg

template <>
struct std::hash<anymsg::DynamicMessage> : std::hash<anymsg::MessageView> {};
