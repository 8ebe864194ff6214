#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include <anymsg/binary.hpp>

#include "message/node.hpp"
#include "wire/decode_table.hpp"
#include "wire/input.hpp"

namespace anymsg::detail {

struct MaskEntry;

enum class Strings : std::uint8_t { Copy, Borrow };

/// Merges protobuf bytes into a node. It tracks no path: `place_error` works that out afterwards.
/// Whenever it fails, the node is valid and holds what came before.
///
/// This class reads any field, one step at a time, and finds every fault. The handlers of
/// handlers.cpp are shortcuts past it: each reads the usual form of one kind of field, and on
/// anything else changes nothing and leaves the field to this class.
class Decoder {
 public:
  Decoder(std::string_view bytes, Arena& arena, std::size_t max_depth, Strings strings,
          const BinaryParseOptions& options);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// Only a lack of memory is thrown.
  [[nodiscard]] bool merge_into(Node& node, const DecodeTable& table) {
    if (!input_.is_end(input_.begin())) {
      return read_message({input_.begin(), input_.end()}, node, table);
    }
    note_required(node, table);
    return true;
  }
  /// Why `merge_into` returned false.
  [[nodiscard]] Error take_fault() { return std::move(input_.fault).value_or(Error{}); }

  /// False if every message read had its own required fields by its end.
  [[nodiscard]] bool may_lack_required() const noexcept { return may_lack_required_; }

 private:
  friend struct Handlers;

  /// Where the next value starts, and where its message ends.
  struct Range {
    const char* cursor;
    const char* end;
  };

  /// The message being read. A group is taken to end where the message around it does.
  struct Position {
    const char* cursor;
    const char* last;
    Node* node;
    const DecodeTable* table;
  };

  /// How the message at one depth ends, and where to go on after it.
  struct Frame {
    // Values of `end_tag` for messages that have none. Neither has the wire type of an end tag.
    static constexpr std::uint32_t by_length = 0;
    static constexpr std::uint32_t outermost = 1;

    const char* last;
    Node* node;
    const DecodeTable* table;
    std::uint32_t levels;  ///< 2 for the value of a map entry, and otherwise 1.
    std::uint32_t end_tag;
  };

  /// An entry of a map with a short string for its key, and then only a length-delimited value.
  struct UsualEntry {
    std::string_view key;
    Range value;
  };

  // Each function that returns a cursor gives the one to go on from, or null after a fault. Each
  // that returns a bool gives false after a fault.

  // decoder.cpp: fields and messages.

  /// Reads all of the range as a message. Unless that is the root, the caller has descended.
  [[nodiscard]] bool read_message(Range in, Node& node, const DecodeTable& table);
  /// Reads the next field, or goes into or out of a message.
  const char* step();
  const char* read_field(Range in, Node& node, const FieldDef& field, WireType wire_type);
  const char* read_masked(Range in, const char* tag_start, const FieldDef* field,
                          std::uint32_t tag);
  const char* enter(Range in, Node& node, const FieldDef& field);
  const char* enter_masked(Range in, Node& node, const FieldDef& field, const DecodeTable& table);
  /// Makes `child` the message being read. The caller has descended by `levels`.
  const char* open(Range in, Node& child, const DecodeTable& table, std::uint32_t end_tag,
                   std::uint32_t levels = 1) noexcept;
  void leave() noexcept;
  void note_required(const Node& node, const DecodeTable& table) noexcept;
  /// Narrows the range to the length-delimited message at its start.
  [[nodiscard]] bool take_body(Range& in, Node& node, const DecodeTable& table);
  const char* read_message_set_item(Range in, Node& node, const MessageDef& type);

  [[nodiscard]] std::size_t depth_left() const noexcept {
    return static_cast<std::size_t>(deepest_ - top_);
  }
  [[nodiscard]] bool descend(const char* cursor);
  void ascend() noexcept { --top_; }

  // decode_values.cpp

