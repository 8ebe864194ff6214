#include "support/invariants.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <anymsg/limits.hpp>

#include "message/access.hpp"

namespace anymsg::test {
namespace {

using namespace detail;

void expect(bool holds, std::string_view place, const char* rule) {
  if (!holds) throw std::domain_error(std::string(place) + ": " + rule);
}

void check_node(const Node& node, const MessageDef& type, std::size_t depth);

/// `slot` holds one value of `field`.
void check_value(const char* slot, const FieldDef& field, std::size_t depth) {
  const Cell cell = Cell::load_from(slot, field.width);
  const std::string_view name = field.full_name();
  if (field.kind == Kind::Message) {
    expect(cell.node() != nullptr, name, "a message that is set has a node");
    check_node(*cell.node(), *field.message, depth + 1);
  } else if (field.storage == Kind::String) {
    expect(cell.is_external() == (cell.text().size() > Cell::longest_inline), name,
           "a string lies in its cell exactly when it fits");
    expect(cell == Cell::of_borrowed_text(cell.text()), name, "a short string ends in zeros");
  } else if (field.kind == Kind::Bool) {
    expect(cell.low <= 1, name, "a bool is 0 or 1");
  } else if (field.kind == Kind::Enum && field.enumeration->is_closed) {
    const auto is_held = [&](const EnumValue& value) {
      return value.number == to_number(cell.low, field.storage);
    };
    expect(std::ranges::any_of(field.enumeration->values, is_held), name,
           "a closed enum holds a declared value");
  }
}

void check_list(const Node& node, const FieldDef& field, std::size_t depth) {
  const ListBlock* const list = node.list(field);
  expect(list != nullptr, field.full_name(), "a list that is set has a block");
  const bool may_borrow =
      field.owner->is_flat() && is_byte_list(field) && list->capacity == sizeof(const char*);
  expect(list->size <= list->capacity || may_borrow, field.full_name(),
         "a list has room for its elements, unless it borrows bytes from a FlatBuffer");
  expect(list->size > 0 || field.has_presence, field.full_name(), "an empty list is absent");
  for (std::size_t i = 0; field.shape != Shape::UnknownFields && i < list->size; ++i) {
    check_value(node.element(field, i), field, depth);
  }
}

void check_map(const Node& node, const FieldDef& field, std::size_t depth) {
  const MapBlock* const map = node.map(field);
  expect(map != nullptr && map->size > 0 && map->used <= map->capacity, field.full_name(),
         "a map that is set has entries, and room for them");
  std::set<std::string> keys;
  map->for_each([&](const MapBlock::Entry& entry) {
    check_value(slot_of(entry.key), field.map_key(), depth);
    check_value(slot_of(entry.value), field.map_value(), depth);
    const bool is_text = field.map_key().storage == Kind::String;
    const bool is_new =
        keys.insert(is_text ? std::string(entry.key.text()) : std::to_string(entry.key.low)).second;
    expect(is_new && &entry >= &map->slots()[map->first], field.full_name(),
           "keys differ, and none lies before the first");
  });
  expect(keys.size() == map->size, field.full_name(), "a map's size counts its live entries");
}

/// Returns how many bytes of the node the field's slot takes.
std::size_t check_field(const Node& node, const FieldDef& field, std::size_t depth) {
  if (field.is_map() || field.is_list() || field.shape == Shape::UnknownFields) {
    field.is_map() ? check_map(node, field, depth) : check_list(node, field, depth);
    return sizeof(ListBlock*);
  }
  check_value(node.slot(field), field, depth);
  expect(field.has_presence || node.value(field) != Cell::of_bits(field.default_bits),
         field.full_name(), "a field without presence is absent at its default");
  return field.width;
}

void check_node(const Node& node, const MessageDef& type, std::size_t depth) {
  expect(depth <= nesting_ceiling, type.full_name, "no tree is deeper than the ceiling");
  const auto tail = node.tail(type);
  expect(std::ranges::adjacent_find(tail, std::greater_equal{}, &TailEntry::index) == tail.end(),
         type.full_name, "the tail is in order");
  // The bytes of each field that is set are zeroed in this copy. The copy must then be all zeros.
  std::string rest(node.bytes(), type.node_size);
  for (const FieldDef& field : type.fields) {
    if (!node.has(field)) continue;
    const std::size_t size = check_field(node, field, depth);
    if (field.is_in_tail()) {
      expect(std::string_view(node.slot(field), sizeof(Cell)).find_first_not_of('\0', size) ==
                 rest.npos,
             field.full_name(), "a slot in the tail ends in zeros");
      std::fill_n(&rest[type.tail_offset], sizeof(ListBlock*), '\0');
    } else {
      char* const word = &rest[field.presence_offset];
      store(word, load<PresenceWord>(word) & ~field.presence_mask);
      std::fill_n(&rest[field.offset], size, '\0');
    }
    if (!field.is_in_oneof()) continue;
    expect(node.at<OneofCase>(field.case_offset) == field.index + 1, field.full_name(),
           "a oneof's case names its one member that is set");
    store(&rest[field.case_offset], OneofCase{0});
  }
  expect(rest.find_first_not_of('\0') == rest.npos, type.full_name, "all that is absent is zero");
}

}  // namespace

std::string broken_invariant(MessageArg message) {
  try {
    check_node(Access::node(message), Access::type(message), 0);
  } catch (const std::domain_error& broken) {
    return broken.what();
  }
  return "";
}

}  // namespace anymsg::test
