#include "inspect/evidence.hpp"

#include <cmath>

#include "base/failure.hpp"
#include "base/number_text.hpp"
#include "base/utf8.hpp"
#include "base/varint.hpp"

namespace anymsg::detail {
namespace {

/// What lies deeper stays bytes, so that the samples parse within the default limit.
constexpr std::size_t deepest_guess = Limits{}.max_depth - 4;
constexpr std::size_t deepest_groups = 8;

/// Integers read as floats are tiny, and hashes are mostly huge or tiny.
bool is_likely_float(std::uint32_t bits) {
  const float size = std::abs(std::bit_cast<float>(bits));
  return size == 0 || (size > 1e-12F && size < 1e12F);
}

bool is_likely_double(std::uint64_t bits) {
  const double size = std::abs(std::bit_cast<double>(bits));
  return size == 0 || (size > 1e-30 && size < 1e20);
}

template <class Word>
bool all_words(std::string_view bytes, bool (*test)(Word)) {
  if (bytes.size() % sizeof(Word) != 0) return false;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
    if (!test(load<Word>(&bytes[at]))) return false;
  }
  return true;
}

/// Whether the field is written as briefly as it can be.
bool is_minimal(const RawField& field) {
  const std::size_t tag = varint_size(make_tag(field.number, field.wire_type));
  const std::size_t rest = field.encoded.size() - tag;
  switch (field.wire_type) {
    case WireType::Varint:
      return rest == varint_size(field.integer) &&
             (rest < max_varint_size || field.encoded.back() == 1);
    case WireType::Fixed32: return rest == 4;
    case WireType::Fixed64: return rest == 8;
    case WireType::LengthDelimited:
      return rest == varint_size(field.contents.size()) + field.contents.size();
    case WireType::Group: return rest == field.contents.size() + tag;
  }
  return false;
}

/// A time from 2000 to 2100, as a runtime would write it.
bool is_timestamp(std::string_view bytes) {
  constexpr std::uint64_t year_2000 = 946'684'800;
  constexpr std::uint64_t year_2100 = 4'102'444'800;
  const auto take = [&](std::uint32_t number, std::uint64_t least, std::uint64_t end) {
    const std::optional<RawField> field = take_raw_field(bytes, 0);
    return field && field->number == number && field->wire_type == WireType::Varint &&
           field->integer >= least && field->integer < end;
  };
  return take(1, year_2000, year_2100) && (bytes.empty() || take(2, 1, 1'000'000'000)) &&
         bytes.empty();
}

/// The key, if the bytes are a key and a value and no more.
std::optional<std::string_view> key_of_entry(std::string_view bytes) {
  const std::optional<RawField> key = take_raw_field(bytes, 0);
  if (!key || key->number != 1 || key->wire_type != WireType::LengthDelimited) return std::nullopt;
  const std::optional<RawField> value = take_raw_field(bytes, 0);
  return value && value->number == 2 && bytes.empty() ? std::optional(key->contents) : std::nullopt;
}

void test_text(std::string_view contents, Readings& allows) {
  for (const char c : contents) {
    if (static_cast<std::uint8_t>(c) >= ' ' && c != '\x7f') continue;
    allows.one_line = false;
    allows.text = c == '\t' || c == '\n' || c == '\r';
    if (!allows.text) return;
  }
  allows.text = is_utf8(contents);
}

void test_varints(std::string_view contents, FieldEvidence& field) {
  std::size_t length = 0;
  for (const char c : contents) {
    ++length;
    if (has_high_bit(c) && length < max_varint_size) {
      ++field.continued_bytes;
      continue;
    }
    // A negative number always has ten bytes, so they say nothing against it.
    if (length == max_varint_size) field.continued_bytes -= max_varint_size - 1;
    field.zero_bytes += c == 0 ? 1 : 0;
    field.allows.varints = length == 1 || (length == max_varint_size ? c == 1 : c != 0);
    if (!field.allows.varints) return;
    length = 0;
  }
  field.allows.varints = length == 0;
}

void test_packed(std::string_view contents, FieldEvidence& field) {
  Readings& allows = field.allows;
  if (allows.varints) test_varints(contents, field);
  allows.floats = allows.floats && all_words(contents, is_likely_float);
  allows.doubles = allows.doubles && all_words(contents, is_likely_double);
  for (std::size_t at = 0; allows.floats && !field.has_odd_float && at < contents.size(); at += 8) {
    field.has_odd_float = load<std::uint32_t>(&contents[at]) != 0;
  }
  field.has_nonzero = field.has_nonzero || contents.find_first_not_of('\0') != contents.npos;
}

void give_up_packed(Readings& allows) { allows.varints = allows.floats = allows.doubles = false; }

std::size_t count_fields(const MessageEvidence& message) {
  std::size_t count = message.fields.size();
  for (const auto& [number, field] : message.fields) {
    count += field.inside != nullptr ? count_fields(*field.inside) : 0;
  }
  return count;
}

bool is_known(const MessageDef* type, const RawField& value) {
  const FieldDef* const field = type != nullptr ? type->find(value.number) : nullptr;
  return field != nullptr && field->accepts(value.wire_type);
}

/// Takes the first name or number off a path, with any subscript.
std::string_view take_step(std::string_view& path) {
  const std::string_view step = path.substr(0, find_bare(path, '.', Brackets::Skip));
  path.remove_prefix(std::min(step.size() + 1, path.size()));
  return step.substr(0, step.find('['));
}

void expect_value(FieldEvidence& field, std::string_view value) {
  if (value.starts_with('{') || value.starts_with('[')) return;
  const bool is_bytes =
      std::ranges::any_of(std::array{"hex:", "base64:", "file:", "text:"},
                          [&](std::string_view prefix) { return value.starts_with(prefix); });
  field.wish = is_bytes ? Wish::Bytes : Wish::Text;
  if (!Decimal::parse(value)) {
    field.assumed = WireType::LengthDelimited;
  } else {
    field.assumed = value.find_first_of(".eE") == value.npos ? WireType::Varint : WireType::Fixed64;
    // A field that has only been zero may be of either kind, so the value decides.
    field.has_nonzero = field.has_nonzero || field.assumed == WireType::Fixed64;
  }
}

}  // namespace

bool has_distinct_keys(std::vector<std::size_t> key_hashes) {
  std::ranges::sort(key_hashes);
  return std::ranges::adjacent_find(key_hashes) == key_hashes.end();
}

MessageEvidence& Evidence::of(const MessageDef& type) {
  MessageEvidence*& found = index_[&type];
  if (found == nullptr) {
    found = by_type_.emplace_back(&type, std::make_unique<MessageEvidence>()).second.get();
  }
  return *found;
}

void Evidence::add(std::string_view sample) {
  if (const std::size_t size = well_formed_size(sample, Limits{}.max_depth); size < sample.size()) {
    fail_at(size, ErrorCode::Malformed, "the sample is no protobuf message from here on");
  }
  add_known(sample, root_, 0);
}

void Evidence::add_known(std::string_view bytes, const MessageDef& type, std::size_t depth) {
  if (depth > Limits{}.max_depth) return;
  add_message(bytes, of(type), &type, depth);
  if (type.declared().empty()) return;
  while (const std::optional<RawField> value = take_raw_field(bytes)) {
    const FieldDef* const field = type.find(value->number);
    if (field != nullptr && field->kind == Kind::Message && field->accepts(value->wire_type)) {
      add_known(value->contents, *field->message, depth + 1);
    }
  }
}

bool Evidence::add_message(std::string_view bytes, MessageEvidence& message,
                           const MessageDef* known, std::size_t depth) {
  ++message.count;
  auto place = message.fields.begin();
  std::uint32_t previous = 0;
  const std::size_t size = bytes.size();
  while (const std::optional<RawField> value =
             take_raw_field(bytes, known != nullptr ? Limits{}.max_depth : deepest_groups)) {
    if (is_known(known, *value)) continue;
    const std::uint32_t number = value->number;
    if (std::exchange(previous, number) > number || !is_minimal(*value)) {
      message.is_canonical = false;
    }
    // Fields mostly come in order, so the place of one is at or just after that of the last.
    if (place != message.fields.end() && place->first < number) ++place;
    if (place == message.fields.end() || place->first != number) {
      place = message.fields.find(number);
    }
    if (place == message.fields.end()) {
      if (field_count_ >= most_fields && known == nullptr) return false;
      if (field_count_ >= 2 * most_fields) {
        fail(ErrorCode::LimitExceeded, "the samples are past the limit of ", 2 * most_fields,
             " different fields");
      }
      ++field_count_;
      place = message.fields.try_emplace(number).first;
    }
    if (value->encoded.size() < size || depth == 0) place->second.is_alone = false;
    if (!add_value(*value, place->second, message, depth) && known == nullptr) return false;
  }
  return bytes.empty();
}

bool Evidence::add_value(const RawField& value, FieldEvidence& field, MessageEvidence& holder,
                         std::size_t depth) {
  const bool is_again = std::exchange(field.latest_holder, holder.count) == holder.count;
  field.is_repeated = field.is_repeated || is_again;
  ++field.counts[static_cast<std::size_t>(value.wire_type)];
  if (value.wire_type == WireType::LengthDelimited) {
    // Two packed runs in one message would be written as one.
    if (is_again && field.count(WireType::LengthDelimited) > 1) give_up_packed(field.allows);
    if (field.key_hashes.size() > 1 && !is_again) {
      field.allows.map_entry = field.allows.map_entry && has_distinct_keys(field.key_hashes);
    }
    if (!is_again) field.key_hashes.clear();
    add_contents(value.contents, field, depth);
  } else if (value.wire_type == WireType::Group) {
    if (field.inside == nullptr) field.inside = std::make_unique<MessageEvidence>();
    const bool is_whole = add_message(value.contents, *field.inside, nullptr, depth + 1);
    holder.is_canonical = holder.is_canonical && field.inside->is_canonical;
    field.has_unread_group = field.has_unread_group || !is_whole;
    return is_whole;
  } else if (value.integer != 0) {
    if (!std::exchange(field.has_nonzero, true)) field.sample_integer = value.integer;
    if (value.wire_type == WireType::Fixed32) {
      field.are_real = field.are_real && is_likely_float(static_cast<std::uint32_t>(value.integer));
    } else if (value.wire_type == WireType::Fixed64) {
      field.are_real = field.are_real && is_likely_double(value.integer);
    }
  }
  return true;
}

void Evidence::give_up_message(FieldEvidence& field) {
  field.allows.message = field.allows.timestamp = field.allows.map_entry = false;
  if (field.inside == nullptr || field.count(WireType::Group) > 0) return;
  field_count_ -= std::min(field_count_, count_fields(*field.inside));
  field.inside.reset();
}

void Evidence::add_contents(std::string_view contents, FieldEvidence& field, std::size_t depth) {
  constexpr std::size_t longest_sample = 33;
  constexpr std::size_t enough_bytes = 1024;
  Readings& allows = field.allows;
  if (field.sample.empty()) field.sample = contents.substr(0, longest_sample);
  field.total_size += contents.size();
  if (contents.empty()) {
    ++field.empty_count;
    give_up_packed(allows);  // An empty list is not written.
  }
  if (allows.text) test_text(contents, allows);
  if (allows.message) {
    if (field.inside == nullptr) field.inside = std::make_unique<MessageEvidence>();
    if (depth >= deepest_guess || !add_message(contents, *field.inside, nullptr, depth + 1)) {
      give_up_message(field);
    }
  }
  allows.timestamp = allows.timestamp && is_timestamp(contents);
  if (allows.map_entry) {
    const std::optional<std::string_view> key = key_of_entry(contents);
    allows.map_entry = key.has_value();
    if (key) field.key_hashes.push_back(std::hash<std::string_view>()(*key));
    field.has_several_entries = field.has_several_entries || field.key_hashes.size() > 1;
  }
  // This much text or message is no accident, and testing it at every level would be slow.
  if ((allows.text || allows.message) && field.total_size > enough_bytes) give_up_packed(allows);
  if (allows.varints || allows.floats || allows.doubles) test_packed(contents, field);
}

void Evidence::expect(std::string_view path, std::optional<std::string_view> value) {
  const MessageDef* known = &root_;
  MessageEvidence* message = &of(root_);
  for (std::size_t depth = 0; !path.empty() && depth < deepest_guess; ++depth) {
    const std::string_view step = take_step(path);
    const std::uint64_t number = parse_digits(step).value_or(0);
    if (known != nullptr) {
      const FieldDef* declared = known->find(static_cast<std::uint32_t>(number));
      if (declared == nullptr) declared = known->by_name.find(step);
      if (declared == nullptr) declared = known->by_json_name.find(step);
      if (declared != nullptr) {
        if (declared->element().kind != Kind::Message) return;
        message = &of(*(known = declared->element().message));
        continue;
      }
    }
    constexpr std::uint64_t number_end = 1U << 29;
    if (number == 0 || number >= number_end) return;
    if (!value && !message->fields.contains(static_cast<std::uint32_t>(number))) return;
    FieldEvidence& field = message->fields[static_cast<std::uint32_t>(number)];
    if (path.empty()) return value ? expect_value(field, *value) : void();
    if (!field.allows.message || field.wish == Wish::Bytes || !is_digit(path[0])) return;
    field.wish = Wish::Message;
    field.assumed = WireType::LengthDelimited;
    if (field.inside == nullptr) field.inside = std::make_unique<MessageEvidence>();
    message = field.inside.get();
    known = nullptr;
  }
}

}  // namespace anymsg::detail
