#include "message/unknown_order.hpp"

#include <algorithm>
#include <vector>

#include "base/raw_field.hpp"
#include "base/varint.hpp"

namespace anymsg::detail {
namespace {

std::uint32_t tag_of(const RawField& field) { return make_tag(field.number, field.wire_type); }

bool is_plainly_in_order(std::string_view fields) {
  std::uint32_t previous = 0;
  while (const auto field = take_raw_field(fields)) {
    if (field->wire_type == WireType::Group || tag_of(*field) < previous) return false;
    previous = tag_of(*field);
  }
  return true;
}

void append_in_order(std::string& out, std::string_view fields) {
  std::vector<RawField> sorted;
  while (const auto field = take_raw_field(fields)) sorted.push_back(*field);
  std::ranges::stable_sort(sorted, {}, tag_of);
  for (const RawField& field : sorted) {
    if (field.wire_type != WireType::Group) {
      out += field.encoded;
      continue;
    }
    append_varint(out, tag_of(field));
    append_in_order(out, field.contents);
    append_varint(out, make_tag(field.number, end_group_wire_type));
  }
}

}  // namespace

std::string_view in_canonical_order(std::string_view fields, std::string& scratch) {
  if (is_plainly_in_order(fields)) return fields;
  scratch.clear();
  append_in_order(scratch, fields);
  return scratch;
}

}  // namespace anymsg::detail
