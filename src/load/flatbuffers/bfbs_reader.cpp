#include "load/flatbuffers/bfbs_reader.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include <flatbuffers/hash.h>
#include <flatbuffers/reflection_generated.h>

#include "base/bytes.hpp"
#include "base/number_text.hpp"
#include "base/raw_field.hpp"
#include "schema/layout.hpp"

namespace anymsg::detail {
namespace {

namespace fb = ::reflection;

constexpr std::size_t longest_name = 1024;
constexpr std::size_t largest_alignment = 256;
constexpr std::size_t largest_struct = 0xffff;
constexpr std::size_t deepest_struct = 32;
constexpr std::uint16_t default_byte_alignment = 16;

template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) fail(ErrorCode::InvalidSchema, parts...);
}

struct ScalarType {
  Kind kind;
  std::string_view name;
};

std::optional<ScalarType> scalar_type(fb::BaseType base) {
  constexpr auto types = std::to_array<ScalarType>({{Kind::Bool, "bool"},
                                                    {Kind::Int8, "byte"},
                                                    {Kind::UInt8, "ubyte"},
                                                    {Kind::Int16, "short"},
                                                    {Kind::UInt16, "ushort"},
                                                    {Kind::Int32, "int"},
                                                    {Kind::UInt32, "uint"},
                                                    {Kind::Int64, "long"},
                                                    {Kind::UInt64, "ulong"},
                                                    {Kind::Float, "float"},
                                                    {Kind::Double, "double"}});
  if (base < fb::Bool || base > fb::Double) return std::nullopt;
  return types[static_cast<std::size_t>(base - fb::Bool)];
}

/// Reads an enum field as a number, since it may hold one that this reflection.fbs lacks.
fb::BaseType base_type_at(const fb::Type& type, flatbuffers::voffset_t field) {
  const auto number =
      reinterpret_cast<const flatbuffers::Table&>(type).GetField<std::uint8_t>(field, 0);
  if (number > fb::Array) fail(ErrorCode::Unsupported, "64-bit vectors are not supported");
  return static_cast<fb::BaseType>(number);
}
fb::BaseType base_of(const fb::Type& type) { return base_type_at(type, fb::Type::VT_BASE_TYPE); }

/// The base type of the elements of a vector or array, or else that of the value itself.
fb::BaseType element_of(const fb::Type& type) {
  const bool is_list = base_of(type) == fb::Vector || base_of(type) == fb::Array;
  return is_list ? base_type_at(type, fb::Type::VT_ELEMENT) : base_of(type);
}

std::string_view view(const flatbuffers::String* text) {
  return text != nullptr ? std::string_view(text->c_str(), text->size()) : "";
}

std::string_view checked_name(const flatbuffers::String* text, bool may_have_dots) {
  const std::string_view name = view(text);
  const auto is_allowed = [&](char c) { return is_word(c) || (may_have_dots && c == '.'); };
  require(!name.empty() && name.size() <= longest_name && std::ranges::all_of(name, is_allowed),
          excerpt(name), " is not a valid name");
  return name;
}

template <class Declaration>
std::optional<std::string_view> attribute(const Declaration& declaration, std::string_view key) {
  if (declaration.attributes() == nullptr) return std::nullopt;
  for (const fb::KeyValue* const pair : *declaration.attributes()) {
    if (view(pair->key()) == key) return view(pair->value());
  }
  return std::nullopt;
}

std::uint16_t checked_alignment(std::uint64_t alignment) {
  require(std::has_single_bit(alignment) && alignment <= largest_alignment, "alignment ", alignment,
          " is not a power of two up to ", largest_alignment);
  return static_cast<std::uint16_t>(alignment);
}

template <class Word, Word (*Hash)(const char*)>
std::uint64_t widened(const char* text) {
  return Hash(text);
}

