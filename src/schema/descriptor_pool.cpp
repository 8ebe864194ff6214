#include <algorithm>

#include <anymsg/descriptor_pool.hpp>

#include "base/failure.hpp"
#include "schema/pool.hpp"

namespace anymsg {
namespace {

using namespace detail;

/// Expands a short name to the one full name that ends in it. Returns `name` if there is none, and
/// fails if there are several. The user's own types come before the built-in ones, so `Value` can
/// mean theirs.
std::string_view expand(const PoolDef& pool, std::string_view name, SymbolKind kind) {
  std::vector<DeclaredName> found = pool.names(kind);
  if (std::ranges::count(found, name, &DeclaredName::full_name) > 0) return name;
  std::erase_if(found, [&](DeclaredName each) { return !ends_with_parts(each.full_name, name); });
  const auto drop_unless_all = [&](const auto& is_second_best) {
    if (!std::ranges::all_of(found, is_second_best)) std::erase_if(found, is_second_best);
  };
  drop_unless_all([](DeclaredName each) { return each.is_built_in; });
  drop_unless_all(
      [&](DeclaredName each) { return pool.protobuf->fault_of(each.full_name) != nullptr; });
  if (found.size() <= 1) return found.empty() ? name : found.front().full_name;

  std::vector<std::string> names;
  names.reserve(found.size());
  for (const DeclaredName& each : found) names.emplace_back(each.full_name);
  fail(ErrorCode::UnknownType, excerpt(name), " could be any of ", listed(names));
}

template <class Def>
using Find = const Def* (PoolDef::*)(std::string_view) const;

template <class Def>
const Def* look_up(const PoolDef& pool, Find<Def> find, std::string_view name, SymbolKind kind) {
  if (name.starts_with('.')) name.remove_prefix(1);
  if (const Def* const exact = (pool.*find)(name)) return exact;
  name = expand(pool, name, kind);
  if (const Def* const expanded = (pool.*find)(name)) return expanded;
  pool.reject_name(name, kind);
}

template <class Handle, class FindDef>
std::vector<Handle> handles(const PoolDef& pool, SymbolKind kind, const FindDef& find) {
  std::vector<Handle> all;
  for (const DeclaredName& each : pool.names(kind)) {
    if (const auto* const def = find(each.full_name)) all.emplace_back(def);
  }
  return all;
}

}  // namespace

Result<MessageType> DescriptorPool::message_type(std::string_view name) const {
  return guarded([&] {
    return MessageType(look_up(*def_, &PoolDef::find_message, name, SymbolKind::Message));
  });
}

Result<EnumType> DescriptorPool::enum_type(std::string_view name) const {
  return guarded(
      [&] { return EnumType(look_up(*def_, &PoolDef::find_enum, name, SymbolKind::Enum)); });
}

Result<Service> DescriptorPool::service(std::string_view name) const {
  return guarded([&] {
    name = expand(*def_, name.substr(name.starts_with('.') ? 1 : 0), SymbolKind::Service);
    if (const std::optional<Origin> found = def_->protobuf->find_service(name)) {
      return Service(*found);
    }
    def_->reject_name(name, SymbolKind::Service);
  });
}

Result<Method> DescriptorPool::method(std::string_view name) const {
  return guarded([&] {
    const std::string_view path = name.substr(name.starts_with('/') ? 1 : 0);
    const std::size_t split = path.find_last_of("/.");
    if (split == path.npos) {
      fail(ErrorCode::UnknownType, excerpt(name), " lacks a service; write Service/Method");
    }
    const Service owner = value_or_fail(service(path.substr(0, split)));
    const std::string_view own_name = path.substr(split + 1);
    if (const std::optional<Method> found = owner.find_method(own_name)) return *found;
    fail(ErrorCode::UnknownType, owner.full_name(), " has no method ", excerpt(own_name));
  });
}

std::optional<MessageType> DescriptorPool::find_message_type(std::string_view full_name) const {
  const MessageDef* const type = def_->find_message(full_name);
  return type != nullptr ? std::optional(MessageType(type)) : std::nullopt;
}

std::optional<Field> DescriptorPool::find_extension(std::string_view full_name) const {
  const FieldDef* const field = def_->protobuf->find_extension(full_name);
  return field != nullptr ? std::optional(Field(field)) : std::nullopt;
}

std::vector<MessageType> DescriptorPool::message_types() const {
  return handles<MessageType>(*def_, SymbolKind::Message,
                              [&](std::string_view name) { return def_->find_message(name); });
}

std::vector<EnumType> DescriptorPool::enum_types() const {
  return handles<EnumType>(*def_, SymbolKind::Enum,
                           [&](std::string_view name) { return def_->find_enum(name); });
}

std::vector<Field> DescriptorPool::extensions() const {
  return handles<Field>(*def_, SymbolKind::Extension, [&](std::string_view name) {
    return def_->protobuf->find_extension(name);
  });
}

std::vector<Service> DescriptorPool::services() const {
  std::vector<Service> all;
  for (const DeclaredName& each : def_->names(SymbolKind::Service)) {
    if (const std::optional<Origin> found = def_->protobuf->find_service(each.full_name)) {
      all.emplace_back(*found);
    }
  }
  return all;
}

std::vector<SchemaFile> DescriptorPool::files() const {
  std::vector<SchemaFile> all;
  for (const FileDef* const file : def_->protobuf->files()) all.emplace_back(origin_of(*file));
  for (const FlatFile& file : def_->flat_files) all.emplace_back(origin_of(file.def));
  std::ranges::sort(all, {}, &SchemaFile::name);
  return all;
}

std::optional<SchemaFile> DescriptorPool::find_file(std::string_view name) const {
  for (const FlatFile& file : def_->flat_files) {
    if (file.def.name == name) return SchemaFile(origin_of(file.def));
  }
  const FileDef* const file = def_->protobuf->find_file(name);
  return file != nullptr ? std::optional(SchemaFile(origin_of(*file))) : std::nullopt;
}

std::vector<MissingImport> DescriptorPool::missing_imports() const {
  return def_->protobuf->missing_imports();
}

DescriptorExport DescriptorPool::export_descriptors() const {
  DescriptorExport exported = def_->protobuf->export_files();
  if (const auto count = def_->flat_messages_by_name.entries().size(); count > 0) {
    exported.omissions.push_back({.code = ErrorCode::Unsupported,
                                  .message = concat("left out ", counted(count, "FlatBuffers type"),
                                                    ", which a descriptor set cannot hold")});
  }
  return exported;
}

std::string DescriptorPool::to_descriptor_set() const { return export_descriptors().bytes; }

}  // namespace anymsg
