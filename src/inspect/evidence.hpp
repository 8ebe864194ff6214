// What samples show about fields that no schema describes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/raw_field.hpp"
#include "schema/tables.hpp"

namespace anymsg::detail {

struct MessageEvidence;

/// The readings that every value of a length-delimited field has allowed so far.
struct Readings {
  bool text = true;
  bool one_line = true;
  bool message = true;
  bool timestamp = true;
  bool map_entry = true;
  bool varints = true;
  bool floats = true;
  bool doubles = true;
};

/// What a path or an edit needs a length-delimited field to be.
enum class Wish : std::uint8_t { None, Message, Text, Bytes };

struct FieldEvidence {
  std::array<std::uint64_t, 6> counts{};  ///< By wire type.
  std::optional<WireType> assumed{};      ///< For a field that only an edit names.
  Wish wish = Wish::None;
  bool is_repeated = false;
  bool has_unread_group = false;  ///< One was too deep, or had too many fields, to be read whole.
  bool are_real = true;           ///< Every fixed-width value is likely as a floating-point number.
  bool has_nonzero = false;
  bool is_alone = true;  ///< It has been all that its message held, and that was not the root.
  std::uint64_t latest_holder = 0;  ///< The number of the message in which it last occurred.
  std::uint64_t sample_integer = 0;

  Readings allows{};
  std::uint64_t empty_count = 0;
  std::uint64_t total_size = 0;
  std::uint64_t continued_bytes = 0;  ///< These two are counted while varints are allowed.
  std::uint64_t zero_bytes = 0;
  bool has_odd_float = false;  ///< Some float at an even index is not zero, as in no short double.
  bool has_several_entries = false;
  std::vector<std::size_t> key_hashes{};      ///< Of the entries in the latest holder.
  std::string sample{};                       ///< The start of the first value that is not empty.
  std::unique_ptr<MessageEvidence> inside{};  ///< While it may be a message or a group.

  [[nodiscard]] std::uint64_t count(WireType wire_type) const {
    return counts[static_cast<std::size_t>(wire_type)];
  }
};

struct MessageEvidence {
  std::uint64_t count = 0;
  /// Writing any of the messages anew would give the same bytes.
  bool is_canonical = true;
  std::map<std::uint32_t, FieldEvidence> fields{};
};

class Evidence {
 public:
  static constexpr std::size_t most_fields = 50'000;

  /// `root` must outlive this.
  explicit Evidence(const MessageDef& root) : root_(root) {}

  /// Fails if the bytes are not whole fields, or if they are past the limit of fields.
  void add(std::string_view sample);
  /// As `SchemaInferrer::expect`.
  void expect(std::string_view path, std::optional<std::string_view> value);

  /// The unknown fields of each known type that has some, in the order in which they were met.
  [[nodiscard]] const auto& by_type() const { return by_type_; }

 private:
  MessageEvidence& of(const MessageDef& type);
  void add_known(std::string_view bytes, const MessageDef& type, std::size_t depth);
  /// Returns false if the bytes are no message. `known` fields are passed over.
  bool add_message(std::string_view bytes, MessageEvidence& message, const MessageDef* known,
                   std::size_t depth);
  bool add_value(const RawField& value, FieldEvidence& field, MessageEvidence& holder,
                 std::size_t depth);
  void add_contents(std::string_view contents, FieldEvidence& field, std::size_t depth);
  void give_up_message(FieldEvidence& field);

  const MessageDef& root_;
  std::vector<std::pair<const MessageDef*, std::unique_ptr<MessageEvidence>>> by_type_;
  std::unordered_map<const MessageDef*, MessageEvidence*> index_;
  std::size_t field_count_ = 0;
};

/// Whether the keys of the field's latest entries all differ.
bool has_distinct_keys(std::vector<std::size_t> key_hashes);

}  // namespace anymsg::detail
