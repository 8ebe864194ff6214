#include "message/convert.hpp"

#include <anymsg/limits.hpp>

#include "base/utf8.hpp"
#include "message/copy.hpp"

namespace anymsg::detail {
namespace {

Value scalar_value(std::uint64_t bits, const FieldDef& element) noexcept {
  return Access::scalar(element.kind, static_cast<std::uint64_t>(to_number(bits, element.storage)),
                        &element);
}

[[noreturn]] void reject_depth() {
  misuse("messages cannot be nested past the limit of ", nesting_ceiling, " levels");
}

std::uint64_t enum_bits(const Value& value, const FieldDef& element) {
  const EnumDef& enumeration = *element.enumeration;
  if (value.kind() == Kind::Enum && Access::source(value)->type_name() != element.type_name()) {
    misuse("expected a value of ", element.type_name(), ", not of ",
           Access::source(value)->type_name());
  }
  std::uint64_t number = 0;
  if (value.kind() == Kind::String) {
    const auto name = value.as<std::string_view>();
    const EnumValue* const named = enumeration.by_name.find(name);
    if (named == nullptr) misuse(enumeration.no_such_name(name));
    number = static_cast<std::uint64_t>(named->number);
  } else if (value.kind() == Kind::Int64 && enumeration.declares(value.as<std::int64_t>())) {
    number = Access::bits(value);  // As `EnumValue::number` has it, even for a large `ulong`.
  } else {
    number = Access::to_integer(value, range_of(element.storage));
  }
  if (!enumeration.accepts(static_cast<std::int64_t>(number))) {
    misuse("closed enum ", enumeration.full_name, " has no value ",
           static_cast<std::int64_t>(number));
  }
  return to_stored_bits(number, element.storage);
}

Cell text_cell(const Value& value, const FieldDef& element) {
  const auto text = value.as<std::string_view>();
  if (text.size() > size_ceiling) misuse("a string cannot be longer than 2 GiB");
  if (element.encoding == Encoding::Utf8 && !is_utf8(text)) {
    misuse("the text is not UTF-8 at byte ", valid_utf8_size(text));
  }
  return Cell::of_borrowed_text(text);
}

Cell message_cell(const Value& value, const FieldDef& element, std::size_t depth) {
  const auto message = value.as<MessageView>();
  check_same_type(*element.message, Access::type(message));
  check_nesting(Access::node(message), *element.message, depth + 1);
  return Cell::of_node(const_cast<Node*>(&Access::node(message)));
}

Cell convert(const Value& value, const FieldDef& element, std::size_t depth) {
  if (value.kind() == element.kind && is_scalar(element.kind)) {
    return Cell::of_bits(to_stored_bits(Access::bits(value), element.kind));
  }
  switch (element.kind) {
    case Kind::Bool: return Cell::of_bits(value.as<bool>() ? 1 : 0);
    case Kind::Float: return Cell::of_bits(std::bit_cast<std::uint32_t>(value.as<float>()));
    case Kind::Double: return Cell::of_bits(std::bit_cast<std::uint64_t>(value.as<double>()));
    case Kind::Enum: return Cell::of_bits(enum_bits(value, element));
    case Kind::String:
    case Kind::Bytes: return text_cell(value, element);
    case Kind::Message: return message_cell(value, element, depth);
    default:
      return Cell::of_bits(
          to_stored_bits(Access::to_integer(value, range_of(element.kind)), element.kind));
  }
}

}  // namespace

Value read_value(const char* slot, const FieldDef& element) noexcept {
  if (element.storage == Kind::String) return Access::text(text_at(slot), element);
  if (element.storage == Kind::Message) return MessageView(&node_at(slot), element.message);
  return scalar_value(load_bits(slot, element.width), element);
}

Value read_field(const Node& node, const FieldDef& field) noexcept {
  if (field.is_list()) return ListView(&node, &field);
  if (field.is_map()) return MapView(&node, &field);
  if (node.has(field)) return read_value(node.slot(field), field);
  if (field.storage == Kind::String) return Access::text(field.details().default_text, field);
  if (field.storage == Kind::Message) return MessageView(field.message->empty_node, field.message);
  return scalar_value(field.default_bits, field);
}

Cell checked_cell(const Value& value, const FieldDef& element, std::size_t depth) {
  try {
    return convert(value, element, depth);
  } catch (const UsageError& error) {
    misuse(element.full_name(), ": ", error.error().message);
  }
}

Cell owned_cell(const Value& value, const FieldDef& element, WriteContext context) {
  const Cell borrowed = checked_cell(value, element, context.depth);
  if (element.storage == Kind::String) {
    return Cell::of_changing_text(borrowed.text(), *context.arena);
  }
  return clone_value(borrowed, element, *context.arena);
}

void check_nesting(const Node& node, const MessageDef& type, std::size_t depth) {
  if (depth > nesting_ceiling) reject_depth();
  for_each_child(node, type, [&](const Node& child, const MessageDef& child_type) {
    check_nesting(child, child_type, depth + 1);
  });
}

WriteContext child_context(WriteContext parent) {
  if (parent.depth >= nesting_ceiling) reject_depth();
  return {.arena = parent.arena, .depth = parent.depth + 1};
}

const MessageDef& message_type_of(const FieldDef& element) {
  if (element.kind != Kind::Message) {
    misuse(element.full_name(), " holds ", element.type_name(), ", not messages");
  }
  return *element.message;
}

bool may_overlap(MessageRef target, MessageView source) {
  return Access::context(target).arena->may_contain(Access::node(source).bytes(),
                                                    Access::type(source).node_size);
}

void reject_other_type(const MessageDef& expected, const MessageDef& given) {
  if (expected.full_name == given.full_name) {
    misuse("this ", given.full_name,
           " is of another pool; serialize it and parse it with this one");
  }
  misuse("expected a message of type ", expected.full_name, ", not ", given.full_name);
}

}  // namespace anymsg::detail
