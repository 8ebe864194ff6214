#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include <anymsg/limits.hpp>

#include "message/access.hpp"
#include "message/required.hpp"

namespace anymsg::detail {

inline std::size_t memory_budget(const Limits& limits, std::size_t input_size) noexcept {
  const uint128 budget = uint128{limits.memory_per_input_byte} * input_size + limits.memory_base;
  return static_cast<std::size_t>(std::min<uint128>(budget, Arena::unlimited));
}

/// What every parser does around its own work: applies the limits for as long as it lives, and
/// copies the input if it may lie inside the message being written.
class ParseTarget {
 public:
  ANYMSG_INLINE ParseTarget(const MessageRef& target, std::string_view input, const Limits& limits)
      : node(Access::mutable_node(target)),
        type(Access::type(target)),
        arena(*Access::context(target).arena),
        max_depth(std::min(limits.max_depth, nesting_ceiling - Access::context(target).depth)),
        was_empty(node.is_empty(type)),
        input_(input) {
    const std::size_t max_size = std::min(limits.max_input_size, size_ceiling);
    if (input.size() > max_size) {
      fail(ErrorCode::LimitExceeded, "the input has ", input.size(),
           " bytes, past the size limit of ", max_size, " (Limits::max_input_size)");
    }
    if (!was_empty && arena.may_contain(input.data(), Arena::unlimited)) {
      copy_ = std::make_unique<const std::string>(input);
      input_ = *copy_;
    }
    arena.set_budget(memory_budget(limits, input.size()));
  }
  ParseTarget(const ParseTarget&) = delete;
  ParseTarget& operator=(const ParseTarget&) = delete;
  ANYMSG_INLINE ~ParseTarget() { arena.set_budget(Arena::unlimited); }

  [[nodiscard]] std::string_view input() const noexcept { return input_; }
  [[nodiscard]] bool input_is_copy() const noexcept { return copy_ != nullptr; }

  Node& node;
  const MessageDef& type;
  Arena& arena;
  const std::size_t max_depth;
  const bool was_empty;

 private:
  std::string_view input_;
  std::unique_ptr<const std::string> copy_;
};

/// The `parse_` form of a codec, given its `merge_` form.
template <class Merge>
Result<DynamicMessage> parse_new(const MessageType& type, const Merge& merge) {
  Result<DynamicMessage> result(std::in_place, type);
  if (const Result<void> merged = merge(MessageRef(*result)); !merged) result = merged.error();
  return result;
}

}  // namespace anymsg::detail
