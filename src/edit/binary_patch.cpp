#include "edit/binary_patch.hpp"

#include <map>

#include <anymsg/binary.hpp>
#include <anymsg/fingerprint.hpp>
#include <anymsg/source_edit.hpp>

#include "base/raw_field.hpp"
#include "base/varint.hpp"
#include "message/convert.hpp"
#include "message/equality.hpp"
#include "path/editor.hpp"

namespace anymsg::detail {
namespace {

using Occurrences = std::vector<RawField>;

const char* end_of(std::string_view bytes) { return bytes.data() + bytes.size(); }

/// What follows the tag.
std::string_view after_tag(const RawField& field) {
  return {read_varint(field.encoded.data(), end_of(field.encoded)).next, end_of(field.encoded)};
}

/// A number without its tag, or the contents of anything else.
std::string payload_of(const char* slot, const FieldDef& field) {
  if (field.storage == Kind::String) return std::string(text_at(slot));
  if (field.storage == Kind::Message) {
    return value_or_fail(
        to_binary(Access::message(read_value(slot, field)), {.allow_partial = true}));
  }
  if (wire_type_of(field.encoding) != WireType::Varint) return {slot, field.width};
  auto number = static_cast<std::uint64_t>(to_number(load_bits(slot, field.width), field.storage));
  if (field.encoding == Encoding::ZigZag32 || field.encoding == Encoding::ZigZag64) {
    number = zigzag_encode(number);
  }
  std::string bytes;
  append_varint(bytes, number);
  return bytes;
}

std::string with_tag(const FieldDef& field, WireType wire_type, std::string_view payload) {
  std::string bytes;
  append_varint(bytes, make_tag(field.number, wire_type));
  if (wire_type == WireType::LengthDelimited) append_varint(bytes, payload.size());
  bytes += payload;
  if (wire_type == WireType::Group) {
    append_varint(bytes, make_tag(field.number, end_group_wire_type));
  }
  return bytes;
}

std::string encoded(const char* slot, const FieldDef& field) {
  return with_tag(field, wire_type_of(field.encoding), payload_of(slot, field));
}

/// Either may be null, for a value that is absent.
bool are_same(const char* a, const char* b, const FieldDef& field) {
  if (a == nullptr || b == nullptr) return a == b;
  if (field.storage == Kind::Message) return nodes_equal(node_at(a), node_at(b), *field.message);
  return Cell::load_from(a, field.width) == Cell::load_from(b, field.width);
}

/// A value that a closed enum lacks is read as an unknown field.
bool is_kept_as_unknown(std::uint64_t integer, const FieldDef& field) {
  return field.encoding == Encoding::ClosedEnum &&
         !field.enumeration->declares(static_cast<std::int32_t>(integer));
}

/// Finds the changes to make, as replacements of parts of the original.
class BinaryPatcher {
 public:
  explicit BinaryPatcher(const EditIntent& intent) : intent_(intent) {}

  Pieces patch(std::string_view bytes, MessageView before, MessageView after) {
    patch_message({&bytes, 1}, Access::node(before), Access::node(after), Access::type(after));
    // Of two insertions at one place, the inner one comes first, and both come before a removal.
    std::ranges::stable_sort(splices_, {}, [](const Splice& splice) {
      return std::tuple(splice.old.data(), !splice.old.empty(), ~splice.depth);
    });
    Pieces out;
    const char* cursor = bytes.data();
    for (Splice& splice : splices_) {
      out.borrow({cursor, splice.old.data()});
      out.add(std::move(splice.text));
      cursor = end_of(splice.old);
    }
    out.borrow({cursor, end_of(bytes)});
    return out;
  }

 private:
  struct Splice {
    std::string_view old;
    std::string text;
    std::size_t depth;

    [[nodiscard]] std::ptrdiff_t growth() const { return std::ssize(text) - std::ssize(old); }
  };

  /// The fields of one message as they are stored.
  struct Stored {
    std::map<std::uint32_t, Occurrences> known{};
    Occurrences unknown{};
    bool is_in_order = true;
    const char* end = nullptr;

