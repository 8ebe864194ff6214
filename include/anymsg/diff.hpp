#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <anymsg/message.hpp>
#include <anymsg/result.hpp>

namespace anymsg {

enum class ChangeKind : std::uint8_t { Added, Removed, Changed };

/// Its values borrow from the messages that were compared.
struct Change {
  ChangeKind kind = ChangeKind::Changed;
  /// A `FieldPath` into the second message if `kind` is `Added`, and otherwise into the first.
  std::string path{};
  /// Empty for unknown fields. Then `path` ends in `@unknown`, and the values are messages that
  /// hold nothing else.
  std::optional<Field> field{};
  std::optional<Value> before{};
  std::optional<Value> after{};
  /// Owns what the values borrow from, where that is not one of the two messages.
  std::vector<std::shared_ptr<const DynamicMessage>> payloads{};
};

struct ListKey {
  std::string list{};   ///< The path of a list of messages: `graph_def.node`.
  std::string field{};  ///< The field that identifies an element: `name`.
};

/// In these paths `[*]` may be left out.
struct DiffOptions {
  /// The elements of these lists are matched by key, and their order does not count.
  std::vector<ListKey> keys{};
  std::vector<std::string> ignore{};
  /// Floats that are at most this far apart count as equal.
  double tolerance = 0;
  /// Compare the payloads of `Any` as messages, where the pool has their type.
  bool inside_any = false;
};

/// What turns `before` into `after`. Lists are aligned, so one insertion is one change. With no
/// options the result is empty exactly when `before == after`.
///
/// The error is that of a bad path in `options`. Messages of different types are misuse.
ANYMSG_API Result<std::vector<Change>> diff(MessageView before, MessageView after,
                                            const DiffOptions& options = {});

}  // namespace anymsg
