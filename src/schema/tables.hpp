// The compiled form of a schema: what the public handles point to, and all that the engine reads.
//
// A message is a node of `MessageDef::node_size` bytes:
//
//   presence bits | scalars, and the case of each oneof | strings, pointers and oneof slots
//   <-------------- plain_size: compared as bytes ----->
//
// Every field has a bit, in number order, set exactly when the field is. All that is absent is
// zero, padding included. So an operation costs what is present rather than what is declared.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include <anymsg/error.hpp>
#include <anymsg/field.hpp>

#include "base/strings.hpp"
#include "schema/name_index.hpp"
#include "schema/wire_op.hpp"

namespace anymsg::detail {

/// What must be done with a slot to copy, compare or release it.
enum class Shape : std::uint8_t {
  Scalar,
  OneofScalar,  ///< Outside the plain bytes, since it may share its slot with a pointer.
  String,
  Message,
  ScalarList,
  StringList,
  MessageList,
  Map,
  UnknownFields,
};

/// Types with a JSON form of their own. A type counts only if it has the standard fields.
enum class WellKnown : std::uint8_t {
  None,
  Any,
  Duration,
  FieldMask,
  ListValue,
  Struct,
  Timestamp,
  Value,
  Wrapper,
};

using PresenceWord = std::uint32_t;
inline constexpr std::size_t presence_word_bits = 32;
/// Fields go from the top bit down. The encoder visits them last to first, and taking bits from the
/// bottom is the quick direction.
inline constexpr PresenceWord first_presence_bit = PresenceWord{1} << (presence_word_bits - 1);

/// Holds 1 more than the index of the member that is set, or 0.
using OneofCase = std::uint32_t;

struct EnumDef {
  std::string_view full_name;
  std::vector<EnumValue> values;
  bool is_closed = false;
  bool is_null_value = false;

  NameIndex<EnumValue> by_name;
  std::vector<const EnumValue*> by_number;  ///< Sorted, without aliases.
  std::uint64_t small_numbers = 0;          ///< A bit for each declared number below 64.

  [[nodiscard]] const EnumValue* find(std::int64_t number) const noexcept;
  [[nodiscard]] bool declares(std::int64_t number) const noexcept {
    if (static_cast<std::uint64_t>(number) < 64) return ((small_numbers >> number) & 1) != 0;
    return find(number) != nullptr;
  }
  [[nodiscard]] bool accepts(std::int64_t number) const noexcept {
    return !is_closed || declares(number);
  }
  /// The sentence for a name that `by_name` lacks.
  [[nodiscard]] std::string no_such_name(std::string_view name) const;
};

struct OneofDef {
  std::string_view name;
  const MessageDef* owner = nullptr;
  std::vector<Field> fields;
  std::uint32_t case_offset = 0;
};

/// A JSON key with its quotes and colon, ready to be copied in one move.
struct JsonKey {
  std::array<char, 31> text{};
  std::uint8_t size = 0;  ///< 0 if the key is too long, or needs escapes.
};

/// The members that hot loops read come first, within one cache line. Those about a value describe
/// the elements of a list; for a map, `element()` describes its values.
struct alignas(64) FieldDef : FieldSlot {
  Shape shape = Shape::Scalar;
  WireOp write_op = 0;

  const MessageDef* message = nullptr;  ///< For a map, its entry type.
  std::uint64_t tag_bytes = 0;          ///< The encoded tag, in the top `tag_size` bytes.
  std::uint32_t case_offset = 0;
  std::uint32_t index = 0;
  std::uint8_t tag_size = 0;
  std::uint8_t width = 0;  ///< Of one stored value.
  WriteClass write_class = WriteClass::Other;
  Kind kind = Kind::Bytes;
  Kind storage = Kind::Bytes;  ///< `kind`, but an integer for an enum and `String` for bytes.
  Encoding encoding = Encoding::Unknown;
  bool is_repeated = false;
  bool has_presence = false;

  JsonKey json_key;
  std::uint32_t number = 0;
  bool is_packed = false;
  bool is_required = false;
  bool is_extension = false;
  const EnumDef* enumeration = nullptr;
  OneofDef* oneof = nullptr;

  std::string_view full_name;
  std::string_view json_name;
  std::string_view type_name;
  std::string_view default_text;