/// The function that a `hash` attribute names, or null if there is none for this type. The 16-bit
/// hashes are null too, since flatc declares them but does not apply them to JSON.
auto hash_function(std::string_view name, Kind storage) -> decltype(FlatField::hash) {
  using flatbuffers::HashFnv1, flatbuffers::HashFnv1a, std::uint32_t, std::uint64_t;
  if (!is_integer(storage) || !name.ends_with(concat("_", 8 * width_of(storage)))) return nullptr;
  if (name == "fnv1_32") return widened<uint32_t, HashFnv1<uint32_t>>;
  if (name == "fnv1a_32") return widened<uint32_t, HashFnv1a<uint32_t>>;
  if (name == "fnv1_64") return HashFnv1<uint64_t>;
  return name == "fnv1a_64" ? HashFnv1a<uint64_t> : nullptr;
}

const fb::Schema& verified_schema(const std::string& bytes) {
  const auto* const data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  require(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE, "the schema is too large");
  // The verifier may visit no more tables than fit in the bytes, so that shared offsets cannot
  // multiply the work.
  flatbuffers::Verifier verifier(data, bytes.size(), 64,
                                 static_cast<std::uint32_t>(bytes.size() / 4));
  require(fb::VerifySchemaBuffer(verifier),
          "this is no FlatBuffers schema, or it is cut short or damaged");
  return *fb::GetSchema(data);
}

class SchemaReader {
 public:
  SchemaReader(const SchemaBlob& blob, KeepComments comments, PoolDef& pool)
      : schema_(verified_schema(blob.bytes)),
        pool_(pool),
        file_(pool.flat_files.emplace_back()),
        comments_(comments),
        text_left_(16 * blob.bytes.size()) {
    file_.def = {.pool = &pool,
                 .declarations = &file_.declarations,
                 .name = pool.text.keep(blob.origin),
                 .is_flat = true};
  }

  void run() {
    // The compiled tables point into these vectors, so they must never be reallocated.
    file_.declarations.messages.reserve(std::size_t{schema_.objects()->size()} +
                                        schema_.enums()->size());
    file_.declarations.enums.reserve(schema_.enums()->size());
    for (const fb::Object* const object : *schema_.objects()) {
      objects_.push_back(&declare_object(*object));
      if (!object->is_struct()) tables_.emplace(objects_.back()->full_name, objects_.back());
    }
    for (const fb::Enum* const enumeration : *schema_.enums()) declare_enum(*enumeration);
    std::vector<Fields> all_fields;
    all_fields.reserve(objects_.size());
    for (std::uint32_t i = 0; i < objects_.size(); ++i) {
      all_fields.push_back(declare_fields(*schema_.objects()->Get(i), *objects_[i]));
    }
    for (std::size_t i = 0; i < objects_.size(); ++i) {
      for (auto& [field, details] : all_fields[i]) {
        if (is_byte_list(field) && objects_[i]->role == FlatRole::Table && !has_alignments_) {
          details.flat.alignment = default_byte_alignment;
        }
      }
      lay_out(*objects_[i], std::move(all_fields[i]));
    }
    for (const MessageDef* const type : objects_) {
      if (type->role == FlatRole::Struct) check_struct(*type, 1);
    }
  }

 private:
  using Fields = std::vector<FieldDraft>;

  /// Gives `declaration` the attributes and comments of `source`.
  template <class Source>
  void annotate(Declaration& declaration, const Source& source) {
    // Many offsets may share one string, so the text that is copied has a budget.
    const auto counted_view = [&](const flatbuffers::String* text) {
      require(view(text).size() < text_left_, "its attributes and comments expand too far");
      text_left_ -= view(text).size() + 1;
      return view(text);
    };
    if (comments_ == KeepComments::Yes && source.documentation() != nullptr) {
      Comments comments;
      for (const flatbuffers::String* const line : *source.documentation()) {
        comments.leading.append(counted_view(line)) += '\n';
      }
      declaration.comments = std::make_shared<const Comments>(std::move(comments));
    }
    if constexpr (requires { source.attributes(); }) {  // Enum values have none in older headers.
      if (source.attributes() == nullptr) return;
      std::string options;
      for (const fb::KeyValue* const pair : *source.attributes()) {
        std::string entry;
        append_bytes_field(entry, 1, counted_view(pair->key()));
        append_bytes_field(entry, 2, counted_view(pair->value()));
        append_bytes_field(options, 1, entry);
      }
      declaration.options.bytes = pool_.text.keep(options);
    }
  }

