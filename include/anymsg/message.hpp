// Handles to a message inside a `DynamicMessage`: `MessageView` reads it, `MessageRef` writes it.
//
// A handle survives edits to siblings, list growth and a move of the owner. It ends when its
// message or an ancestor is cleared, replaced or removed. String views and spans end when their
// field changes. Reads never write, so any number of threads may read at once.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include <anymsg/detail/cursor_iterator.hpp>
#include <anymsg/detail/write_context.hpp>
#include <anymsg/error.hpp>
#include <anymsg/list.hpp>
#include <anymsg/map.hpp>
#include <anymsg/message_type.hpp>
#include <anymsg/unknown_fields.hpp>
#include <anymsg/value.hpp>

namespace anymsg {

class DynamicMessage;

struct FieldValue {
  Field field;
  Value value;
};

/// The fields of a message that are set, by number.
class ANYMSG_API PresentFields {
 public:
  using iterator = detail::CursorIterator<PresentFields, FieldValue>;

  [[nodiscard]] iterator begin() const;
  [[nodiscard]] iterator end() const;

 private:
  friend class MessageView;
  friend iterator;

  PresentFields() = default;
  PresentFields(const detail::Node* node, const detail::MessageDef* type) noexcept
      : node_(node), type_(type) {}
  [[nodiscard]] FieldValue element_at(std::size_t cursor) const;
  [[nodiscard]] std::size_t cursor_after(std::size_t cursor) const noexcept;

  const detail::Node* node_ = nullptr;
  const detail::MessageDef* type_ = nullptr;
};

/// As a parameter, `const MessageView&` takes any view, ref or message, even a temporary one.
class ANYMSG_API MessageView {
 public:
  MessageView(const detail::Node* node, const detail::MessageDef* type) noexcept
      : node_(node), type_(type) {}
  /// A view cannot be kept from a temporary message.
  MessageView(const DynamicMessage&&) = delete;
  MessageView& operator=(const DynamicMessage&&) = delete;

  MessageView(const MessageView& other) noexcept : node_(other.node_), type_(other.type_) {}
  /// Points this view elsewhere, which is misuse if it is really a `DynamicMessage`.
  MessageView& operator=(const MessageView& other) & {
    if (this == &other) return *this;
    if (is_owner_) throw UsageError("a DynamicMessage cannot be pointed elsewhere; use copy_from");
    node_ = other.node_;
    type_ = other.type_;
    return *this;
  }
  ~MessageView() = default;

  [[nodiscard]] MessageType type() const;

  /// For a field without presence, whether it differs from its default or has elements.
  [[nodiscard]] bool has(FieldKey field) const { return resolve(field).is_set(node_); }

  /// An absent field reads as its default: for a message, list or map, an empty one.
  [[nodiscard]] Value get(FieldKey field) const { return value_of(resolve(field)); }
  /// The same as `get(field).as<T>()`.
  template <class T>
  [[nodiscard]] T get(FieldKey field) const {
    const detail::FieldSlot& slot = resolve(field);
    if constexpr (detail::Scalar<T>) {
      if (slot.direct_kind == detail::kind_of<T>) [[likely]]
        return slot.stored<T>(node_);
      if (slot.slot_kind == detail::kind_of<T>) return slot.scalar<T>(node_);
    }
    return value_of(slot).template as<T>();
  }

  /// The member of a oneof that is set.
  [[nodiscard]] std::optional<Field> which(Oneof oneof) const;
  [[nodiscard]] std::optional<Field> which(std::string_view oneof) const;

  [[nodiscard]] PresentFields present_fields() const noexcept { return {node_, type_}; }
  [[nodiscard]] UnknownFields unknown_fields() const noexcept;

  /// Whether every required field is set, at every depth.
  [[nodiscard]] bool is_initialized() const;
  /// The size of `to_binary`'s output. It costs about as much as writing it. Protobuf only.
  [[nodiscard]] std::size_t byte_size() const;

 private:
  friend struct detail::Access;
  friend class DynamicMessage;
  friend class MessageRef;
  friend class Value;

  static MessageView from(const Value& value);

  [[nodiscard]] const detail::FieldSlot& resolve(FieldKey key) const {
    if (key.is_name_) return find_slot(key.name_);
    if (key.slot_->owner != type_) [[unlikely]]
      reject_foreign(*key.slot_);
    return *key.slot_;
  }
  [[nodiscard]] const detail::FieldSlot& find_slot(std::string_view name) const;
  [[noreturn]] void reject_foreign(const detail::FieldSlot& slot) const;
  [[nodiscard]] Value value_of(const detail::FieldSlot& slot) const;

  const detail::Node* node_;
  const detail::MessageDef* type_;
  bool is_owner_ = false;
};

/// Misuse throws `UsageError` and changes nothing.
class ANYMSG_API MessageRef : public MessageView {
 public:
  MessageRef(detail::Node* node, const detail::MessageDef* type,
             detail::WriteContext context) noexcept
      : MessageView(node, type), context_(context) {}
  MessageRef(DynamicMessage& message) noexcept;
  /// Neither a constant message nor a temporary one can be written through a ref.
  MessageRef(const DynamicMessage&) = delete;
  MessageRef& operator=(const DynamicMessage&) = delete;
  MessageRef& operator=(DynamicMessage& message) & { return *this = MessageRef(message); }

  MessageRef(const MessageRef&) = default;
  /// Points this ref elsewhere. To assign contents, use `copy_from`.
  MessageRef& operator=(const MessageRef&) & = default;
  ~MessageRef() = default;

  /// Copies `value`, which may be part of this message, converting it as `Value::as` does. An enum
  /// takes a number or a name. A list or map is replaced by the one given. Text must be UTF-8
  /// where the schema says so, and a closed enum's number must be declared.
  void set(FieldKey field, const Value& value);

  void clear(FieldKey field);
  /// Clears every field, unknown ones too.
  void clear();

  /// Sets the field to an empty message if it is absent.
  MessageRef mutable_message(FieldKey field);
  ListRef mutable_list(FieldKey field);
  MapRef mutable_map(FieldKey field);

  /// Set scalars overwrite, lists append, messages merge, map entries replace, oneofs switch and
  /// unknown fields append. `source` has this type, and may overlap this message.
  void merge_from(const MessageView& source);
  /// Replaces the contents with those of `source`, under the same terms.
  void copy_from(const MessageView& source);

  void merge_unknown_fields(UnknownFields fields);
  /// At every depth.
  void discard_unknown_fields();

 private:
  friend struct detail::Access;
  friend class DynamicMessage;

  detail::WriteContext context_;
};

/// Presence counts, floats compare by bits, and maps in any order. Unknown fields compare as one
/// ordered list per number and wire type. Messages of different types are unequal.
[[nodiscard]] ANYMSG_API bool operator==(const MessageView& a, const MessageView& b);

/// Agrees with `==`. Its values differ between processes, so do not store them.
[[nodiscard]] ANYMSG_API std::size_t hash(const MessageView& message);

}  // namespace anymsg

template <>
struct std::hash<anymsg::MessageView> {
  std::size_t operator()(const anymsg::MessageView& message) const { return anymsg::hash(message); }
};

template <>
struct std::hash<anymsg::MessageRef> : std::hash<anymsg::MessageView> {};
