// Overwrites the values of a FlatBuffer where they lie. The walk writes whatever fits and leaves
// the rest, and a parse of the result then shows whether that was all.
#include <anymsg/any.hpp>

#include "flatbuffers/codec.hpp"
#include "message/unseen.hpp"

namespace anymsg::detail {
namespace {

/// Reads positions from a buffer that has been parsed, and writes values to a copy of it.
class FlatPatcher {
 public:
  /// Unless `may_follow` is set, strings and vectors stay as they are.
  FlatPatcher(std::string_view original, bool may_follow)
      : patched(original), original_(original), may_follow_(may_follow) {}

  void patch_table(std::size_t offset_at, const Node& node, const MessageDef& type) {
    const std::size_t table = follow(offset_at);
    const std::size_t vtable = table - static_cast<std::size_t>(read<std::int32_t>(table));
    const auto position_of = [&](std::size_t id) -> std::size_t {
      if (vtable_position(id) >= read<std::uint16_t>(vtable)) return 0;
      const std::size_t offset = read<std::uint16_t>(vtable + vtable_position(id));
      return offset != 0 ? table + offset : 0;
    };
    for (const FieldDef& field : type.declared()) {
      const std::size_t position = position_of(field.number);
      const std::size_t types_at = holds_unions(field) ? position_of(field.number - 1) : 0;
      // A new key could put a sorted vector out of order.
      if (position == 0 || field.flat().is_key || (holds_unions(field) && types_at == 0)) continue;
      if (field.is_repeated) {
        patch_vector(follow(position), types_at, node, field);
      } else if (node.has(field) || is_scalar(field.storage)) {
        patch_value(position, types_at, slot_of(value_or_default(node, field)), field);
      }
    }
  }

  std::string patched;

 private:
  template <class Number>
  [[nodiscard]] Number read(std::size_t position) const {
    return load<Number>(&original_[position]);
  }
  [[nodiscard]] std::size_t follow(std::size_t position) const {
    return position + read<std::uint32_t>(position);
  }

  /// What is unchanged is not written, so that it cannot undo a change to a place that it shares.
  void put(std::size_t position, std::string_view bytes) {
    if (original_.substr(position, bytes.size()) != bytes) {
      patched.replace(position, bytes.size(), bytes);
    }
  }

  /// Replaces the contents of a string or of a vector of scalars, and zeroes what they no longer
  /// use.
  void put_counted(std::size_t start, std::string_view contents, std::size_t width) {
    const std::size_t room = read<std::uint32_t>(start) * width;
    if (!may_follow_ || contents.size() > room) return;
    put(start + flat_offset_size, contents);
    if (contents.size() == room) return;
    store(&patched[start], static_cast<std::uint32_t>(contents.size() / width));
    std::fill_n(&patched[start + flat_offset_size + contents.size()], room - contents.size(), '\0');
  }

  /// Any byte but zero is true, so one that stays true is left as it is.
  void put_bools(std::size_t start, std::string bools) {
    const std::string_view old =
        original_.substr(start + flat_offset_size, read<std::uint32_t>(start));
    for (std::size_t index = 0; index < std::min(bools.size(), old.size()); ++index) {
      if (bools[index] != 0 && old[index] != 0) bools[index] = old[index];
    }
    put_counted(start, bools, 1);
  }

  void patch_vector(std::size_t start, std::size_t types_at, const Node& node,
                    const FieldDef& field) {
    if (!node.has(field)) return;
    if (field.storage == Kind::Bool) {
      return put_bools(start, std::string(node.list(field)->bytes(1)));
    }
    if (is_scalar(field.storage)) {
      return put_counted(start, node.list(field)->bytes(field.width), field.width);
    }
    if (node.list_size(field) != read<std::uint32_t>(start)) return;
    for (std::size_t index = 0; index < node.list_size(field); ++index) {
      patch_value(start + flat_offset_size + index * inline_size(field),
                  types_at != 0 ? follow(types_at) + flat_offset_size + index : 0,
                  node.element(field, index), field);
    }
  }

  void patch_struct(std::size_t start, const Node& node, const MessageDef& type) {
    for (const FieldDef& field : type.declared()) {
      if (field.flat().is_key) continue;
      const std::size_t count = field.is_repeated ? std::min<std::size_t>(field.flat().fixed_length,
                                                                          node.list_size(field))
                                                  : 1;
      for (std::size_t index = 0; index < count; ++index) {
        const Cell absent = default_cell(field);
        const char* const single = node.has(field) ? node.slot(field) : slot_of(absent);
        patch_value(start + field.flat().offset + index * inline_size(field), 0,
                    field.is_repeated ? node.element(field, index) : single, field);
      }
    }
  }

  /// `position` holds the value or its offset. For a union, `type_at` holds its member's number.
  void patch_value(std::size_t position, std::size_t type_at, const char* slot,
                   const FieldDef& field) {
    if (is_scalar(field.storage)) {
      // Any byte but zero is true.
      if (field.storage != Kind::Bool || (*slot != 0) != (original_[position] != 0)) {
        put(position, {slot, field.width});
      }
    } else if (field.storage == Kind::String) {
      put_counted(follow(position), text_at(slot), 1);
    } else if (holds_unions(field)) {
      const FieldDef* const member = field.message->find(read<std::uint8_t>(type_at));
      if (member != nullptr && node_at(slot).has(*member)) {
        patch_value(position, 0, node_at(slot).slot(*member), *member);
      }
    } else if (holds_structs(field)) {
      patch_struct(field.is_in_oneof() ? follow(position) : position, node_at(slot),
                   *field.message);
    } else {
      patch_table(position, node_at(slot), *field.message);
    }
  }

  std::string_view original_;
  bool may_follow_;
};

/// Whether the message notes fields or union members that the schema lacks.
bool has_unseen_fields(const Node& node, const MessageDef& type) {
  bool has_some = false;
  for (std::string_view notes = node.unknown_bytes(type);
       const auto note = take_raw_field(notes);) {
    has_some =
        has_some || is_note_of(*note, Unseen::Field) || is_note_of(*note, Unseen::UnionMember);
  }
  for_each_child(node, type, [&](const Node& child, const MessageDef& child_type) {
    has_some = has_some || has_unseen_fields(child, child_type);
  });
  return has_some;
}

}  // namespace

std::optional<std::string> patch_flatbuffer(std::string_view bytes, MessageView edited,
                                            FlatBufferParseOptions options) {
  options.allow_partial = options.skip_trailing_data = true;
  DynamicMessage read(edited.type());
  const MessageDef& type = Access::type(edited);
  std::size_t end = decode_flatbuffer(read, bytes, options, Borrow::Yes);
  if (options.size_prefixed) end = flat_offset_size + load<std::uint32_t>(bytes.data());
  const bool was_whole = unknown_size(read) == 0;

  // A field that the schema lacks may share any string or vector.
  FlatPatcher patcher(bytes.substr(0, end), !has_unseen_fields(Access::node(read), type));
  patcher.patch_table(options.size_prefixed ? flat_offset_size : 0, Access::node(edited), type);

  read.clear();
  if (!merge_flatbuffer_borrowed(read, patcher.patched, options)) return std::nullopt;
  if (was_whole) return read == edited ? std::optional(std::move(patcher.patched)) : std::nullopt;
  DynamicMessage wanted(edited);
  wanted.discard_unknown_fields();
  read.discard_unknown_fields();
  return read == wanted ? std::optional(std::move(patcher.patched)) : std::nullopt;
}

}  // namespace anymsg::detail
