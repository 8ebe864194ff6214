#pragma once

#include <anymsg/descriptor_pool.hpp>
#include <anymsg/dynamic_message.hpp>

#include "base/failure.hpp"
#include "message/node.hpp"

namespace anymsg::detail {

/// Casts away the `const` of a ref's node. That is safe, since a ref is only ever made from a
/// mutable node.
inline Node& writable(const Node* node) noexcept { return const_cast<Node&>(*node); }

/// Passes between the public handles and what they point to.
struct Access {
  static const PoolDef& def(const DescriptorPool& pool) noexcept { return *pool.def_; }
  static const FieldDef& def(Field field) noexcept { return FieldDef::of(*field.slot_); }
  static const OneofDef& def(Oneof oneof) noexcept { return *oneof.def_; }
  static const MessageDef& def(const MessageType& type) noexcept { return *type.def_; }
  static const std::shared_ptr<const PoolDef>& pool(const MessageType& type) noexcept {
    return type.pool_;
  }

  static const MessageDef& type(const MessageView& message) noexcept { return *message.type_; }
  static const Node& node(const MessageView& message) noexcept { return *message.node_; }
  static const MessageDef& type(const DynamicMessage& root) noexcept { return type(root.root_); }
  /// It converts as the public constructor does, but without a call or a copy.
  static const MessageRef& ref(DynamicMessage& root) { return root.ref(); }
  static const Node& node(const ListView& list) noexcept { return *list.node_; }
  static const Node& node(const MapView& map) noexcept { return *map.node_; }

  static Node& mutable_node(const MessageRef& message) noexcept { return writable(message.node_); }
  static WriteContext context(const MessageRef& message) noexcept { return message.context_; }

  /// For handles of later layers, such as `FieldMask`.
  template <class Handle>
  static const auto& compiled(const Handle& handle) noexcept {
    return *handle.compiled_;
  }
  template <class Handle, class Compiled>
  static Handle handle(std::shared_ptr<Compiled> compiled) noexcept {
    return Handle(std::move(compiled));
  }

  static UnknownFields unknown_fields(std::string_view bytes) noexcept {
    return UnknownFields(bytes);
  }

  static std::uint64_t bits(const Value& value) noexcept { return value.bits_; }
  static std::uint64_t to_integer(const Value& value, IntegerRange range) {
    return value.to_integer(range.min, range.max);
  }
  /// The field that the value was read from, or null. Always null for a message.
  static const FieldDef* source(const Value& value) noexcept {
    return value.kind_ != Kind::Message ? value.schema_.field : nullptr;
  }

  /// Whether the bits of an integer or enum value are to be read as signed.
  static bool has_sign(const Value& value) noexcept {
    return is_signed(value.kind_ == Kind::Enum ? value.schema_.field->storage : value.kind_);
  }

  /// `number` is sign-extended, or the bits of a float.
  static Value scalar(Kind kind, std::uint64_t number, const FieldDef* source) noexcept {
    Value value(kind, number);
    value.schema_.field = source;
    return value;
  }
  static Value text(std::string_view text, const FieldDef& source) noexcept {
    Value value(text);
    value.kind_ = source.kind;
    value.schema_.field = &source;
    return value;
  }

  static void point(Value& value, const MessageView& message) noexcept {
    value.target_.node = message.node_;
    value.schema_.message = message.type_;
  }
  template <class Container>
  static void point(Value& value, const Container& container) noexcept
    requires(!std::derived_from<Container, MessageView>)
  {
    value.target_.node = container.node_;
    value.schema_.field = container.field_;
  }
  static MessageView message(const Value& value) noexcept {
    return {value.target_.node, value.schema_.message};
  }
  template <class Container>
  static Container container(const Value& value) noexcept {
    return {value.target_.node, value.schema_.field};
  }
};

}  // namespace anymsg::detail
