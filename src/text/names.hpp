// How the text format names a field, where that is not simply by its name.
#pragma once

#include <string>
#include <string_view>

#include "base/strings.hpp"
#include "schema/tables.hpp"

namespace anymsg::detail {

/// A group as proto2 declares them, with its type beside it and named alike. It goes by that type's
/// name.
inline bool is_group_like(const FieldDef& field) {
  if (field.encoding != Encoding::Group || field.is_extension) return false;
  const std::string_view type = field.message->full_name;
  return lower_case(last_part(type)) == field.name() &&
         type == concat(field.owner->full_name, ".", last_part(type));
}

/// An extension of a MessageSet that is declared inside its own type. It goes by that type's name.
inline bool is_message_set_member(const FieldDef& field) {
  return field.owner->is_message_set && field.shape == Shape::Message &&
         field.full_name == concat(field.message->full_name, ".", field.name());
}

}  // namespace anymsg::detail