  template <class Source>
  MessageDef& add_type(const Source& source, FlatRole role, std::size_t field_count) {
    MessageDef& type = pool_.flat_messages.emplace_back();
    MessageDecl& declaration = file_.declarations.messages.emplace_back();
    annotate(declaration, source);
    declaration.fields.reserve(field_count);
    if (role == FlatRole::Union) {
      type.oneofs.emplace_back().declaration = &declaration.oneofs.emplace_back();
    }
    type.full_name = declaration.full_name =
        pool_.text.keep(checked_name(source.name(), /*may_have_dots=*/true));
    type.declaration = &declaration;
    type.file = &file_.def;
    type.pool = &pool_;
    type.role = role;
    type.merges_whole = role == FlatRole::Struct;
    return type;
  }

  MessageDef& declare_object(const fb::Object& object) {
    MessageDef& type = add_type(object, object.is_struct() ? FlatRole::Struct : FlatRole::Table,
                                object.fields()->size());
    if (object.is_struct()) {
      const auto size = static_cast<std::uint32_t>(object.bytesize());
      type.flat.alignment = checked_alignment(static_cast<std::uint32_t>(object.minalign()));
      require(size > 0 && size <= largest_struct && size % type.flat.alignment == 0, "struct ",
              type.full_name, " cannot have size ", size);
      type.flat.size = static_cast<std::uint16_t>(size);
    } else if (schema_.root_table() != nullptr &&
               view(schema_.root_table()->name()) == type.full_name) {
      type.flat.is_root = true;
      type.flat.file_identifier = pool_.text.keep(view(schema_.file_ident()));
      require(type.flat.file_identifier.empty() || type.flat.file_identifier.size() == 4,
              "a file identifier has four bytes");
    }
    return type;
  }

  void declare_enum(const fb::Enum& source) {
    if (source.is_union()) {
      unions_[static_cast<std::int32_t>(enum_count_++)] = &declare_union(source);
      return;
    }
    EnumDef& enumeration = pool_.flat_enums.emplace_back();
    EnumDecl& declaration = file_.declarations.enums.emplace_back();
    annotate(declaration, source);
    enumeration.full_name = declaration.full_name =
        pool_.text.keep(checked_name(source.name(), /*may_have_dots=*/true));
    enumeration.file = &file_.def;
    enumeration.declaration = &declaration;
    enumeration.is_bit_flags = attribute(source, "bit_flags").has_value();
    const ScalarType underlying =
        scalar_type(base_of(*source.underlying_type())).value_or(ScalarType{Kind::String, ""});
    require(is_integer(underlying.kind), "enum ", enumeration.full_name, " is not of integers");
    enumeration.flat_type_name = underlying.name;
    enumeration.storage = underlying.kind;
    for (const fb::EnumVal* const value : *source.values()) {
      annotate(declaration.values.emplace_back(), *value);
      enumeration.values.push_back(
          {pool_.text.keep(checked_name(value->name(), /*may_have_dots=*/false)), value->value()});
    }
    index_values(enumeration);
    enums_[static_cast<std::int32_t>(enum_count_++)] = &enumeration;
  }

  MessageDef& declare_union(const fb::Enum& source) {
    MessageDef& type = add_type(source, FlatRole::Union, source.values()->size());
    if (base_of(*source.underlying_type()) != fb::UType) {
      fail(ErrorCode::Unsupported, "union ", type.full_name,
           " has an underlying type, which is not supported");
    }
    type.oneofs[0].name = "value";
    Fields members;
    std::int64_t previous = 0;
    for (const fb::EnumVal* const variant : *source.values()) {
      if (variant->value() == 0) continue;
      require(variant->value() > previous && variant->value() <= 0xff &&
                  variant->union_type() != nullptr,
              "union ", type.full_name, " has a faulty member");
      previous = variant->value();
      FieldDraft& member = members.emplace_back(
          named_field(type, *variant, static_cast<std::uint32_t>(variant->value())));
      const fb::BaseType base = base_of(*variant->union_type());
      require(base == fb::Obj || base == fb::String, member.details.full_name,
              " is not a table, struct or string");
      declare_value(member, base, variant->union_type()->index());
      member.details.oneof = type.oneofs.data();
      member.def.has_presence = true;
    }
    lay_out(type, std::move(members));
    return type;
  }

