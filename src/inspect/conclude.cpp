// Chooses a type for each field, from the readings that its values allow.
#include <charconv>

#include "base/hex.hpp"
#include "base/utf8.hpp"
#include "inspect/guessed_types.hpp"

namespace anymsg::detail {
namespace {

constexpr std::array all_wire_types{WireType::LengthDelimited, WireType::Varint, WireType::Fixed64,
                                    WireType::Fixed32, WireType::Group};

/// protoc keeps these numbers for itself.
bool is_forbidden(std::uint32_t number) { return number >= 19'000 && number <= 19'999; }

std::size_t wire_type_count(const FieldEvidence& field) {
  return static_cast<std::size_t>(std::ranges::count_if(
      all_wire_types, [&](WireType wire_type) { return field.count(wire_type) > 0; }));
}

WireType usual_wire_type(const FieldEvidence& field) {
  if (wire_type_count(field) == 0) return field.assumed.value_or(WireType::LengthDelimited);
  const WireType usual = *std::ranges::max_element(
      all_wire_types, {}, [&](WireType wire_type) { return field.count(wire_type); });
  // A list of numbers would take the length-delimited values for packed runs, and fail on them.
  const bool is_list_of_numbers = field.is_repeated && usual != WireType::Group;
  return is_list_of_numbers && field.count(WireType::LengthDelimited) > 0
             ? WireType::LengthDelimited
             : usual;
}

/// The type of a list that was written packed in some samples, and not in others.
std::optional<FieldType> partly_packed_type(const FieldEvidence& field) {
  if (wire_type_count(field) != 2 || field.count(WireType::LengthDelimited) == 0) {
    return std::nullopt;
  }
  if (field.count(WireType::Varint) > 0 && field.allows.varints) return FieldType::Int64;
  if (!field.are_real) return std::nullopt;
  if (field.count(WireType::Fixed32) > 0 && field.allows.floats) return FieldType::Float;
  if (field.count(WireType::Fixed64) > 0 && field.allows.doubles) return FieldType::Double;
  return std::nullopt;
}

std::optional<FieldType> packed_type(const FieldEvidence& field) {
  const Readings& allows = field.allows;
  const std::uint64_t count = field.count(WireType::LengthDelimited);
  if (!field.has_nonzero) return std::nullopt;
  // Half of all random bytes continue a varint, and most bytes of raw integers are zero.
  constexpr std::uint64_t many = 32;
  const bool are_raw_integers =
      field.total_size % 4 == 0 && 2 * field.zero_bytes > field.total_size;
  if (allows.varints && !are_raw_integers && !allows.floats &&
      (4 * field.continued_bytes <= field.total_size || count >= many)) {
    return FieldType::Int64;
  }
  constexpr std::uint64_t enough_bytes = 16;
  if (field.total_size < enough_bytes) return std::nullopt;
  if (allows.floats && (field.has_odd_float || !allows.doubles)) return FieldType::Float;
  return allows.doubles ? std::optional(FieldType::Double) : std::nullopt;
}

/// The bytes of one or two floats are sometimes UTF-8 by chance.
bool is_likely_text(const FieldEvidence& field) {
  const std::uint64_t filled = field.count(WireType::LengthDelimited) - field.empty_count;
  const bool may_be_floats =
      field.sample.size() % 4 == 0 && field.total_size == filled * field.sample.size() &&
      field.sample.size() <= 8 && std::ranges::any_of(field.sample, has_high_bit);
  return field.allows.text && (field.allows.one_line || !may_be_floats || field.wish == Wish::Text);
}

template <class Real>
std::string real_text(Real value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string sample_text(const FieldEvidence& field, const GuessedField& guess) {
  constexpr std::size_t longest = 32;
  const std::uint64_t bits = field.sample_integer;
  if (guess.is_packed || guess.type == FieldType::Bytes) {
    std::string text = "hex ";
    append_hex(text, field.sample.substr(0, longest / 2));
    return field.sample.empty() ? "" : text + (field.sample.size() > longest / 2 ? "..." : "");
  }
  switch (guess.type) {
    case FieldType::String:
      return quote(utf8_prefix(field.sample, longest)) +
             (field.sample.size() > longest ? "..." : "");
    case FieldType::Float: return real_text(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    case FieldType::Double: return real_text(std::bit_cast<double>(bits));
    case FieldType::Int64: return concat(static_cast<std::int64_t>(bits));
    default: return guess.inside != nullptr ? "" : concat(bits);
  }
}

class Concluder {
 public:
  explicit Concluder(const InferOptions& options) : options_(options) {}

  void add_known(const MessageDef& known, const MessageEvidence& evidence) {
    has_groups_ = known.file->declarations->syntax() == Syntax::Proto2;
    GuessedType& type =
        types.all.emplace_back(GuessedType{.known = &known, .count = evidence.count});
    for (const auto& [number, field] : evidence.fields) {
      const auto leave = [&, number = number](std::string_view what, std::string_view cause) {
        types.warnings.push_back(concat(what, "field ", number, " of ", known.full_name,
                                        " stays unknown, since ", cause));
      };
      if (known.find(number) != nullptr) {
        leave("data in ", "it has another wire type than the schema says");
      } else if (known.file->is_built_in || known.is_map_entry || known.is_message_set) {
        leave("", "that type can have no more fields");
      } else if (!can_declare(number, field)) {
        leave("", is_forbidden(number) ? "protoc forbids that number"
                                       : "the file cannot declare such a group");
      } else {
        type.fields.emplace(number, field_of(field));
        if (wire_type_count(field) > 1 && !partly_packed_type(field)) {
          leave("some data in ", "its wire type varies; the samples may be of several types");
        }
      }
    }
    if (!type.fields.empty()) types.known.push_back(&type);
  }

  GuessedTypes types;

 private:
  [[nodiscard]] bool can_declare(std::uint32_t number, const FieldEvidence& field,
                                 std::size_t group_depth = 0) const {
    constexpr std::size_t deepest_group = 8;
    if (is_forbidden(number)) return false;
    if (usual_wire_type(field) != WireType::Group) return true;
    return has_groups_ && !field.has_unread_group && group_depth < deepest_group &&
           is_consistent(*field.inside, group_depth + 1);
  }

  /// Whether one type can describe all of these messages.
  [[nodiscard]] bool is_consistent(const MessageEvidence& message, std::size_t group_depth) const {
    return std::ranges::all_of(message.fields, [&](const auto& entry) {
      const auto& [number, field] = entry;
      return can_declare(number, field, group_depth) &&
             (wire_type_count(field) <= 1 || (options_.any_order && partly_packed_type(field)));
    });
  }

  [[nodiscard]] bool is_likely_message(const FieldEvidence& field) const {
    if (!field.allows.message || field.inside == nullptr || !is_consistent(*field.inside, 0)) {
      return false;
    }
    if (field.wish != Wish::None) return field.wish == Wish::Message;
    // An empty value that stands alone marks a choice, as an empty message in a oneof does.
    if (field.total_size == 0) return field.is_alone && !options_.by_number;
    // Short text often happens to parse, but few messages are all printable.
    if (field.allows.text && field.allows.one_line) return false;
    // Other bytes parse by chance too, and then mostly with high numbers that never come again.
    constexpr std::uint32_t highest_usual = 1000;
    return std::ranges::any_of(field.inside->fields, [](const auto& entry) {
      return entry.first <= highest_usual ||
             entry.second.count(usual_wire_type(entry.second)) > 2 || !entry.second.sample.empty();
    });
  }

  GuessedType* type_of(const MessageEvidence& message) {
    GuessedType& type = types.all.emplace_back(GuessedType{.count = message.count});
    for (const auto& [number, field] : message.fields) type.fields.emplace(number, field_of(field));
    return &type;
  }

  void choose_contents(const FieldEvidence& field, GuessedField& guess) {
    const bool is_message = is_likely_message(field);
    if (is_message &&
        (options_.any_order || field.inside->is_canonical || field.wish == Wish::Message)) {
      guess.type = FieldType::Message;
      guess.inside = type_of(*field.inside);
      guess.is_timestamp = field.allows.timestamp && !options_.by_number;
      guess.may_be_map = field.allows.map_entry && has_distinct_keys(field.key_hashes);
      guess.has_several_entries = field.has_several_entries && !options_.by_number;
    } else if (field.wish == Wish::Bytes) {
      guess.type = FieldType::Bytes;
    } else if (field.total_size == 0 && field.wish == Wish::None) {
      guess.is_always_empty = true;
    } else if (is_likely_text(field)) {
      guess.type = FieldType::String;
    } else if (is_message) {
      guess.is_reordered_message = true;
    } else if (const std::optional<FieldType> packed = packed_type(field)) {
      guess.type = *packed;
      guess.is_packed = guess.is_repeated = true;
    }
  }

  GuessedField field_of(const FieldEvidence& field) {
    GuessedField guess{.is_repeated = field.is_repeated};
    for (const std::uint64_t count : field.counts) guess.count += count;
    const bool is_real = field.are_real && field.has_nonzero;
    if (const std::optional<FieldType> packed = partly_packed_type(field)) {
      guess.type = *packed;
      guess.is_packed = guess.is_repeated = true;
    } else {
      guess.has_other_wire_type = wire_type_count(field) > 1;
      switch (usual_wire_type(field)) {
        case WireType::Varint: guess.type = FieldType::Int64; break;
        case WireType::Fixed32: guess.type = is_real ? FieldType::Float : FieldType::Fixed32; break;
        case WireType::Fixed64:
          guess.type = is_real ? FieldType::Double : FieldType::Fixed64;
          break;
        case WireType::LengthDelimited: choose_contents(field, guess); break;
        case WireType::Group: guess.type = FieldType::Group; guess.inside = type_of(*field.inside);
      }
    }
    if (options_.shows_values && guess.count > 0) guess.sample = sample_text(field, guess);
    return guess;
  }

  const InferOptions& options_;
  bool has_groups_ = true;
};

}  // namespace

GuessedTypes conclude(const Evidence& evidence, const InferOptions& options) {
  Concluder concluder(options);
  for (const auto& [known, message] : evidence.by_type()) concluder.add_known(*known, *message);
  return std::move(concluder.types);
}

}  // namespace anymsg::detail
