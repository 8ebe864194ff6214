// Changing what a path names.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <anymsg/dropped_value.hpp>

#include "path/held_value.hpp"
#include "select/place.hpp"
#include "select/steps.hpp"

namespace anymsg::detail {

/// Gives the value for a path that ends in this step, or throws.
using ValueFor = std::function<HeldValue(const PathStep& last)>;

/// Reads the value as `FieldPath::set_json` does. `json` must outlive the result.
ValueFor value_in_json(std::string_view json, std::vector<DroppedValue>* dropped);

/// A path to one place: each of its selectors is an index from the start, or a key.
using ExactPath = std::vector<PathStep>;

ExactPath exact_path(const Place& place);
/// Makes a step into a list or map take only the element at that index or key.
PathStep exact_step(PathStep step, const Cell& position);

struct EditOptions {
  bool appends = false;  ///< A list that the path ends in gets the value as one more element.
  /// If given, this gets the path of each edited place, with its indexes from before the edit.
  std::vector<ExactPath>* edited = nullptr;
  /// If given, this is the value, and none is asked for. The path must not have `..`.
  const HeldValue* value = nullptr;
};

/// Sets each match or, without a value, clears it. Returns how many there were.
std::size_t edit_matches(MessageRef message, const CompiledPath& path, const ValueFor& value_for,
                         EditOptions options = {});

/// As `edit_matches`, for a path and value that come from input. Nesting too deep is then a failure
/// rather than misuse, and each failure names the path.
std::size_t edit_from_input(MessageRef message, const CompiledPath& path, const ValueFor& value_for,
                            EditOptions options = {});

}  // namespace anymsg::detail