  template <class Source>
  FieldDraft named_field(const MessageDef& type, const Source& source, std::uint32_t number) {
    auto& messages = file_.declarations.messages;
    FieldDecl& declaration = messages[static_cast<std::size_t>(type.declaration - messages.data())]
                                 .fields.emplace_back();
    annotate(declaration, source);
    FieldDraft field;
    field.details.file = &file_.def;
    field.details.declaration = &declaration;
    field.details.full_name = pool_.text.keep(
        concat(type.full_name, ".", checked_name(source.name(), /*may_have_dots=*/false)));
    field.details.json_name = last_part(field.details.full_name);
    field.def.number = number;
    return field;
  }

  void declare_value(FieldDraft& draft, fb::BaseType base, std::int32_t index) {
    auto& [field, details] = draft;
    if (const auto scalar = scalar_type(base)) {
      field.kind = field.storage = scalar->kind;
      details.type_name = scalar->name;
      if (index < 0) return;
      require(enums_.contains(index) && enums_[index]->flat_type_name == scalar->name,
              details.full_name, " refers to no enum of its type");
      field.kind = Kind::Enum;
      field.enumeration = enums_[index];
      details.type_name = field.enumeration->full_name;
    } else if (base == fb::String) {
      field.kind = field.storage = Kind::String;
      details.type_name = "string";
    } else {
      const bool is_object = base == fb::Obj && static_cast<std::size_t>(index) < objects_.size();
      require(is_object || (base == fb::Union && unions_.contains(index)), details.full_name,
              " refers to no type");
      field.kind = field.storage = Kind::Message;
      field.message = is_object ? objects_[static_cast<std::size_t>(index)] : unions_[index];
      details.type_name = field.message->full_name;
    }
  }

  static std::uint64_t default_bits_of(const fb::Field& source, Kind storage) {
    if (storage == Kind::Float) {
      return std::bit_cast<std::uint32_t>(static_cast<float>(source.default_real()));
    }
    if (storage == Kind::Double) return std::bit_cast<std::uint64_t>(source.default_real());
    if (storage == Kind::Bool) return source.default_integer() != 0 ? 1 : 0;
    return to_stored_bits(static_cast<std::uint64_t>(source.default_integer()), storage);
  }

  /// Looks for a table in `scope`, then in each namespace around it.
  [[nodiscard]] const MessageDef* find_table(std::string_view name, std::string_view scope) const {
    const auto found = tables_.find(qualified(scope, name));
    if (found != tables_.end()) return found->second;
    return scope.empty() ? nullptr : find_table(name, scope_of(scope));
  }

  /// Reads the attributes that give a field another form in JSON.
  void declare_meaning(FieldDraft& draft, const fb::Field& source, const MessageDef& type) {
    FlatField& flat = draft.details.flat;
    if (const auto name = attribute(source, "hash"); name && base_of(*source.type()) != fb::Array) {
      flat.hash_name = pool_.text.keep(*name);
      flat.hash = hash_function(*name, draft.def.storage);
    }
    if (base_of(*source.type()) != fb::Vector || draft.def.kind != Kind::UInt8) return;
    flat.is_flexbuffer = attribute(source, "flexbuffer").has_value();
    if (const auto root = attribute(source, "nested_flatbuffer"); root && !flat.is_flexbuffer) {
      flat.nested_root = find_table(*root, scope_of(type.full_name));
    }
  }

