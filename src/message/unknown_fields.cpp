#include <anymsg/unknown_fields.hpp>

#include "base/failure.hpp"
#include "base/raw_field.hpp"

namespace anymsg {
namespace {

using namespace detail;

RawField field_at(std::string_view fields, std::size_t cursor) {
  fields.remove_prefix(cursor);
  const auto field = take_raw_field(fields);
  if (!field) misuse("an iterator over unknown fields was used past its end");
  return *field;
}

}  // namespace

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
