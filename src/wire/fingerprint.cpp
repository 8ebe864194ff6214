// docs/fingerprint.md specifies these bytes. Stored fingerprints depend on them, so they never
// change.
#include <ostream>

#include <anymsg/fingerprint.hpp>

#include "base/failure.hpp"

#ifdef ANYMSG_HAS_XXHASH

#include <algorithm>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/scoped_value.hpp"
#include "base/varint.hpp"
#include "message/access.hpp"
#include "message/unknown_order.hpp"
#include "message/unseen.hpp"
#include "wire/any.hpp"

namespace anymsg {
namespace {

using namespace detail;

std::string without_leftovers(std::string_view notes) {
  std::string kept;
  while (const auto note = take_raw_field(notes)) {
    if (is_note_of(*note, Unseen::Skipped)) {
      fail(ErrorCode::Unsupported,
           "the data after the buffer counts in a fingerprint, but was not read "
           "(skip_trailing_data)");
    }
    if (!is_note_of(*note, Unseen::Leftover) && !is_note_of(*note, Unseen::Unreached)) {
      kept += note->encoded;
    }
  }
  return kept;
}

class CanonicalHasher {
 public:
  explicit CanonicalHasher(const FingerprintOptions& options) : options_(options) {
    XXH3_INITSTATE(&state_);
    XXH3_128bits_reset(&state_);
  }

  Fingerprint digest(const Node& node, const MessageDef& type) {
    put_message(node, type);
    flush();
    const XXH128_hash_t hash = XXH3_128bits_digest(&state_);
    return {hash.high64, hash.low64};
  }

 private:
  void flush() { XXH3_128bits_update(&state_, buffer_.data(), std::exchange(used_, 0)); }

  /// A letter that says what follows, and a number.
  void put(char mark, std::uint64_t number) {
    if (used_ + 1 + max_varint_size > buffer_.size()) flush();
    buffer_[used_] = mark;
    used_ = static_cast<std::size_t>(write_varint(&buffer_[used_ + 1], number) - buffer_.data());
  }

  void put_bytes(char mark, std::string_view bytes) {
    put(mark, bytes.size());
    if (used_ + bytes.size() <= buffer_.size()) {
      used_ += bytes.copy(buffer_.data() + used_, bytes.size());
      return;
    }
    flush();
    XXH3_128bits_update(&state_, bytes.data(), bytes.size());
  }

  void put_value(const char* slot, const FieldDef& element) {
    if (element.storage == Kind::Message) return put_message(node_at(slot), *element.message);
    if (element.storage == Kind::String) return put_bytes('s', text_at(slot));
    const std::uint64_t bits = load_bits(slot, element.width);
    if (element.kind == Kind::Float) return put('f', bits);
    if (element.kind == Kind::Double) return put('d', bits);
    put('i', static_cast<std::uint64_t>(to_number(bits, element.storage)));
  }

  void put_list(const ListBlock& list, const FieldDef& field) {
    put('l', list.size);
    for (std::size_t index = 0; index < list.size; ++index) {
      within(index, [&] { put_value(list.data() + index * field.width, field); });
    }
  }

  void put_map(const MapBlock& map, const FieldDef& field) {
    put('p', map.size);
    const std::size_t first = entries_.size();
    if (entries_.capacity() == 0) entries_.reserve(map.size);
    map.append_sorted(entries_, field.map_key().storage);
    for (std::size_t index = first; index < first + map.size; ++index) {
      const MapBlock::Entry& entry = *entries_[index];
      put_value(slot_of(entry.key), field.map_key());
      within(EntryStep{field, entry.key},
             [&] { put_value(slot_of(entry.value), field.map_value()); });
    }
    entries_.resize(first);
  }

  void put_unpacked(const Node& node, const MessageDef& any) {
    const AnyPayload payload(node, any, depth_, open_any_);
    const ScopedValue open(open_any_, &payload);
    put_bytes('a', node.text(any_url_field(any)));
    put_message(payload.node(), payload.type());
  }

  void put_fields(const Node& node, const MessageDef& type) {
    for_each_by_number(node, type, [&](const FieldDef& field) {
      put('n', field.number);
      within(field, [&] {
        if (field.is_map()) return put_map(*node.map(field), field);
        field.is_list() ? put_list(*node.list(field), field) : put_value(node.slot(field), field);
      });
    });
  }

  void put_message(const Node& node, const MessageDef& type) {
    const ScopedValue deeper(depth_, depth_ + 1);
    put('m', 0);
    const bool unpacks = options_.inside_any && type.well_known == WellKnown::Any &&
                         !node.text(any_url_field(type)).empty();
    unpacks ? put_unpacked(node, type) : put_fields(node, type);
    if (node.unknown_bytes(type).empty()) return put('e', 0);
    std::string scratch;
    const std::string_view unknown = in_canonical_order(node.unknown_bytes(type), scratch);
    type.is_flat() ? put_bytes('e', without_leftovers(unknown)) : put_bytes('e', unknown);
  }

  const FingerprintOptions& options_;
  std::size_t depth_ = 0;
  const AnyPayload* open_any_ = nullptr;
  std::vector<const MapBlock::Entry*> entries_;  // Those of all the maps that are being put.
  std::size_t used_ = 0;
  std::array<char, 4096> buffer_;
  XXH3_state_t state_;
};

}  // namespace

Result<Fingerprint> fingerprint(MessageArg message, const FingerprintOptions& options) {
  return guarded([&] {
    return CanonicalHasher(options).digest(Access::node(message), Access::type(message));
  });
}

}  // namespace anymsg

#else

anymsg::Result<anymsg::Fingerprint> anymsg::fingerprint(MessageArg /*message*/,
                                                        const FingerprintOptions& /*options*/) {
  return Error{
      .code = ErrorCode::Unsupported,
      .message = "this build of anymsg has no fingerprints; enable the Meson option xxhash"};
}

#endif

std::string anymsg::Fingerprint::to_string() const {
  return detail::to_hex(high, 16) + detail::to_hex(low, 16);
}

std::ostream& anymsg::operator<<(std::ostream& out, const Fingerprint& value) {
  return out << value.to_string();
}