    /// A new field keeps the order of numbers if there is one, and otherwise goes last.
    [[nodiscard]] const char* place_for(const FieldDef& field) const {
      const auto next = known.upper_bound(field.number);
      return is_in_order && next != known.end() ? next->second[0].encoded.data()
             : is_in_order && !unknown.empty() && unknown[0].number > field.number &&
                     (known.empty() || unknown[0].number > known.rbegin()->first)
                 ? unknown[0].encoded.data()
                 : end;
    }
  };

  /// An element of a list: a whole field, or a number in a packed `run`.
  struct Element {
    std::string_view bytes;
    const RawField* run;
    bool is_packed;
  };

  void replace(std::string_view old, std::string text) {
    splices_.push_back({old, std::move(text), depth_});
  }
  void insert(const char* place, std::string text) { replace({place, place}, std::move(text)); }
  void remove(std::span<const RawField> fields) {
    for (const RawField& field : fields) replace(field.encoded, "");
  }

  void resize(const RawField& field, std::ptrdiff_t growth) {
    if (growth == 0 || field.wire_type == WireType::Group) return;
    std::string length;
    append_varint(length, static_cast<std::uint64_t>(std::ssize(field.contents) + growth));
    replace({after_tag(field).data(), field.contents.data()}, length);
  }

  /// Calls `change`, which makes changes inside `fields`, and then corrects their lengths.
  template <class Change>
  void inside(std::span<const RawField> fields, const Change& change) {
    const std::size_t first = splices_.size();
    ++depth_;
    change();
    --depth_;
    std::map<const RawField*, std::ptrdiff_t> growths;
    for (const Splice& splice : std::span(splices_).subspan(first)) {
      const auto holder =
          std::ranges::lower_bound(fields, splice.old.data(), {},
                                   [](const RawField& field) { return end_of(field.contents); });
      growths[&*holder] += splice.growth();
    }
    for (const auto& [field, growth] : growths) resize(*field, growth);
  }

  /// `pieces` are the contents of the occurrences that merge into one message.
  static Stored stored_in(std::span<const std::string_view> pieces, const MessageDef& type) {
    Stored stored{.end = end_of(pieces.back())};
    std::uint32_t previous = 0;
    for (std::string_view rest : pieces) {
      while (const std::optional<RawField> raw = take_raw_field(rest)) {
        const FieldDef* const field = type.find(raw->number);
        const bool is_known =
            field != nullptr && field->accepts(raw->wire_type) &&
            (raw->wire_type != WireType::Varint || !is_kept_as_unknown(raw->integer, *field));
        (is_known ? stored.known[raw->number] : stored.unknown).push_back(*raw);
        stored.is_in_order =
            stored.is_in_order && std::exchange(previous, raw->number) <= raw->number;
      }
    }
    return stored;
  }

  /// Removes all members of a oneof that has another member now, or none. Otherwise it forgets the
  /// occurrences that a later member has overridden.
  void settle_oneof(const OneofDef& oneof, Stored& stored, const Node& before, const Node& after) {
    const FieldDef* const member = before.which(oneof);
    const bool is_replaced = member != after.which(oneof);
    if (member == nullptr) return;
    for (const Field other : oneof.fields) {
      const auto found = stored.known.find(other.number());
      if (found == stored.known.end() || (!is_replaced && other.number() == member->number)) {
        continue;
      }
      if (is_replaced) {
        remove(found->second);
      } else if (const auto own = stored.known.find(member->number); own != stored.known.end()) {
        const char* const overridden = found->second.back().encoded.data();
        if (own->second.back().encoded.data() < overridden) continue;
        std::erase_if(own->second,
                      [&](const RawField& field) { return field.encoded.data() < overridden; });
      }
    }
  }

