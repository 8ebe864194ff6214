#include "message/required.hpp"

#include "base/failure.hpp"

namespace anymsg::detail {
namespace {

void report_missing(const Node& node, const MessageDef& type);

void report_missing_inside(const Node& node, const FieldDef& field) {
  const FieldDef& element = field.element();
  if (element.kind != Kind::Message) return;
  if (field.is_map()) {
    node.map(field)->for_each([&](const MapBlock::Entry& entry) {
      within(EntryStep{field, entry.key},
             [&] { report_missing(*entry.value.node(), *element.message); });
    });
  } else if (field.is_list()) {
    const auto children = node.list(field)->elements<Node*>();
    for (std::size_t index = 0; index < children.size(); ++index) {
      within(index, [&] { report_missing(*children[index], *element.message); });
    }
  } else {
    report_missing(*node.child(field), *element.message);
  }
}

void report_missing(const Node& node, const MessageDef& type) {
  for (const FieldDef& field : type.declared()) {
    within(field, [&] {
      if (node.has(field)) return report_missing_inside(node, field);
      if (field.is_required) fail(ErrorCode::MissingRequired, "this required field is missing");
    });
  }
}

}  // namespace

bool is_initialized(const Node& node, const MessageDef& type) {
  if (!type.reaches_required) return true;
  bool is_complete = has_own_required(node, type);
  for_each_child(node, type, [&](const Node& child, const MessageDef& child_type) {
    is_complete = is_complete && is_initialized(child, child_type);
  });
  return is_complete;
}

void check_required(const Node& node, const MessageDef& type) {
  if (!is_initialized(node, type)) report_missing(node, type);
}

}  // namespace anymsg::detail