  [[nodiscard]] std::string_view name() const noexcept { return last_part(full_name); }
  [[nodiscard]] bool is_map() const noexcept { return slot_kind == Kind::Map; }
  [[nodiscard]] bool is_list() const noexcept { return slot_kind == Kind::List; }
  [[nodiscard]] const FieldDef& map_key() const noexcept;
  [[nodiscard]] const FieldDef& map_value() const noexcept;
  [[nodiscard]] const FieldDef& element() const noexcept { return is_map() ? map_value() : *this; }
  /// How a path names it: `name`, or `(full.name)` for an extension.
  [[nodiscard]] std::string path_step() const;
};

// A size that is a power of two would put all the hot lines in a few sets of the cache.
static_assert(sizeof(FieldDef) == 192);

/// The fields of one presence word that an operation has to visit.
struct FieldMasks {
  PresenceWord declared = 0;  ///< All but the unknown fields.
  PresenceWord plain = 0;
  PresenceWord deep = 0;      ///< Outside the plain bytes.
  PresenceWord children = 0;  ///< Holding messages.
  PresenceWord required = 0;
};

/// What the binary decoder does with one field number, by wire type.
struct Dispatch {
  std::array<WireOp, 8> ops{};
  const FieldDef* field = nullptr;
};

struct MessageDef {
  std::uint32_t node_size = 0;
  std::uint32_t plain_size = 0;
  std::uint32_t word_count = 0;   ///< Of presence words.
  std::uint32_t dense_count = 0;  ///< Numbers below it index `dispatch`; the rest follow, sorted.
  /// By number. One more at the end stands for the unknown fields, so they need no special case.
  std::vector<FieldDef> fields;
  std::vector<FieldMasks> masks;
  std::vector<Dispatch> dispatch;
  bool has_required = false;
  bool reaches_required = false;
  WellKnown well_known = WellKnown::None;
  bool is_map_entry = false;
  bool is_message_set = false;
  bool is_built_in = false;

  const PoolDef* pool = nullptr;
  const Node* empty_node = nullptr;
  std::string_view full_name;
  std::string_view file_name;
  std::vector<OneofDef> oneofs;
  std::vector<std::string_view> reserved_names;
  std::vector<Field> field_handles;
  std::vector<Oneof> oneof_handles;
  NameIndex<FieldDef> by_name;  ///< Extensions go by their full name.
  NameIndex<FieldDef> by_json_name;

  [[nodiscard]] std::span<const FieldDef> declared() const noexcept {
    return {fields.data(), fields.size() - 1};
  }
  [[nodiscard]] const FieldDef& unknown_slot() const noexcept { return fields.back(); }
  [[nodiscard]] const FieldDef* find(std::uint32_t number) const noexcept;
  /// A miss is misuse.
  [[nodiscard]] const FieldDef& field_named(std::string_view name) const;
  [[nodiscard]] const OneofDef& oneof_named(std::string_view name) const;
  /// The sentence for a name that the type lacks.
  [[nodiscard]] std::string no_such_field(std::string_view name) const;
};

inline const FieldDef& FieldDef::map_key() const noexcept { return message->fields[0]; }
inline const FieldDef& FieldDef::map_value() const noexcept { return message->fields[1]; }

/// A type that `build_partial()` left out.
struct UnavailableType {
  std::string full_name;
  Error cause;
};

struct PoolDef : std::enable_shared_from_this<PoolDef> {
  std::deque<MessageDef> messages;
  std::deque<EnumDef> enums;
  std::vector<UnavailableType> unavailable;

  NameIndex<MessageDef> messages_by_name;
  NameIndex<EnumDef> enums_by_name;
  NameIndex<FieldDef> extensions_by_name;
  std::vector<std::uint64_t> zeros;  ///< The empty node of every type.

  /// A copy that lives as long as the pool.
  std::string_view keep(std::string_view text);

 private:
  std::pmr::monotonic_buffer_resource names_;
};

constexpr std::uint8_t width_of(Kind storage) noexcept {
  switch (storage) {
    case Kind::Bool:
    case Kind::Int8:
    case Kind::UInt8: return 1;
    case Kind::Int16:
    case Kind::UInt16: return 2;
    case Kind::Int32:
    case Kind::UInt32:
    case Kind::Float: return 4;
    case Kind::String: return 16;
    default: return 8;
  }
}

constexpr bool is_signed(Kind kind) noexcept {
  return kind == Kind::Int8 || kind == Kind::Int16 || kind == Kind::Int32 || kind == Kind::Int64;
}

constexpr bool is_integer(Kind kind) noexcept { return kind >= Kind::Int8 && kind <= Kind::UInt64; }

constexpr bool is_scalar(Kind kind) noexcept { return kind <= Kind::Double; }

}  // namespace anymsg::detail
