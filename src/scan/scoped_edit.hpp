// An edit whose path starts from an element, or goes into decoded bytes, is made as a series of
// plain edits of the whole record. Those can then be made again in the record's text.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <anymsg/field_path.hpp>
#include <anymsg/writer.hpp>

#include "path/held_value.hpp"
#include "path/scope.hpp"

namespace anymsg::detail {

struct PlainEdit {
  FieldPath path;
  std::optional<std::string> value;  ///< As in `Edit`.
  const HeldValue* known = nullptr;  ///< The same value, if it has been read already.
};

class ScopedEdit {
 public:
  /// `scope` must outlive this.
  ScopedEdit(const Scope& scope, const Edit& edit);

  [[nodiscard]] std::string_view text() const { return whole_.path.text(); }

  /// Calls `make` with each plain edit, which must make it in `record` and return how many values
  /// it matched. `element` leads to the element, and is empty without `each`. Returns the number of
  /// matches.
  std::size_t apply(MessageView record, Steps element,
                    const std::function<std::size_t(const PlainEdit&)>& make) const;

 private:
  /// `message` is what the steps before `start` lead to.
  std::size_t apply_from(MessageView message, Steps steps, std::size_t start,
                         const std::function<std::size_t(const PlainEdit&)>& make) const;

  const Scope& scope_;
  std::unique_ptr<const HeldValue> value_;
  PlainEdit whole_;  ///< Its path starts from the element, and may go into decoded bytes.
};

/// Makes the edit, and returns how many values it matched. `dropped` is as for `set_json`.
std::size_t make_edit(const PlainEdit& edit, MessageRef message,
                      std::vector<DroppedValue>* dropped);

}  // namespace anymsg::detail
