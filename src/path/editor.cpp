#include "path/editor.hpp"

#include <algorithm>
#include <map>

#include <anymsg/binary.hpp>
#include <anymsg/json.hpp>

#include "base/failure.hpp"
#include "message/access.hpp"
#include "message/convert.hpp"
#include "message/edit.hpp"
#include "select/find.hpp"

namespace anymsg::detail {
namespace {

/// Sets each match to a value or, without one, clears it.
class Editor {
 public:
  Editor(const HeldValue* value, EditOptions options) : value_(value), options_(options) {}

  std::size_t edit(MessageRef message, Steps steps, const Place& parent, bool may_create,
                   PathDepth depth) const {
    const PathStep& step = steps.front();
    const Place place{&parent, step.field, step.payload_type};
    if (step.payload_type != nullptr) return edit_payload(message, steps, place, may_create, depth);
    if (step.adds_element) return add_element(message, steps, place, depth);
    if (step.selector != Selector::None) {
      return edit_elements(message, steps, place, may_create, depth);
    }
    const Field field(step.field);
    if (steps.size() > 1) {
      if (!message.has(field) && !creates(steps, may_create)) return 0;
      return edit(message.mutable_message(field), steps.subspan(1), place, may_create,
                  depth.deeper());
    }
    note(place);
    if (value_ == nullptr) {
      message.clear(field);
    } else if (options_.appends && field.is_list()) {
      message.mutable_list(field).add(value_->get());
    } else {
      message.set(field, value_->get());
    }
    return 1;
  }

 private:
  void note(const Place& place) const {
    if (options_.edited != nullptr) options_.edited->push_back(exact_path(place));
  }

  /// Whether the steps would match once what is missing had been made.
  [[nodiscard]] bool creates(Steps steps, bool may_create) const {
    return value_ != nullptr && may_create && std::ranges::all_of(steps, [](const PathStep& step) {
             return step.payload_type == nullptr &&
                    (step.selector == Selector::None || step.selector == Selector::Key ||
                     step.adds_element);
           });
  }

  std::size_t edit_payload(MessageRef any, Steps steps, const Place& place, bool may_create,
                           PathDepth depth) const {
    const std::optional<AnyPayload> opened =
        unpack(Access::node(any), Access::type(any), depth, place.payload_type);
    if (!opened) return 0;
    DynamicMessage& payload = *opened->message();
    std::size_t count = 1;
    if (steps.size() > 1) {
      count = edit(payload, steps.subspan(1), place, may_create, depth.inside(*opened));
    } else {
      note(place);
      value_ != nullptr ? payload.copy_from(value_->get().as<MessageView>()) : payload.clear();
    }
    if (count > 0) any.set(Field(place.field), to_binary(payload, {.allow_partial = true}).value());
    return count;
  }

  std::size_t add_element(MessageRef message, Steps steps, const Place& place,
                          PathDepth depth) const {
    if (!creates(steps, true)) return 0;
    ListRef list = message.mutable_list(Field(place.field));
    const Place added = place.element(Cell::of_bits(list.size()));
    if (steps.size() > 1) {
      return edit(list.add_message(), steps.subspan(1), added, true, depth.deeper());
    }
    list.add(value_->get());
    note(added);
    return 1;
  }

  std::size_t edit_elements(MessageRef message, Steps steps, const Place& place, bool may_create,
                            PathDepth depth) const {
    const PathStep& step = steps.front();
    const FieldDef& field = *step.field;
    std::vector<Cell> positions;
    for_each_selected(Access::node(message), step, [&](const Cell& position, const char* /*slot*/) {
      positions.push_back(position);
    });
    if (positions.empty() && creates(steps, may_create)) {
      positions.push_back(step.literal.cell(field.map_key()));
    }
    if (steps.size() > 1) {
      std::size_t count = 0;
      const bool may_create_below =
          may_create && step.selector != Selector::All && step.selector != Selector::Slice;
      for (const Cell& position : positions) {
        count += edit(element_at(message, field, position), steps.subspan(1),
                      place.element(position), may_create_below, depth.deeper());
      }
      return count;
    }
    for (const Cell& position : positions) note(place.element(position));
    if (field.is_list() && value_ == nullptr && !positions.empty()) {
      return remove_all(message, field, positions);
    }
    for (const Cell& position : positions) replace(message, field, position);
    return positions.size();
  }

  static Value key_of(const Cell& position, const FieldDef& map) {
    return read_value(slot_of(position), map.map_key());
  }