  FieldDraft declare_field(const fb::Field& source, const MessageDef& type) {
    // This is the vtable offset of `Field.offset64`, which older versions of reflection.fbs lack.
    constexpr flatbuffers::voffset_t offset64_in_field = 30;
    FieldDraft draft = named_field(type, source, source.id());
    auto& [field, details] = draft;
    if (reinterpret_cast<const flatbuffers::Table&>(source).GetField<std::uint8_t>(
            offset64_in_field, 0) != 0) {
      fail(ErrorCode::Unsupported, details.full_name,
           " has a 64-bit offset, which is not supported");
    }
    const fb::BaseType base = base_of(*source.type());
    declare_value(draft, element_of(*source.type()), source.type()->index());
    field.is_repeated = base == fb::Vector || base == fb::Array;
    details.flat.offset = source.offset();
    details.flat.is_deprecated = source.deprecated();
    // flatc allows a struct or an array as a key, but no table or vector.
    details.flat.is_key =
        source.key() && base != fb::Vector && (field.kind != Kind::Message || holds_structs(field));
    declare_meaning(draft, source, type);
    if (attribute(source, "nested_flatbuffer") || attribute(source, "flexbuffer")) {
      details.flat.alignment = default_byte_alignment;
    }
    if (const auto alignment = attribute(source, "force_align")) {
      details.flat.alignment = checked_alignment(parse_digits(*alignment).value_or(0));
      has_alignments_ = true;
    }

    const bool is_plain_scalar = is_scalar(field.storage) && !field.is_repeated;
    if (type.role == FlatRole::Struct) {
      details.flat.fixed_length =
          base == fb::Array ? source.type()->fixed_length() : std::uint16_t{0};
      require(field.is_repeated == (details.flat.fixed_length > 0), details.full_name,
              " cannot be in a struct");
      field.has_presence = field.kind == Kind::Message && !field.is_repeated;
      return draft;
    }
    require(base != fb::Array && source.id() < 0x7ff0, details.full_name, " cannot be in a table");
    field.has_presence = !is_plain_scalar || source.optional();
    field.is_required = source.required() && !is_plain_scalar && !source.deprecated();
    if (is_plain_scalar) field.default_bits = default_bits_of(source, field.storage);
    return draft;
  }

  Fields declare_fields(const fb::Object& object, const MessageDef& type) {
    Fields fields;
    std::set<std::uint32_t> taken;
    for (const fb::Field* const source : *object.fields()) {
      if (element_of(*source->type()) == fb::UType) continue;
      const auto& [field, details] = fields.emplace_back(declare_field(*source, type));
      // A union's type has the id before its value's.
      const bool is_union = holds_unions(field);
      require(taken.insert(field.number).second &&
                  (!is_union || (field.number > 0 && taken.insert(field.number - 1).second)),
              details.full_name, " has no id of its own");
    }
    return fields;
  }

  /// Checks that the members lie in order, apart and inside the struct, so that the work of reading
  /// it is bounded by its size. Returns how many levels of structs it holds.
  std::size_t check_struct(const MessageDef& type, std::size_t depth) {
    const auto known = heights_.find(&type);
    require(depth + (known != heights_.end() ? known->second : 0) <= deepest_struct,
            "structs are nested past the limit of ", deepest_struct, " levels");
    if (known != heights_.end()) return known->second;
    std::size_t end = 0;
    std::size_t height = 0;
    for (const FieldDef& field : type.declared()) {
      const bool is_struct = holds_structs(field);
      require((is_struct || is_scalar(field.storage)) && field.flat().offset >= end,
              field.full_name(), " cannot be in a struct, or overlaps another field");
      if (is_struct) height = std::max(height, 1 + check_struct(*field.message, depth + 1));
      end = field.flat().offset +
            inline_size(field) * std::max<std::size_t>(field.flat().fixed_length, 1);
    }
    require(end <= type.flat.size, "the fields of struct ", type.full_name, " do not fit it");
    return heights_[&type] = height;
  }

  const fb::Schema& schema_;
  PoolDef& pool_;
  FlatFile& file_;
  KeepComments comments_;
  std::size_t text_left_;
  std::vector<MessageDef*> objects_;
  std::unordered_map<std::string_view, const MessageDef*> tables_;
  std::uint32_t enum_count_ = 0;
  std::unordered_map<std::int32_t, const EnumDef*> enums_;
  std::unordered_map<std::int32_t, const MessageDef*> unions_;
  std::unordered_map<const MessageDef*, std::size_t> heights_;
  bool has_alignments_ = false;
};

}  // namespace

void read_bfbs(const SchemaBlob& blob, KeepComments comments, PoolDef& pool) {
  SchemaReader(blob, comments, pool).run();
}

}  // namespace anymsg::detail
