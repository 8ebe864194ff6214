#include "arrow/column.hpp"

#include <anymsg/any.hpp>
#include <anymsg/binary.hpp>
#include <anymsg/flatbuffer.hpp>

#include "arrow/time_parts.hpp"
#include "arrow/unknown_column.hpp"
#include "base/failure.hpp"
#include "base/sixteen_bytes.hpp"
#include "base/utf8.hpp"
#include "message/access.hpp"
#include "schema/scalar_text.hpp"

namespace anymsg::detail {

namespace {

bool is_short_ascii(const Cell& cell) {
  return !cell.is_external() && ((cell.low | cell.high) & high_bits) == 0;
}

void count_padding(std::size_t size, Tally& tally) {
  tally.padding += size;
  if (tally.padding > tally.most_padding) throw Column::Overflow{};
}

/// A quick test that spares most long texts the full one. It is false for a short text.
bool is_long_ascii(std::string_view text) noexcept {
  if (text.size() < sizeof(SixteenBytes)) return false;
  SixteenBytes combined{};
  cover_by_sixteen(text.size(),
                   [&](std::size_t offset) { combined |= load<SixteenBytes>(&text[offset]); });
  return is_ascii(combined);
}

}  // namespace

[[gnu::noinline]] void Column::make_room(std::size_t row, Tally& tally) {
  const std::size_t rows = std::max({row + 1, 2 * presence.size(), expected_rows + 16});
  // The rows up to this one are sure to be in the batch, and about half of the room after it.
  const std::size_t likely_rows = (row + 1 + rows) / 2;
  count_padding((likely_rows - presence.size()) * (1 + cell_size()), tally);
  cells.zero_up_to(rows * cell_size() + sizeof(std::uint64_t));  // A cell is stored as a word.
  presence.zero_up_to(rows);
}

ANYMSG_INLINE void Column::start_row(std::size_t row, Tally& tally) {
  if (row >= presence.size()) [[unlikely]] {
    make_room(row, tally);
  }
  row_count = row + 1;
  presence.data()[row] = 1;
}

ANYMSG_INLINE void Column::put_length(std::size_t row, std::size_t length) {
  if (item_count + length > size_ceiling) throw Overflow{};
  item_count += length;
  store(cells.data() + row * sizeof(std::uint32_t), static_cast<std::uint32_t>(length));
}

ANYMSG_INLINE void Column::append_text(std::size_t row, std::string_view value, Tally& tally) {
  start_row(row, tally);
  put_length(row, value.size());
  text.append(value);
}

void Column::put_text(std::size_t row, std::string_view value, Tally& tally) {
  append_text(row, value, tally);
}

ANYMSG_INLINE void Column::put_value(Shortcut way, std::size_t row, const char* slot,
                                     Tally& tally) {
  if (way == Shortcut::Copy) {
    // A word is loaded whatever the width. That is safe, since every node ends with a pointer.
    const std::uint64_t bits = load<std::uint64_t>(slot) & (~0ULL >> (64 - 8 * width));
    start_row(row, tally);
    store(cells.data() + row * width, bits);
  } else if (way == Shortcut::Struct) {
    put_message(row, node_at(slot), *field->message, tally);
  } else if (way == Shortcut::List) {
    put_list(row, *load<const ListBlock*>(slot), tally);
  } else if (way == Shortcut::Text && is_short_ascii(cell_at(slot))) {
    const Cell cell = cell_at(slot);
    start_row(row, tally);
    put_length(row, cell.inline_size());
    text.push_start(cell, cell.inline_size());
  } else {
    convert_value(row, slot, tally);
  }
}

void Column::put_defaults(std::size_t rows, Tally& tally) {
  count_padding((rows - size()) * absent_size, tally);
  const Cell absent = Cell::of_bits(field->default_bits);
  while (size() < rows) convert_value(size(), slot_of(absent), tally);
}

void Column::pad_to(std::size_t rows) {
  Tally unlimited;
  if (spells_out_defaults() && rows > size()) put_defaults(rows, unlimited);
  if (rows >= presence.size()) make_room(rows, unlimited);
  row_count = std::max(rows, size());
}

std::int64_t Column::time_of(const Node& node) const {
  const auto [seconds, nanos, has_valid_nanos] = TimeParts(node, *field->message);
  // Counting the seconds towards zero keeps the product in range for the earliest time that fits.
  const std::int64_t carry = seconds < 0 && nanos > 0 ? 1 : 0;
  std::int64_t units = 0;
  if (!has_valid_nanos || (nanos % nanos_per_unit != 0 && !truncates) ||
      __builtin_mul_overflow(seconds + carry, nanos_per_second / nanos_per_unit, &units) ||
      __builtin_add_overflow(
          units, (nanos - nanos % nanos_per_unit - carry * nanos_per_second) / nanos_per_unit,
          &units)) {
    fail(ErrorCode::InvalidValue, seconds, " seconds and ", nanos, " nanos have no exact form in ",
         nanos_per_unit == 1 ? "nanoseconds" : "microseconds",
         "; set the option times to fields, which holds any",
         nanos_per_unit == 1 ? "" : ", or truncate_times");
  }
  return units;
}

void Column::put_decoded(std::size_t row, std::string_view bytes, Tally& tally) {
  const Result<DynamicMessage> message = decoding->read(bytes);
  if (!message) {
    fail(message.error().code, "the bytes are not a ", decoding->type.full_name(), ": ",
         message.error().to_string());
  }
  put_message(row, Access::node(*message), Access::type(*message), tally);
}

void Column::convert_value(std::size_t row, const char* slot, Tally& tally) {
  if (decoding != nullptr) {
    return put_decoded(
        row, is_byte_list(*field) ? load<const ListBlock*>(slot)->bytes(1) : text_at(slot), tally);
  }
  if (form == Form::Map) return put_map(row, *load<const MapBlock*>(slot), tally);
  if (wrapper != nullptr) {
    tally.dropped += node_at(slot).unknown_bytes(*wrapper->message).size();
    slot = node_at(slot).slot(*field);
  }
  if (form == Form::Text) {
    if (field->storage != Kind::String) {
      return put_text(row, load<const ListBlock*>(slot)->bytes(1), tally);
    }
    if (field->kind == Kind::String && field->encoding != Encoding::Utf8 &&
        !is_long_ascii(text_at(slot)) && !is_utf8(text_at(slot))) {
      fail(ErrorCode::InvalidUtf8, "the string is not UTF-8, which Arrow requires");
    }
    return append_text(row, text_at(slot), tally);
  }
  if (row > size() && spells_out_defaults()) put_defaults(row, tally);
  switch (form) {
    case Form::EnumName: {
      const std::uint64_t bits = load_bits(slot, field->width);
      const EnumValue* const named = field->enumeration->find(to_number(bits, field->storage));
      return named != nullptr ? append_text(row, named->name, tally)
                              : put_text(row, scalar_text(bits, *field), tally);
    }
    case Form::Time:
      tally.dropped += node_at(slot).unknown_bytes(*field->message).size();
      start_row(row, tally);
      return store(cells.data() + row * width, time_of(node_at(slot)));
    case Form::Encoded: {
      const MessageView message(&node_at(slot), field->message);
      if (!field->message->is_flat()) {
        return put_text(row, value_or_fail(to_binary(message, {.allow_partial = true})), tally);
      }
      tally.dropped += unknown_size(message);
      return put_text(
          row,
          value_or_fail(to_flatbuffer(message, {.allow_partial = true, .discard_unknown = true})),
          tally);
    }
    default:  // Only unsigned numbers are ever widened, so the extra bytes are zero.
      start_row(row, tally);
      return store(cells.data() + row * width, load_bits(slot, field->width));
  }
}

ANYMSG_INLINE void Column::put_numbers(std::size_t first, const ListBlock& list, Tally& tally) {
  if (width != field->width) {
    for (std::size_t index = 0; index < list.size; ++index) {
      convert_value(first + index, list.data() + index * field->width, tally);
    }
    return;
  }
  if (first + list.size >= presence.size()) make_room(first + list.size, tally);
  row_count = first + list.size;
  copy_bytes(cells.data() + first * width, list.data(), list.size * width);
}

void Column::put_list(std::size_t row, const ListBlock& list, Tally& tally) {
  Column& items = children[0];
  const std::size_t first = item_count;
  start_row(row, tally);
  put_length(row, list.size);
  if (items.form <= Form::Number && items.wrapper == nullptr) {
    items.put_numbers(first, list, tally);
    return;
  }
  for (std::size_t index = 0; index < list.size; ++index) {
    within(index, [&]() ANYMSG_INLINE_LAMBDA {
      const char* const slot = list.data() + index * field->width;
      items.put_value(items.shortcut, first + index, slot, tally);
    });
  }
}

void Column::put_map(std::size_t row, const MapBlock& map, Tally& tally) {
  Column& entries = children[0];
  Column& key_column = entries.children[0];
  Column& value_column = entries.children[1];
  map.for_each([&](const MapBlock::Entry& entry) {
    if (!keys.empty() && std::ranges::none_of(keys, [&](const Literal& key) {
          return key.cell(field->map_key()) == entry.key;
        })) {
      return;
    }
    within(EntryStep{*field, entry.key}, [&]() ANYMSG_INLINE_LAMBDA {
      const std::size_t item = entries.row_count++;
      key_column.put_value(key_column.shortcut, item, slot_of(entry.key), tally);
      value_column.put_value(value_column.shortcut, item, slot_of(entry.value), tally);
    });
  });
  start_row(row, tally);
  put_length(row, entries.size() - item_count);
}

bool Column::flattens_messages() const noexcept {
  if (form == Form::List) return children[0].flattens_messages();
  if (form == Form::Map) return children[0].children[1].flattens_messages();
  return form == Form::Time || wrapper != nullptr;
}

void Column::keep_unknown(const Node& node, const MessageDef& type, Tally& tally) {
  std::string cell;
  append_own_unknown(cell, node.unknown_bytes(type));
  tally.dropped -= node.unknown_bytes(type).size();
  for_each_by_number(node, type, [&](const FieldDef& source) {
    if (children[static_cast<std::size_t>(sources[source.index].child)].flattens_messages()) {
      tally.dropped -= append_unknown_notes(cell, node, source);
    }
  });
  if (cell.empty()) return;
  children[static_cast<std::size_t>(sources.back().child)].put_text(size() - 1, cell, tally);
}

void Column::put_message(std::size_t row, const Node& node, const MessageDef& type, Tally& tally) {
  const std::uint64_t dropped_before = tally.dropped;
  const FieldDef* const fields = type.fields.data();
  start_row(row, tally);
  for_each_by_number(node, type, [&](const FieldDef& source) ANYMSG_INLINE_LAMBDA {
    const auto [position, way] = sources[static_cast<std::size_t>(&source - fields)];
    if (position < 0) return;
    Column& child = children[static_cast<std::size_t>(position)];
    within(source,
           [&]() ANYMSG_INLINE_LAMBDA { child.put_value(way, row, node.slot(source), tally); });
  });
  if (node.has(type.unknown_slot())) tally.dropped += node.unknown_bytes(type).size();
  if (tally.dropped != dropped_before && sources.back().child >= 0) {
    keep_unknown(node, type, tally);
  }
}

void Column::put_struct(std::size_t row, Tally& tally) { start_row(row, tally); }

void Column::put_items(std::size_t row, Tally& tally) {
  start_row(row, tally);
  put_length(row, children[0].size() - item_count);
}

void Column::put_match(std::size_t row, const Value& value, Tally& tally) {
  const Kind kind = value.kind();
  if (kind == Kind::List || kind == Kind::Map) {
    const Node& holder =
        kind == Kind::List ? Access::node(value.as<ListView>()) : Access::node(value.as<MapView>());
    const FieldDef& source = *Access::source(value);
    if (holder.has(source)) return put_value(shortcut, row, holder.slot(source), tally);
    if (has_offsets()) {
      append_text(row, "", tally);  // An empty list has no items, as empty text has no bytes.
    }
    return;
  }
  if (field == nullptr) {  // The payload of an Any.
    return put_message(row, Access::node(Access::message(value)),
                       Access::type(Access::message(value)), tally);
  }
  const Cell cell = kind == Kind::Message
                        ? Cell::of_node(&writable(&Access::node(Access::message(value))))
                    : field->storage == Kind::String
                        ? Cell::of_borrowed_text(value.as<std::string_view>())
                        : Cell::of_bits(to_stored_bits(Access::bits(value), field->storage));
  put_value(shortcut, row, slot_of(cell), tally);
}

void Column::truncate(std::size_t rows) noexcept {
  for (std::size_t row = rows; row < std::min(size(), presence.size()); ++row) {
    char* const cell = cells.data() + row * cell_size();
    if (has_offsets()) item_count -= load<std::uint32_t>(cell);
    std::fill_n(cell, cell_size(), '\0');
    presence.data()[row] = 0;
  }
  row_count = std::min(rows, size());
  text.truncate(item_count);
  for (Column& child : children) child.truncate(has_offsets() ? item_count : rows);
}

}  // namespace anymsg::detail
