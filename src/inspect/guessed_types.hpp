// The types that are concluded from evidence.
#pragma once

#include <deque>

#include <anymsg/infer.hpp>

#include "inspect/evidence.hpp"

namespace anymsg::detail {

struct GuessedType;

struct GuessedField {
  FieldType type = FieldType::Bytes;
  GuessedType* inside = nullptr;  ///< For a message or a group.
  bool is_repeated = false;
  bool is_packed = false;
  bool is_always_empty = false;      ///< It is bytes only for want of evidence.
  bool has_other_wire_type = false;  ///< Some of its data stays unknown.
  bool is_timestamp = false;
  bool may_be_map = false;
  bool has_several_entries = false;
  bool is_reordered_message = false;  ///< It is bytes only for want of `any_order`.
  std::uint64_t count = 0;
  std::string sample{};  ///< As source would spell it.
};

struct GuessedType {
  const MessageDef* known = nullptr;  ///< If set, `fields` are those that it lacks.
  std::map<std::uint32_t, GuessedField> fields{};
  std::uint64_t count = 0;
  GuessedType* joined_to = nullptr;  ///< A type that this one turned out to be.

  [[nodiscard]] GuessedType& resolved() {
    GuessedType* type = this;
    while (type->joined_to != nullptr) type = type->joined_to;
    return *type;
  }
};

struct GuessedTypes {
  std::deque<GuessedType> all;
  std::vector<GuessedType*> known;  ///< Those that have fields.
  std::vector<std::string> warnings;
};

GuessedTypes conclude(const Evidence& evidence, const InferOptions& options);

/// Joins each type that is clearly the same as one that it lies in.
void fold_recursion(GuessedTypes& types);

/// A copy of the pool of `root`, in which the known types have their new fields.
InferredSchema declare(GuessedTypes& types, const MessageType& root, const InferOptions& options);

}  // namespace anymsg::detail
