// Uses every public name. It stands for the programs written against each release: add to it, and
// never change what is here.
#include <sstream>
#include <unordered_set>

#include <anymsg/any.hpp>
#include <anymsg/diff.hpp>
#include <anymsg/field_path.hpp>
#include <anymsg/fingerprint.hpp>
#include <anymsg/libprotobuf.hpp>
#include <anymsg/merge.hpp>
#include <anymsg/nlohmann.hpp>
#include <anymsg/stream.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace anymsg::test {
namespace {

template <class Enum>
std::size_t distinct(std::initializer_list<Enum> values) {
  return std::unordered_set<Enum>(values).size();
}

constexpr Limits limits{.max_depth = nesting_ceiling,
                        .max_input_size = size_ceiling,
                        .memory_base = 1 << 20,
                        .memory_per_input_byte = 8};

TEST_CASE("0.1: enums", "[api]") {
  using enum ErrorCode;
  CHECK(distinct({Truncated, Malformed, InvalidUtf8, InvalidValue, ErrorCode::UnknownField,
                  MissingRequired, LimitExceeded, UnknownType, InvalidSchema, MissingImport,
                  ConflictingSchema, Unsupported, Io, Misuse}) == 14);
  CHECK(to_string(InvalidUtf8) == "invalid_utf8");
  CHECK(distinct({Kind::Bool, Kind::Int8, Kind::UInt8, Kind::Int16, Kind::UInt16, Kind::Int32,
                  Kind::UInt32, Kind::Int64, Kind::UInt64, Kind::Float, Kind::Double, Kind::String,
                  Kind::Bytes, Kind::Enum, Kind::Message, Kind::List, Kind::Map}) == 17);
  CHECK(distinct({WireType::Varint, WireType::Fixed64, WireType::LengthDelimited, WireType::Group,
                  WireType::Fixed32}) == 5);
  CHECK(distinct({Family::Protobuf, Family::FlatBuffers}) == 2);
  CHECK(distinct({ChangeKind::Added, ChangeKind::Removed, ChangeKind::Changed}) == 3);
  CHECK(distinct({StreamFormat::Delimited, StreamFormat::TfRecord, StreamFormat::JsonLines}) == 3);
  CHECK(to_string(Kind::UInt8) == "uint8");
}

TEST_CASE("0.1: errors", "[api]") {
  const Error error{.code = ErrorCode::Io,
                    .message = "m",
                    .path = "p",
                    .offset = 1,
                    .line = 2,
                    .column = 3,
                    .origin = "o",
                    .record = 4};
  std::ostringstream out;
  out << error;
  CHECK(out.str() == error.to_string());
  CHECK(Exception(error).error().path == "p");
  CHECK(UsageError("u").error().code == ErrorCode::Misuse);
  CHECK(Result<int>(error).value_or(1) == Result<int>(std::in_place, 1).value_or(2));
  const Result<std::string> good = std::string("a");
  CHECK((good && good.has_value() && *good == good.value() && good->size() == 1));
  const Result<void> bad = error;
  CHECK((!bad && !bad.has_value() && bad.error().line == 2));
  CHECK_THROWS_AS(bad.value(), Exception);
}

TEST_CASE("0.1: pools and schemas", "[api]") {
  PoolBuilder builder;
  const std::vector<std::string_view> pieces{"CgFh"};
  builder.add_base64("CgFh", "o").add_base64(pieces, "o").add_base64({"Cg", "Fh"}, "o");
  builder.add_file_descriptor("\n\1a", "o").add_descriptor_set(pool().to_descriptor_set(), "o");
  builder.add_proto_source("", "o").add_generated_code(R"(AddSerializedFile(b'\n\x01a'))", "o");
  builder.add_flatbuffers_schema(read_file(ZOO_SCHEMA), "o")
      .add_path(TEST_SCHEMAS)
      .add_import_path(".");
  add_file(builder, google::protobuf::FileDescriptorSet::descriptor()->file());
  const PartialPool partial = builder.build_partial();
  CHECK((partial.errors.empty() && partial.pool.find_message_type("zoo.Animal")->is_root()));

  const DescriptorPool all = builder.build().value();
  CHECK((!all.message_types().empty() && !all.enum_types().empty() &&
         all.extensions().at(1) == all.find_extension("test.bonus")));
  const MessageType t = all.message_type("Modern").value();
  CHECK((t.name() == "Modern" && t.full_name() == "test.Modern" &&
         t.file_name() == "modern.proto" && !t.is_built_in()));
  CHECK((t.family() == Family::Protobuf && t.pool().message_type("Modern").value() == t &&
         !t.to_schema_text().empty()));
  CHECK((t.fields()[0] == t.find_field("i32") && t.find_field_by_number(1) == t.field("i32")));
  const Oneof o = t.oneof("choice");
  CHECK((o == t.oneofs()[0] && o == t.find_oneof(o.name()) && o.fields()[0].oneof() == o));

  const Field f = t.field("palette");
  CHECK((f.name() == f.json_name() && f.full_name() == "test.Modern.palette" && f.number() == 46 &&
         f.containing_type() == t));
  CHECK((f.kind() == Kind::Enum && f.key_kind() == Kind::Int64 && f.is_map() && !f.is_list() &&
         !f.has_presence()));
  CHECK((!f.is_required() && !f.is_extension() && f.default_value().kind() == Kind::Map &&
         t.field("child").message_type() == t));
  const EnumType e = all.enum_type(f.type_name()).value();
  const EnumValue red = e.values()[1];
  CHECK((e == f.enum_type() && e.name() == "Colour" && e.full_name() == "test.Colour" &&
         !e.is_closed()));
  CHECK((e.find_name(red.number) == red.name && e.find_number(red.name) == red.number));
}

TEST_CASE("0.1: messages", "[api]") {
  DynamicMessage message(type("Modern"));
  MessageRef ref = message;
  const MessageView view = message;
  ref.set(FieldKey("i32"), Value(1));
  ref.mutable_message("child").copy_from(view);
  ref.merge_from(DynamicMessage(view));
  const DynamicMessage raw =
      parse_binary(type("Empty"), hex("f0 07 01 fa 07 00 83 08 84 08")).value();
  ref.merge_unknown_fields(raw.unknown_fields());
  const UnknownFields unknown = view.unknown_fields();
  const std::vector<UnknownField> fields(unknown.begin(), unknown.end());
  CHECK((!unknown.empty() && unknown.bytes().size() == 10 && fields.at(0).number() == 126));
  CHECK((fields.at(0).wire_type() == WireType::Varint && fields.at(0).integer() == 1));
  CHECK((fields.at(1).bytes().empty() && fields.at(2).group().empty()));
  ref.discard_unknown_fields();

  ListRef list = ref.mutable_list("i32s");
  list.add(1);
  list.insert(0, 2);
  list.set(0, 3);
  list.append_all({4, 5});
  list.append_all(std::vector{6});
  list.remove(1, 2);
  const ListView numbers = list;
  CHECK((numbers.size() == 3 && !numbers.empty() && numbers[0].as<int>() == numbers.get<int>(0) &&
         numbers.as_span<int>()[2] == 6));
  CHECK((numbers.field().is_list() && std::distance(numbers.begin(), numbers.end()) == 3));
  list.assign({3, 1});
  list.swap_elements(0, 1);
  list.sort([](const Value& a, const Value& b) { return a.as<int>() > b.as<int>(); });
  CHECK(list.remove_if([](const Value& value) { return value == 1; }) == 1);
  ref.set("s32s", numbers.as<int>());
  CHECK((numbers == view.get<ListView>("s32s") && Value(numbers).to_string() == "[3]"));
  list.clear();
  ref.mutable_list("items").add_message().set("id", 1);
  CHECK(ref.mutable_list("items").mutable_message(0) ==
        ref.mutable_list("items").mutable_messages().front());

  MapRef map = ref.mutable_map("items_by_name");
  map.insert("a", map.mutable_message("b"));
  const MapView entries = map;
  const MapEntry entry = *entries.begin();
  CHECK((entries.size() == 2 && !entries.empty() && entries.contains(entry.key) &&
         entries.find("a") && entries.begin() != entries.end()));
  CHECK((entries.field().is_map() &&
         entries.get<MessageView>("a") == entry.value.as<MessageView>() &&
         entries.at("a").kind() == Kind::Message));
  CHECK(map.erase("a"));
  map.clear();

  const PresentFields present = view.present_fields();
  const FieldValue first = *present.begin();
  CHECK((view.has(first.field) && view.get(first.field).as<int>() == first.value.as<int>() &&
         view.get<int>("i32") == 1));
  CHECK((!view.which("choice") && !view.which(view.type().oneof("choice")) &&
         view.is_initialized() && view.byte_size() > 0));
  CHECK((std::hash<DynamicMessage>()(message) == hash(view) &&
         std::hash<MessageView>()(view) == std::hash<MessageRef>()(ref)));
  ref.clear("i32");
  ref.clear();
  CHECK(message == modern());
}

TEST_CASE("0.1: an owner has the accessors of its handles", "[api]") {
  DynamicMessage message = modern();
  message.copy_from(MessageArg(modern("i32: 1")));
  message.merge_from(message);
  message.merge_unknown_fields(message.unknown_fields());
  message.discard_unknown_fields();
  message.set("i32s", {1});
  message.set("blob", bytes_of(std::vector<char>{'x'}));
  message.clear("i32s");
  message.mutable_message("chosen_child");
  CHECK((message.mutable_list("texts").empty() && message.mutable_map("labels").empty()));
  CHECK((message.has("i32") && message.get("i32") == message.get<int>("i32") &&
         message.is_initialized() && message.byte_size() == 8));
  CHECK((message.which("choice") == message.which(message.type().oneof("choice")) &&
         std::ranges::distance(message.present_fields()) == 3));
  message.clear();
}

TEST_CASE("0.1: printing and hashing", "[api]") {
  const DynamicMessage message = modern();
  const Field field = message.type().field("i32");
  std::ostringstream out;
  out << message.type() << field << field.kind() << message.get(field)
      << message.get<ListView>("i32s") << message.get<MapView>("labels") << ErrorCode::Io
      << Fingerprint{};
  CHECK(out.str() == "test.Moderntest.Modern.i32int320[]{}io" + repeat("0", 32));
  CHECK((std::unordered_set{field}.contains(field) &&
         std::unordered_set{message.type()}.contains(message.type())));
  const std::unordered_set<DynamicMessage, std::hash<DynamicMessage>, std::equal_to<>> seen{
      message};
  CHECK(seen.contains(message.get<MessageView>("child")));
  CHECK(message.get<MapView>("labels") == message.get<MapView>("labels"));
}

TEST_CASE("0.1: codecs", "[api]") {
  const MessageType t = type("Item");
  DynamicMessage item = make("Item", "id: 1");
  const BinaryParseOptions binary_in{.allow_partial = true, .limits = limits};
  const BinaryWriteOptions binary_out{.allow_partial = true, .deterministic = true};
  const std::string bytes = to_binary(item, binary_out).value();
  CHECK(parse_binary(t, bytes, binary_in).value() ==
        parse_binary_borrowed(t, bytes, binary_in).value());
  CHECK((merge_binary(item, bytes, binary_in) && merge_binary_borrowed(item, bytes, binary_in)));

  const JsonParseOptions json_in{.allow_partial = true, .ignore_unknown = true, .limits = limits};
  const JsonWriteOptions json_out{.allow_partial = true,
                                  .indent = 1,
                                  .original_names = true,
                                  .enums_as_numbers = true,
                                  .print_defaults = true};
  CHECK((parse_json(t, to_json(item, json_out).value(), json_in).value() == item &&
         merge_json(item, "{}", json_in)));
  CHECK(from_nlohmann(t, to_nlohmann<nlohmann::ordered_json>(item, json_out).value(), json_in)
            .value() == item);

  const TextParseOptions text_in{.allow_partial = true, .ignore_unknown = true, .limits = limits};
  const TextWriteOptions text_out{.allow_partial = true, .print_unknown = true};
  CHECK((parse_text(t, to_text(item, text_out).value(), text_in).value() == item &&
         merge_text(item, "", text_in)));

  const DebugJsonOptions debug{.indent = 0,
                               .original_names = true,
                               .enums_as_numbers = true,
                               .print_defaults = false,
                               .max_bytes = 1,
                               .max_items = 1};
  std::string out;
  append_debug_json(out, item, debug);
  append_diagnostic_string(out, item);
  CHECK(out == to_debug_json(item, debug) + to_diagnostic_string(item));
  CHECK((std::ostringstream() << item).str() == to_diagnostic_string(item));
  CHECK(to_debug_json(t.field("id"), 1, debug) == "1");
  CHECK((append_binary(out, item, binary_out) && append_json(out, item, json_out) &&
         append_text(out, item, text_out)));

  DynamicMessage rank(
      PoolBuilder().add_path(ZOO_SCHEMA).build().value().message_type("Rank").value());
  const FlatBufferParseOptions flat_in{
      .allow_partial = true, .size_prefixed = true, .ignore_identifier = true, .limits = limits};
  const FlatBufferWriteOptions flat_out{
      .allow_partial = true, .size_prefixed = true, .discard_unknown = true};
  const std::string buffer = to_flatbuffer(rank, flat_out).value();
  CHECK((parse_flatbuffer(rank.type(), buffer, flat_in) &&
         merge_flatbuffer(rank, buffer, flat_in) && append_flatbuffer(out, rank, flat_out)));
}

TEST_CASE("0.1: queries", "[api]") {
  DynamicMessage item = make("Item");
  const FieldPath path = FieldPath::compile(item.type(), "id").value();
  CHECK((path.text() == "id" && path.clear(item) == 1 && path.set(item, 1) == 1 &&
         path.set_json(item, "2").value() == 1));
  const PathMatch match = path.find(item).at(0);
  CHECK((match.path == "id" && match.field.number() == 1 && match.value.as<int>() == 2 &&
         match.payload == nullptr));

  const DynamicMessage before = modern("i32: 1");
  const DynamicMessage after = modern();
  const DiffOptions options{.keys = {ListKey{.list = "items", .field = "id"}},
                            .ignore = {"text"},
                            .tolerance = 0.5,
                            .inside_any = true};
  const Change change = diff(before, after, options).value().at(0);
  CHECK((change.kind == ChangeKind::Changed && change.path == change.field->name() &&
         change.before && change.after && change.payloads.empty()));

  const Fingerprint print = fingerprint(item, FingerprintOptions{.inside_any = true}).value();
  CHECK((print == Fingerprint{.high = print.high, .low = print.low} && Fingerprint{} < print &&
         print.to_string().size() == 32));
  CHECK(std::unordered_set{print}.contains(print));

  const FieldMask mask = FieldMask::compile(item.type(), {"id"}).value();
  merge(item, make("Item", "id: 3"),
        MergeOptions{
            .replace_lists = true, .replace_maps = true, .replace_messages = true, .mask = mask});
  FieldMask::from_message(item.type(), make("FieldMask", "paths: 'id'")).value().trim(item);
  DynamicMessage any = make("Any");
  pack_any(any, item, AnyPackOptions{.url_prefix = "x", .binary = {}}).value();
  CHECK(unpack_any(any, BinaryParseOptions{}).value() == unpack_any(any, item.type(), {}).value());
}

TEST_CASE("0.1: streams", "[api]") {
  constexpr auto format = StreamFormat::JsonLines;
  const RecordWriteOptions out{
      .allow_partial = true, .deterministic = true, .gzip = false, .json = {}};
  const RecordReadOptions in{
      .allow_partial = true, .ignore_unknown = true, .max_record_size = 99, .limits = limits};
  DynamicMessage item = make("Item", "id: 1");
  std::string framed;
  std::stringstream stream;
  RecordWriter writer(stream, format, out);
  CHECK((append_record(framed, item, format, out) && writer.write_framed(framed) &&
         writer.write(item) && writer.finish()));
  RecordReader reader(stream, format, in);
  const Record record = reader.read_raw().value();
  CHECK((record.bytes.size() == 8 && record.format == format && record.number == 1 &&
         record.offset == 0 && record.line == record.column));
  CHECK((parse_record(item, record, in) && reader.read(item) && reader.at_end() &&
         !reader.is_broken()));
  CHECK(reader.may_wait());
  CHECK((RecordWriter::create("/dev/null", format, out) &&
         RecordReader::open("/dev/null", format, in)));
}

}  // namespace
}  // namespace anymsg::test
