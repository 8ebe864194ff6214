// The compiled form of a path, which FieldPath, diff and FieldMask share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <anymsg/dynamic_message.hpp>

#include "message/node.hpp"

namespace anymsg::detail {

/// A scalar or string, as a path spells it out.
struct Literal {
  std::uint64_t bits = 0;
  std::string text;

  [[nodiscard]] Cell cell(const FieldDef& element) const noexcept {
    return element.storage == Kind::String ? Cell::of_borrowed_text(text) : Cell::of_bits(bits);
  }
};

enum class Selector : std::uint8_t { None, All, Index, Key, Where };

struct PathStep {
  const FieldDef* field = nullptr;           ///< For a step into an Any, its `value`.
  const MessageDef* payload_type = nullptr;  ///< Only for a step into an Any.
  Selector selector = Selector::None;
  const FieldDef* where = nullptr;
  Literal literal{};  ///< The index, the key, or what `where` must equal.

  /// For an element of the step's list or map. `position` is its index or key.
  [[nodiscard]] bool selects(const Cell& position, const char* slot) const noexcept;
};

struct CompiledPath {
  MessageType type;
  std::string text;
  std::vector<PathStep> steps;
};

enum class Subscripts : std::uint8_t {
  Needed,   ///< To go into a list or map.
  Implied,  ///< A list or map without one means all of its elements.
  Refused,
};

/// Fails with the column in `text`.
CompiledPath compile_path(const MessageType& type, std::string_view text, Subscripts subscripts);

/// Adds a name to a path.
inline void append_step(std::string& path, std::string_view step) {
  path.append(path.empty() ? "" : ".").append(step);
}

/// One value of a field, parsed from JSON into a message that holds nothing else.
class HeldValue {
 public:
  /// `is_element` means one value of a list or map, not all of it. Both check the value: the first
  /// throws `UsageError`, and the second `Failure`.
  HeldValue(const FieldDef& field, bool is_element, const Value& value);
  static HeldValue from_json(const FieldDef& field, bool is_element, std::string_view json);

  [[nodiscard]] Value get() const;

 private:
  HeldValue(const FieldDef& field, bool is_element);

  const FieldDef& field_;
  bool is_in_list_;
  DynamicMessage holder_;
};

}  // namespace anymsg::detail