  void patch_message(std::span<const std::string_view> pieces, const Node& before,
                     const Node& after, const MessageDef& type) {
    Stored stored = stored_in(pieces, type);
    for (const OneofDef& oneof : type.oneofs) settle_oneof(oneof, stored, before, after);
    const Occurrences none;
    for (const FieldDef& field : type.declared()) {
      const char* const old_slot = before.has(field) ? before.slot(field) : nullptr;
      const char* const new_slot = after.has(field) ? after.slot(field) : nullptr;
      if (new_slot == nullptr && (old_slot == nullptr || field.is_in_oneof())) continue;
      const auto found = stored.known.find(field.number);
      const bool is_gone =
          found == stored.known.end() || (field.is_in_oneof() && old_slot == nullptr);
      const Occurrences& occurrences = is_gone ? none : found->second;
      const char* const place =
          is_gone ? stored.place_for(field) : end_of(occurrences.back().encoded);
      if (field.is_repeated && new_slot == nullptr && field.encoding != Encoding::ClosedEnum) {
        remove(occurrences);
      } else if (field.is_map()) {
        patch_map(occurrences, place, before.map(field), *after.map(field), field);
      } else if (field.is_list()) {
        patch_list(occurrences, place, before, after, field);
      } else if (!is_any_value(field) || is_gone ||
                 !patch_payload(occurrences.back(), before, after, type)) {
        patch_single(occurrences, place, old_slot, new_slot, field);
      }
    }
    if (before.unknown_bytes(type) == after.unknown_bytes(type)) return;
    remove(stored.unknown);
    insert(stored.end, std::string(after.unknown_bytes(type)));
  }

  /// Returns false, having done nothing, unless an edit may have gone into the payload of the Any.
  bool patch_payload(const RawField& value, const Node& before, const Node& after,
                     const MessageDef& any) {
    const FieldDef& field = any_value_field(any);
    if (!intent_.enters_any() || intent_.assigns(field) ||
        before.text(field) == after.text(field)) {
      return false;
    }
    const std::optional<AnyPayload> old_payload = unpack(before, any, {depth_});
    const std::optional<AnyPayload> new_payload =
        old_payload ? unpack(after, any, {depth_}, &old_payload->type()) : std::nullopt;
    if (!new_payload) return false;
    inside({&value, 1}, [&] {
      patch_message({&value.contents, 1}, old_payload->node(), new_payload->node(),
                    new_payload->type());
    });
    return true;
  }

  void patch_single(std::span<const RawField> occurrences, const char* place, const char* old_slot,
                    const char* new_slot, const FieldDef& field) {
    if (are_same(old_slot, new_slot, field)) return;
    const Cell zero;
    if (new_slot == nullptr && !field.has_presence && intent_.assigns(field)) {
      new_slot = slot_of(zero);
    }
    if (new_slot == nullptr) return remove(occurrences);
    if (occurrences.empty()) return insert(place, encoded(new_slot, field));
    if (field.storage == Kind::Message && old_slot != nullptr) {
      std::vector<std::string_view> pieces;
      for (const RawField& each : occurrences) pieces.push_back(each.contents);
      return inside(occurrences, [&] {
        patch_message(pieces, node_at(old_slot), node_at(new_slot), *field.message);
      });
    }
    const RawField& last = occurrences.back();
    if (is_scalar(field.storage)) return replace(after_tag(last), payload_of(new_slot, field));
    inside({&last, 1}, [&] { replace(last.contents, payload_of(new_slot, field)); });
  }

  static std::vector<Element> elements_of(const Occurrences& occurrences, const FieldDef& field) {
    std::vector<Element> elements;
    const bool are_varints = wire_type_of(field.encoding) == WireType::Varint;
    for (const RawField& run : occurrences) {
      if (run.wire_type == wire_type_of(field.encoding)) {
        elements.push_back({run.encoded, &run, false});
        continue;
      }
      for (const char* at = run.contents.data(); at != end_of(run.contents);) {
        const Varint number =
            are_varints ? read_varint(at, end_of(run.contents)) : Varint{at + field.width, 0};
        if (!is_kept_as_unknown(number.value, field)) {
          elements.push_back({{at, number.next}, &run, true});
        }
        at = number.next;
      }
    }
    return elements;
  }