  const char* read_scalar(Range in, Node& node, const FieldDef& field);
  const char* read_text(Range in, Node& node, const FieldDef& field);
  [[nodiscard]] bool check_text(const FieldDef& field, std::string_view text);
  [[nodiscard]] Cell cell_of(std::string_view text);
  const char* read_packed(Range in, Node& node, const FieldDef& field);
  template <Encoding E>
  [[nodiscard]] bool read_varint_run(std::string_view run, Node& node, const FieldDef& field);
  [[nodiscard]] bool read_closed_enum_run(std::string_view run, Node& node, const FieldDef& field);

  // decode_maps.cpp

  [[nodiscard]] static bool take_usual_entry(Range in, UsualEntry& entry) noexcept;
  const char* read_map_entry(Range in, Node& node, const FieldDef& field);
  const char* read_any_map_entry(Range in, Node& node, const FieldDef& field);
  const char* read_masked_entry(Range in, Node& node, const FieldDef& field,
                                const MaskEntry& choice);
  /// Makes room for an entry, and for those that follow it at the start of `rest`. It may leave the
  /// map empty, so the caller must add one.
  void make_room_in_map(Node& node, const FieldDef& field, const DecodeTable& table, Range rest);
  void add_entry(Node& node, const FieldDef& field, const MapBlock::Entry& entry, Range rest);

  // decode_unknown.cpp

  [[nodiscard]] bool check_tag(std::uint32_t tag, const char* tag_start);
  /// Passes over the value that follows `tag`, and checks only that it is whole.
  const char* skip(Range in, std::uint32_t tag, const char* tag_start);
  const char* skip_group(Range in, std::uint32_t number);
  [[gnu::cold]] const char* refuse_unclosed(const char* end, std::uint32_t group);
  const char* read_unknown(Range in, Node& node, const MessageDef& type, std::uint32_t tag);
  void keep_unknown_varint(Node& node, const FieldDef& field, std::uint64_t value);

  Arena& arena_;
  Frame* top_;  // The frames are indexed by depth, and this is the one of `at_`.
  Frame* deepest_;
  Position at_{};
  bool checks_utf8_;
  Strings strings_;
  bool keeps_unknown_;
  bool may_lack_required_ = false;
  std::size_t max_depth_;
  WireInput input_;
  std::unique_ptr<Frame[]> many_frames_;  // For a depth limit above the default.
  std::array<Frame, Limits{}.max_depth + 1> frames_;
};

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): a frame is written before it is read
inline Decoder::Decoder(std::string_view bytes, Arena& arena, std::size_t max_depth,
                        Strings strings, const BinaryParseOptions& options)
    : arena_(arena),
      checks_utf8_(!options.keep_invalid_utf8),
      strings_(strings),
      keeps_unknown_(!options.discard_unknown),
      max_depth_(max_depth),
      input_(bytes) {
  top_ = frames_.data();
  if (max_depth >= frames_.size()) [[unlikely]] {
    many_frames_ = std::make_unique_for_overwrite<Frame[]>(max_depth + 1);
    top_ = many_frames_.get();
  }
  deepest_ = top_ + max_depth;
}

ANYMSG_INLINE bool Decoder::take_usual_entry(Range in, UsualEntry& entry) noexcept {
  constexpr char key_tag = make_tag(1, WireType::LengthDelimited);
  constexpr char value_tag = make_tag(2, WireType::LengthDelimited);
  const auto [key, size] = read_varint(in.cursor, in.end);
  if (key == nullptr || size > static_cast<std::size_t>(in.end - key) || size < 4) return false;
  const std::size_t key_size = static_cast<std::uint8_t>(key[1]);
  if (key[0] != key_tag || key_size >= 0x80 || key_size > size - 4 ||
      key[2 + key_size] != value_tag) {
    return false;
  }
  const auto [value, value_size] = read_varint(key + 3 + key_size, key + size);
  entry = {{key + 2, key_size}, {value, key + size}};
  return value != nullptr && value_size == static_cast<std::size_t>(key + size - value);
}

}  // namespace anymsg::detail