  static MessageRef element_at(MessageRef message, const FieldDef& field, const Cell& position) {
    return field.is_map()
               ? message.mutable_map(Field(&field)).mutable_message(key_of(position, field))
               : message.mutable_list(Field(&field)).mutable_message(position.low);
  }

  void replace(MessageRef message, const FieldDef& field, const Cell& position) const {
    if (value_ == nullptr) {
      message.mutable_map(Field(&field)).erase(key_of(position, field));
    } else if (field.is_map()) {
      message.mutable_map(Field(&field)).insert(key_of(position, field), value_->get());
    } else {
      message.mutable_list(Field(&field)).set(position.low, value_->get());
    }
  }

  static std::size_t remove_all(MessageRef message, const FieldDef& field,
                                std::span<const Cell> doomed) {
    std::vector<std::size_t> kept;
    for (std::size_t index = 0; index < Access::node(message).list_size(field); ++index) {
      if (!std::ranges::binary_search(doomed, index, {}, &Cell::low)) kept.push_back(index);
    }
    keep_elements(Access::mutable_node(message), field, kept, *Access::context(message).arena);
    return doomed.size();
  }

  const HeldValue* value_;
  EditOptions options_;
};

/// A path with `..` ends in fields of several types, so its matches are edited one by one. Later
/// ones go first, so that no edit moves or removes a place that is still to come.
std::size_t edit_at_any_depth(MessageRef message, Steps steps, const ValueFor& value_for,
                              EditOptions options) {
  std::vector<ExactPath> paths;
  std::map<std::pair<const FieldDef*, const MessageDef*>, HeldValue> values;
  for_each_match(Access::node(message), Access::type(message), steps, {}, [&](const Match& match) {
    const PathStep& last = paths.emplace_back(exact_path(match.place)).back();
    if (value_for && !values.contains({last.field, last.payload_type})) {
      values.emplace(std::pair(last.field, last.payload_type), value_for(last));
    }
    return true;
  });
  std::ranges::stable_sort(paths, {}, &ExactPath::size);
  std::size_t count = 0;
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
    const HeldValue* const value =
        value_for ? &values.at({path->back().field, path->back().payload_type}) : nullptr;
    count += Editor(value, options).edit(message, *path, {}, false, {});
  }
  return count;
}

}  // namespace

PathStep exact_step(PathStep step, const Cell& position) {
  const FieldDef& field = *step.field;
  step.selector = field.is_map() ? Selector::Key : Selector::Index;
  if (field.is_map() && field.map_key().storage == Kind::String) {
    step.literal.text = position.text();
  } else {
    step.literal.bits = position.low;
    step.first = static_cast<std::int64_t>(position.low);
  }
  return step;
}

ExactPath exact_path(const Place& place) {
  if (place.field == nullptr) return {};
  ExactPath steps = exact_path(*place.parent);
  const PathStep step{.field = place.field, .payload_type = place.payload_type};
  steps.push_back(place.is_element ? exact_step(step, place.position) : step);
  return steps;
}

ValueFor value_in_json(std::string_view json, std::vector<DroppedValue>* dropped) {
  return [json, dropped](const PathStep& last) {
    if (last.payload_type != nullptr) {
      return HeldValue(
          value_or_fail(parse_json(MessageType(last.payload_type), json, {.dropped = dropped})));
    }
    return HeldValue::from_json(*last.field, last.selector != Selector::None, json, dropped);
  };
}

std::size_t edit_matches(MessageRef message, const CompiledPath& path, const ValueFor& value_for,
                         EditOptions options) {
  check_same_type(Access::def(path.type), Access::type(message));
  if (path.steps.back().routes != nullptr) {
    return edit_at_any_depth(message, path.steps, value_for, options);
  }
  // The value is checked before anything changes, and as a copy it is safe from edits to its
  // source.
  const std::optional<HeldValue> value =
      value_for ? std::optional(value_for(path.steps.back())) : std::nullopt;
  return Editor(value ? &*value : options.value, options).edit(message, path.steps, {}, true, {});
}

std::size_t edit_from_input(MessageRef message, const CompiledPath& path, const ValueFor& value_for,
                            EditOptions options) {
  return within(path.text, [&] {
    if (Access::context(message).depth + path.steps.size() + Limits{}.max_depth > nesting_ceiling) {
      fail(ErrorCode::LimitExceeded, "the path and its value could nest past the limit of ",
           nesting_ceiling, " levels");
    }
    return edit_matches(message, path, value_for, options);
  });
}

}  // namespace anymsg::detail
