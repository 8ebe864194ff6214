#include <algorithm>
#include <vector>

#include <anymsg/unknown_fields.hpp>

#include "base/failure.hpp"
#include "base/raw_field.hpp"
#include "base/varint.hpp"
#include "message/unknown_order.hpp"

namespace anymsg {
namespace {

using namespace detail;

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

RawField field_at(std::string_view fields, std::size_t cursor) {
  fields.remove_prefix(cursor);
  const auto field = take_raw_field(fields);
  if (!field) misuse("an iterator over unknown fields was used past its end");
  return *field;
}

}  // namespace

std::string_view detail::in_canonical_order(std::string_view fields, std::string& scratch) {
  if (is_plainly_in_order(fields)) return fields;
  scratch.clear();
  append_in_order(scratch, fields);
  return scratch;
}

std::uint64_t UnknownField::integer() const {
  if (wire_type_ == WireType::LengthDelimited || wire_type_ == WireType::Group) {
    misuse("unknown field ", number_, " is not an integer");
  }
  return integer_;
}

std::string_view UnknownField::bytes() const {
  if (wire_type_ != WireType::LengthDelimited) {
    misuse("unknown field ", number_, " is not length-delimited");
  }
  return contents_;
}

UnknownFields UnknownField::group() const {
  if (wire_type_ != WireType::Group) misuse("unknown field ", number_, " is not a group");
  return UnknownFields(contents_);
}

UnknownField UnknownFields::element_at(std::size_t cursor) const {
  const RawField raw = field_at(bytes_, cursor);
  UnknownField field;
  field.number_ = raw.number;
  field.wire_type_ = raw.wire_type;
  field.integer_ = raw.integer;
  field.contents_ = raw.contents;
  return field;
}

std::size_t UnknownFields::cursor_after(std::size_t cursor) const {
  return cursor + field_at(bytes_, cursor).encoded.size();
}

}  // namespace anymsg
