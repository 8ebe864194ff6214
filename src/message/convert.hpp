// Between public values and stored ones. `element` is the field that describes one value.
#pragma once

#include <anymsg/value.hpp>

#include "message/access.hpp"

namespace anymsg::detail {

/// The value in a slot, list element or map cell.
Value read_value(const char* slot, const FieldDef& element) noexcept;

/// The field's value, or its default.
Value read_field(const Node& node, const FieldDef& field) noexcept;

/// Checks and converts `value`, or throws `UsageError`. The cell borrows from `value`.
/// `depth` is that of the message that is to hold it.
Cell checked_cell(const Value& value, const FieldDef& element, std::size_t depth);

/// As `checked_cell`, but the cell owns a copy.
Cell owned_cell(const Value& value, const FieldDef& element, WriteContext context);

/// Throws `UsageError` if `node`, placed at `depth`, would reach past `nesting_ceiling`.
void check_nesting(const Node& node, const MessageDef& type, std::size_t depth);

/// The context for a message directly inside that of `parent`, under the same check.
WriteContext child_context(WriteContext parent);

/// Throws `UsageError` unless `element` holds messages.
const MessageDef& message_type_of(const FieldDef& element);

/// False only if `source` is in another message than `target`.
bool may_overlap(MessageRef target, MessageView source);

[[noreturn]] void reject_other_type(const MessageDef& expected, const MessageDef& given);

/// Throws `UsageError` unless the two are one type.
inline void check_same_type(const MessageDef& expected, const MessageDef& given) {
  if (&expected != &given) reject_other_type(expected, given);
}

}  // namespace anymsg::detail