  /// For each old element, the index of the new one that it has become, or nothing if it is gone.
  [[nodiscard]] std::vector<std::optional<std::size_t>> pair_elements(const Node& before,
                                                                      const Node& after,
                                                                      const FieldDef& field) const {
    const std::size_t old_size = before.list_size(field);
    const std::size_t new_size = after.list_size(field);
    const auto hash_of = [&](const Node& node, std::size_t index) {
      const char* const slot = node.element(field, index);
      return field.storage == Kind::Message
                 ? std::hash<MessageView>()(Access::message(read_value(slot, field)))
                 : std::hash<std::string>()(payload_of(slot, field));
    };
    const bool may_remove = old_size > new_size || intent_.clears(field);
    std::unordered_map<std::size_t, std::size_t> last_indexes;
    for (std::size_t index = 0; may_remove && index < old_size; ++index) {
      last_indexes[hash_of(before, index)] = index;
    }
    std::vector<std::optional<std::size_t>> pairs(old_size);
    std::optional<std::size_t> comes_until;  // The last old element that is like the next new one.
    for (std::size_t index = 0, next = 0; index < old_size && next < new_size; ++index) {
      if (may_remove &&
          !are_same(before.element(field, index), after.element(field, next), field)) {
        if (!comes_until) comes_until = last_indexes[hash_of(after, next)];
        if (*comes_until > index) continue;
      }
      pairs[index] = next++;
      comes_until.reset();
    }
    return pairs;
  }

  void patch_list(const Occurrences& occurrences, const char* place, const Node& before,
                  const Node& after, const FieldDef& field) {
    if (before.has(field) && after.has(field) &&
        read_field(before, field) == read_field(after, field)) {
      return;
    }
    const std::vector<Element> elements = elements_of(occurrences, field);
    if (elements.size() != before.list_size(field)) return;  // The check of the result will fail.
    const std::vector<std::optional<std::size_t>> pairs = pair_elements(before, after, field);
    std::map<const RawField*, std::ptrdiff_t> growths;
    const auto replace_packed = [&](const RawField& run, std::string_view old, std::string text) {
      ++depth_;
      replace(old, std::move(text));
      --depth_;
      growths[&run] += splices_.back().growth();
    };
    std::size_t next = 0;
    for (std::size_t index = 0; index < elements.size(); ++index) {
      const auto& [bytes, run, is_packed] = elements[index];
      const char* const old_slot = before.element(field, index);
      const char* const new_slot = pairs[index] ? after.element(field, next++) : nullptr;
      if (!is_packed) {
        new_slot != nullptr ? patch_single({run, 1}, nullptr, old_slot, new_slot, field)
                            : remove({run, 1});
      } else if (!are_same(old_slot, new_slot, field)) {
        replace_packed(*run, bytes, new_slot != nullptr ? payload_of(new_slot, field) : "");
      }
    }
    const bool packs = occurrences.empty()
                           ? field.is_packed
                           : occurrences.back().wire_type != wire_type_of(field.encoding);
    std::string added;
    for (; next < after.list_size(field); ++next) {
      added += (packs ? payload_of : encoded)(after.element(field, next), field);
    }
    if (packs && !occurrences.empty()) {
      replace_packed(occurrences.back(), {place, place}, std::move(added));
    } else if (!added.empty()) {
      insert(place, packs ? with_tag(field, WireType::LengthDelimited, added) : added);
    }
    for (const auto& [run, growth] : growths) {
      // A run that has lost all of its numbers loses its tag too.
      growth != 0 && growth == -std::ssize(run->contents)
          ? replace({run->encoded.data(), run->contents.data()}, "")
          : resize(*run, growth);
    }
  }

  static Cell key_in(const Stored& entry, const FieldDef& key) {
    const auto found = entry.known.find(key.number);
    if (found == entry.known.end()) return {};
    const RawField& raw = found->second.back();
    if (key.storage == Kind::String) return Cell::of_borrowed_text(raw.contents);
    if (key.storage == Kind::Bool) return Cell::of_bits(raw.integer != 0 ? 1 : 0);
    const std::uint64_t bits = to_stored_bits(raw.integer, key.storage);
    const bool is_zigzag = key.encoding == Encoding::ZigZag32 || key.encoding == Encoding::ZigZag64;
    return Cell::of_bits(is_zigzag ? to_stored_bits(zigzag_decode(bits), key.storage) : bits);
  }

