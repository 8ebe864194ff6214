#include "schema/tables.hpp"

#include "base/failure.hpp"

namespace anymsg::detail {

const EnumValue* EnumDef::find(std::int64_t number) const noexcept {
  // Most enums count up from zero.
  const auto position = static_cast<std::uint64_t>(number);
  if (position < by_number.size() && by_number[position]->number == number) {
    return by_number[position];
  }
  const auto found = std::ranges::lower_bound(by_number, number, {}, &EnumValue::number);
  return found != by_number.end() && (*found)->number == number ? *found : nullptr;
}

std::string EnumDef::no_such_name(std::string_view name) const {
  return concat(full_name, " has no value ", excerpt(name), suggestion(name, by_name.names()));
}

std::string FieldDef::path_step() const {
  return is_extension ? concat("(", full_name, ")") : std::string(name());
}

const FieldDef* MessageDef::find(std::uint32_t number) const noexcept {
  const auto all = declared();
  const auto found = std::ranges::lower_bound(all, number, {}, &FieldDef::number);
  return found != all.end() && found->number == number ? &*found : nullptr;
}

void MessageDef::reject_format(std::string_view format) const {
  fail(ErrorCode::Unsupported, full_name, " is a FlatBuffers type, so it has no ", format, " form");
}

const FieldDef& MessageDef::field_named(std::string_view name) const {
  const FieldDef* const field = by_name.find(name);
  if (field == nullptr) misuse(no_such_field(name));
  return *field;
}

const OneofDef& MessageDef::oneof_named(std::string_view name) const {
  const auto found = std::ranges::find(oneofs, name, &OneofDef::name);
  if (found != oneofs.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(oneofs.size());
  for (const OneofDef& oneof : oneofs) names.push_back(oneof.name);
  misuse(full_name, " has no oneof ", excerpt(name), suggestion(name, names));
}

std::string MessageDef::no_such_field(std::string_view name) const {
  return concat(full_name, " has no field ", excerpt(name), suggestion(name, by_name.names()));
}

std::string_view PoolDef::keep(std::string_view text) {
  if (text.empty()) return "";
  auto* const copy = static_cast<char*>(names_.allocate(text.size(), 1));
  return {copy, text.copy(copy, text.size())};
}

}  // namespace anymsg::detail
