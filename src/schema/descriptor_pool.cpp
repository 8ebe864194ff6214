#include <algorithm>

#include <anymsg/descriptor_pool.hpp>

#include "base/failure.hpp"
#include "schema/tables.hpp"

namespace anymsg {
namespace {

using namespace detail;

bool ends_with_name(std::string_view full_name, std::string_view name) {
  return full_name == name ||
         (full_name.ends_with(name) && full_name[full_name.size() - name.size() - 1] == '.');
}

bool is_built_in(const MessageDef* type) { return type->is_built_in; }
bool is_built_in(const EnumDef* type) { return type->full_name.starts_with("google.protobuf."); }

/// The user's own types come before the built-in ones, so `Value` can mean theirs.
template <class Def>
std::vector<const Def*> matches(const NameIndex<Def>& index, std::string_view name) {
  std::vector<const Def*> found;
  for (const auto& entry : index.entries()) {
    if (ends_with_name(entry.name, name)) found.push_back(entry.def);
  }
  const auto built_in = [](const Def* def) { return is_built_in(def); };
  if (!std::ranges::all_of(found, built_in)) std::erase_if(found, built_in);
  return found;
}

template <class Def>
const Def& look_up(const NameIndex<Def>& index, std::span<const UnavailableType> unavailable,
                   std::string_view name, std::string_view what) {
  if (name.starts_with('.')) name.remove_prefix(1);
  if (const Def* const exact = index.find(name)) return *exact;

  const std::vector<const Def*> found = matches(index, name);
  for (const UnavailableType& type : unavailable) {
    if (type.full_name == name ||
        (ends_with_name(type.full_name, name) && (found.empty() || is_built_in(found[0])))) {
      fail(type.cause->code, type.full_name, " did not load: ", type.cause->to_string());
    }
  }
  if (found.empty()) {
    fail(ErrorCode::UnknownType, "the schemas have no ", what, " ", excerpt(name),
         suggestion(name, index.names()));
  }
  if (found.size() > 1) {
    std::vector<std::string> names;
    names.reserve(found.size());
    for (const Def* const def : found) names.emplace_back(def->full_name);
    fail(ErrorCode::UnknownType, excerpt(name), " could be any of ", listed(names));
  }
  return *found.front();
}

template <class Handle, class Def>
std::vector<Handle> sorted_handles(const NameIndex<Def>& index) {
  auto entries = index.entries();
  std::ranges::sort(entries, {}, &NameIndex<Def>::Entry::name);
  std::vector<Handle> handles;
  handles.reserve(entries.size());
  for (const auto& entry : entries) handles.emplace_back(entry.def);
  return handles;
}

}  // namespace

Result<MessageType> DescriptorPool::message_type(std::string_view name) const {
  return guarded([&] {
    return MessageType(&look_up(def_->messages_by_name, def_->unavailable, name, "message type"));
  });
}

Result<EnumType> DescriptorPool::enum_type(std::string_view name) const {
  return guarded([&] { return EnumType(&look_up(def_->enums_by_name, {}, name, "enum")); });
}

std::optional<MessageType> DescriptorPool::find_message_type(std::string_view full_name) const {
  const MessageDef* const type = def_->messages_by_name.find(full_name);
  return type != nullptr ? std::optional(MessageType(type)) : std::nullopt;
}

std::optional<Field> DescriptorPool::find_extension(std::string_view full_name) const {
  const FieldDef* const field = def_->extensions_by_name.find(full_name);
  return field != nullptr ? std::optional(Field(field)) : std::nullopt;
}

std::vector<MessageType> DescriptorPool::message_types() const {
  return sorted_handles<MessageType>(def_->messages_by_name);
}

std::vector<EnumType> DescriptorPool::enum_types() const {
  return sorted_handles<EnumType>(def_->enums_by_name);
}

std::vector<Field> DescriptorPool::extensions() const {
  return sorted_handles<Field>(def_->extensions_by_name);
}

}  // namespace anymsg