  void patch_map(const Occurrences& occurrences, const char* place, const MapBlock* before,
                 const MapBlock& after, const FieldDef& field) {
    const FieldDef& value = field.map_value();
    std::unordered_set<const MapBlock::Entry*> seen;
    // Of several entries with one key, the last counts.
    for (auto raw = occurrences.rbegin(); raw != occurrences.rend() && before != nullptr; ++raw) {
      Stored entry = stored_in({&raw->contents, 1}, *field.message);
      const Cell key = key_in(entry, field.map_key());
      const MapBlock::Entry* const old_entry = before->find(key);
      const MapBlock::Entry* const new_entry = after.find(key);
      if (old_entry != nullptr && new_entry == nullptr) remove({&*raw, 1});
      if (old_entry == nullptr || new_entry == nullptr || !seen.insert(old_entry).second) continue;
      inside({&*raw, 1}, [&] {
        patch_single(entry.known[value.number], entry.end, slot_of(old_entry->value),
                     slot_of(new_entry->value), value);
      });
    }
    after.for_each([&](const MapBlock::Entry& entry) {
      if (before != nullptr && before->find(entry.key) != nullptr) return;
      insert(place, with_tag(field, WireType::LengthDelimited,
                             encoded(slot_of(entry.key), field.map_key()) +
                                 encoded(slot_of(entry.value), value)));
    });
  }

  const EditIntent& intent_;
  std::vector<Splice> splices_;
  std::size_t depth_ = 0;
};

}  // namespace

bool may_enter_any(Steps steps) {
  return std::ranges::any_of(steps, [](const PathStep& step) {
    return step.payload_type != nullptr || step.routes != nullptr;
  });
}

void EditIntent::add(const FieldPath& path, bool is_cleared) {
  const Steps steps = Access::compiled(path).steps;
  enters_any_ = enters_any_ || may_enter_any(steps);
  always_ends_in(steps, [&](const PathStep& last) {
    if (last.payload_type == nullptr) (is_cleared ? cleared_ : assigned_).insert(last.field);
    return true;
  });
}

std::optional<Pieces> patch_binary(std::string_view bytes, MessageView edited,
                                   const EditIntent& intent, const Limits& limits) {
  const BinaryParseOptions options{.allow_partial = true, .limits = limits};
  DynamicMessage read(edited.type());
  // One large block serves both parses, and what they leave untouched costs nothing.
  Access::context(read).arena->expect(std::min(4 * bytes.size(), std::size_t{64} << 20));
  value_or_fail(merge_binary_borrowed(read, bytes, options));
  Pieces patched = BinaryPatcher(intent).patch(bytes, read, edited);
  read.clear();
  if (!patched.merge_into(read, options)) return std::nullopt;
  // The payload of an edited Any has been written anew in `edited`, and patched here.
  const auto print_of = [](MessageView message) {
    return fingerprint(message, {.inside_any = true});
  };
  const auto are_alike_inside = [&] {
    const Result<Fingerprint> wanted = print_of(edited);
    return wanted && print_of(read).value_or({}) == *wanted;
  };
  if (read != edited && !(intent.enters_any() && are_alike_inside())) return std::nullopt;
  return patched;
}

}  // namespace anymsg::detail

namespace anymsg {

Result<std::size_t> edit_binary(std::string& bytes, const FieldPath& path,
                                std::optional<std::string_view> json_value,
                                const SourceEditOptions& options) {
  using namespace detail;
  return guarded([&] {
    DynamicMessage message = value_or_fail(parse_binary_borrowed(
        Access::compiled(path).type, bytes, {.allow_partial = true, .limits = options.limits}));
    const std::size_t count =
        json_value ? value_or_fail(path.set_json(message, *json_value)) : path.clear(message);
    EditIntent intent;
    intent.add(path, !json_value);
    const std::optional<Pieces> patched = patch_binary(bytes, message, intent, options.limits);
    if (!patched) {
      fail(ErrorCode::Unsupported, "the edit cannot be made without changing other bytes");
    }
    bytes = patched->joined();
    return count;
  });
}

}  // namespace anymsg
