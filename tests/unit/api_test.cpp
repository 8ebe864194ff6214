// Uses every public name. It stands for the programs written against each release: add to it, and
// never change what is here.
#include <algorithm>
#include <sstream>
#include <unordered_set>

#include <google/protobuf/duration.pb.h>

#include <anymsg/any.hpp>
#include <anymsg/arrow.hpp>
#include <anymsg/chrono.hpp>
#include <anymsg/diff.hpp>
#include <anymsg/field_path.hpp>
#include <anymsg/filter.hpp>
#include <anymsg/fingerprint.hpp>
#include <anymsg/formatters.hpp>
#include <anymsg/guess.hpp>
#include <anymsg/libprotobuf.hpp>
#include <anymsg/merge.hpp>
#include <anymsg/migrate.hpp>
#include <anymsg/nlohmann.hpp>
#include <anymsg/output_file.hpp>
#include <anymsg/proto_source.hpp>
#include <anymsg/query.hpp>
#include <anymsg/size.hpp>
#include <anymsg/source_edit.hpp>
#include <anymsg/stream.hpp>
#include <anymsg/transform.hpp>
#include <anymsg/visit.hpp>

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

TEST_CASE("0.2: losses", "[api]") {
  std::vector<DroppedValue> dropped;
  DynamicMessage item =
      parse_text(type("Item"), "id: 0", TextParseOptions{.dropped = &dropped}).value();
  merge_json(item, R"({"id":0})", JsonParseOptions{.dropped = &dropped}).value();
  parse_record(item, {.bytes = R"({"id":0})", .format = StreamFormat::JsonLines},
               RecordReadOptions{.dropped = &dropped})
      .value();
  FieldPath::compile(item.type(), "id").value().set_json(item, "0", &dropped).value();
  CHECK(dropped ==
        std::vector(4, DroppedValue{.reason = DroppedValue::Reason::Default, .path = "id"}));
  using Reason = DroppedValue::Reason;
  CHECK(distinct({Reason::Default, Reason::Reserved, Reason::Unknown}) == 3);
  CHECK((discard_unknown_inside_any(item) &&
         unknown_size(item, UnknownSizeOptions{.inside_any = true}) == 0));
}

TEST_CASE("0.2: loading", "[api]") {
  PoolBuilder builder(SchemaOptions{.keep_comments = true});
  const PartialPool lazy = builder.add_contents("message M {}", "m.proto").build_lazy();
  const DescriptorExport exported = lazy.pool.export_descriptors();
  CHECK((exported.bytes == lazy.pool.to_descriptor_set() && exported.omissions.empty()));
}

TEST_CASE("0.2: formats", "[api]") {
  const DynamicMessage item = make("Item", "id: 1 name: 'one'");
  const Format format = Format(BaseFormat::Grpc, {Wrapper::Zstd}).wrapped_in(Wrapper::Hex);
  CHECK((Format::parse(format.to_string()).value() == format && format.base() == BaseFormat::Grpc &&
         format.wrappers().size() == 2 && format.is_stream() && format.is_text() &&
         !Format::of_path("x") && Format::of_path("x", BaseFormat::Text) == BaseFormat::Text &&
         to_string(Wrapper::Hex) == "hex"));
  CHECK(Format::names().front() == "binary");

  const std::vector<std::string> names{"data"};
  const std::function<void(Field)> ignore = [](Field /*field*/) {};
  const Envelope envelope{
      .schema_id = 1, .message_indexes = {0}, .api_version = "v1", .kind = "K", .trailers = ""};
  const RecordWriteOptions out{
      .json = {.hex_fields = names}, .size_prefixed = false, .envelope = &envelope};
  const RecordReadOptions in{.hex_fields = names,
                             .on_hex_lookalike = &ignore,
                             .size_prefixed = false,
                             .ignore_identifier = false,
                             .keep_invalid_utf8 = false,
                             .borrow = true};
  const std::string bytes = write_message(item, format, out).value();
  CHECK(read_message(item.type(), bytes, format, in).value() == item);
  CHECK((write_message_file(item, "/dev/null", out) &&
         read_message_file(item.type(), "/dev/null", in) &&
         RecordWriter::create("/dev/null", format, out) &&
         RecordReader::open("/dev/null", format, in)));
  std::string framed;
  CHECK((append_record(framed, item, BaseFormat::Grpc, out) && item.check_initialized() &&
         parse_binary(item.type(), "", BinaryParseOptions{.keep_invalid_utf8 = true}) &&
         parse_json(item.type(), to_debug_json(item, DebugJsonOptions{.hex_fields = names}),
                    JsonParseOptions{.hex_fields = names, .on_hex_lookalike = &ignore})));

  RecordReader reader = RecordReader::from_memory(bytes, format, in);
  const std::vector<Record> sample = reader.peek();
  CHECK((sample[0].base == BaseFormat::Grpc && reader.first_bytes() == framed &&
         reader.format() == format && reader.envelope() == Envelope{} && reader.options().borrow));
  const std::vector candidates{item.type()};
  const TypeRanking ranking = guess_type(candidates, sample);
  const TypeGuess& guess = ranking.guesses[0];
  CHECK((ranking.confidence == Confidence::Weak && guess.type == item.type() && guess.score > 0 &&
         guess.known_fields == 2 && guess.unknown_fields + guess.odd_values == 0 &&
         !guess.evidence().empty()));
  CHECK((guess_type(pool(), "").confidence == Confidence::NoFit &&
         is_plausible(item.type(), sample) && !guess_format(reader, candidates) &&
         types_named_by(Envelope{.kind = "Item"}, candidates).size() == 1));

  OutputFile file =
      OutputFile::open("/dev/null", OutputFileOptions{.on_temporary = [](const char* /*path*/) {}})
          .value();
  const Transform keep = [](DynamicMessage& message, const Record& /*record*/, std::string& text) {
    return append_json(text, message);
  };
  const Sink sink = [&](std::string_view text) { file.stream() << text; };
  CHECK(transform_records(
      reader, item.type(), keep, sink,
      TransformOptions{.jobs = 1, .max_bytes_in_flight = 1, .skip = {}, .on_progress = {}}));
  CHECK((file.status() && !file.has_lost_reader() && !file.is_terminal() &&
         file.commit().value().empty() && OutputFile::standard_output().status()));
}

TEST_CASE("0.2: masks, compiled encoders and streamed JSON", "[api]") {
  const DynamicMessage item = make("Item", "id: 1 name: 'a'");
  const CompiledEncoder encoder = CompiledEncoder::compile(item.type()).value();
  const std::string bytes = to_binary(item, BinaryWriteOptions{.encoder = &encoder}).value();
  const ParseMask mask = ParseMask::compile(item.type(), {"id"}).value();
  const DynamicMessage id =
      parse_binary(item.type(), bytes, BinaryParseOptions{.discard_unknown = true, .mask = &mask})
          .value();
  CHECK(read_message(item.type(), bytes, BaseFormat::Binary,
                     RecordReadOptions{.discard_unknown = true, .mask = &mask})
            .value() == id);
  std::ostringstream out;
  write_debug_json(out, id, {.indent = 0});
  CHECK(out.str() == R"({"id":1})");
}

template <class Handle>
bool is_declared_in(const Handle& handle, const SchemaFile& file) {
  const Comments& comments = handle.comments();
  const SourcePosition position = handle.position();
  const auto is_whole_lines = [](const std::string& text) {
    return text.empty() || text.ends_with('\n');
  };
  return handle.file() == file && handle.options().type().name().ends_with("Options") &&
         position.line > 0 && position.column > 0 && is_whole_lines(comments.leading) &&
         is_whole_lines(comments.trailing) &&
         std::ranges::all_of(comments.detached, is_whole_lines);
}

TEST_CASE("0.2: files, services and options", "[api]") {
  static_assert(ANYMSG_VERSION_MAJOR + ANYMSG_VERSION_MINOR + ANYMSG_VERSION_PATCH > 0);
  const SchemaFile file = shop().find_file("shop.proto").value();
  const Import import = file.imports()[0];
  CHECK((file == shop().files().back() && file.name() == "shop.proto" &&
         file.family() == Family::Protobuf && !file.is_built_in() && file.package() == "shop" &&
         file.edition() == "proto2" && import.name == import.file->name() &&
         import.kind == ImportKind::Plain && file.extensions().size() == 3));
  CHECK(distinct({ImportKind::Plain, ImportKind::Public, ImportKind::Weak, ImportKind::Option}) ==
        4);
  const Service service = file.services()[0];
  const Method method = service.methods()[0];
  CHECK((service == shop().service(service.full_name()).value() && shop().services().size() == 1 &&
         service.name() == "Bank" && service.find_method(method.name()) == method &&
         method.service() == service && method.full_name() == "shop.Bank.Open" &&
         method.input_type() && method.output_type() &&
         method.streams_input() != method.streams_output()));

  const MessageType type = file.message_types()[1];
  const EnumType enumeration = file.enum_types()[0];
  const DeclaredEnumValue value = enumeration.declared_values()[1];
  const ExtensionRange range = type.extension_ranges()[0];
  const Field field = type.find_field_by_json_name("scores").value();
  CHECK((is_declared_in<Declared>(file, file) && is_declared_in(service, file) &&
         is_declared_in(method, file) && is_declared_in(type, file) &&
         is_declared_in(enumeration, file) && is_declared_in(value, file) &&
         is_declared_in(range, file) && is_declared_in(field, file)));
  const DescriptorPool other =
      PoolBuilder(shop())
          .add_proto_source("message M { oneof o { int32 a = 1; } }", "m.proto")
          .remove_file("shop.proto")
          .build()
          .value();
  CHECK(is_declared_in(other.message_type("M").value().oneof("o"),
                       other.find_file("m.proto").value()));
  CHECK((value.name() == "PRIVATE" && value.number() == 1 &&
         range.numbers() == NumberRange{.first = 100, .last = 199} && field.index() == 8 &&
         field.is_packed() && !field.is_redacted()));
  CHECK((type.nested_types()[0].containing_type() == type && type.nested_enums().empty() &&
         type.nested_extensions().empty() && type.reserved_ranges().size() == 1 &&
         type.reserved_names()[0] == "login" && enumeration.reserved_ranges().size() == 1 &&
         enumeration.reserved_names()[0] == "OLD"));
  CHECK(enumeration.to_schema_text().find("enum Class {") != std::string::npos);
  CHECK(service.to_schema_text().find("service Bank {") != std::string::npos);
  const PartialPool incomplete =
      PoolBuilder().add_proto_source(R"(import "a.proto";)", "b.proto").build_partial();
  CHECK(incomplete.pool.missing_imports() ==
        std::vector{MissingImport{.name = "a.proto", .importer = "b.proto"}});

  const ProtoExport exported = export_proto_files(shop());
  const ProtoFile source = exported.files[0];
  CHECK((exported.omissions.empty() && source.name == "shop.proto" && !source.text.empty() &&
         write_proto_files(exported.files, TemporaryFolder().path())));
  CHECK(migrate(
      make("Duration"),
      PoolBuilder(SchemaOptions{.keep_comments = true, .resolve_any = nullptr}).build().value()));
}

TEST_CASE("0.2: redaction and conveniences", "[api]") {
  DynamicMessage message = modern("colour: RED");
  const HiddenPaths paths = HiddenPaths::compile(message.type(), {"colour"}).value();
  std::string line;
  append_diagnostic_string(line, message, DiagnosticOptions{.redact = true, .hide = &paths});
  CHECK(line == to_diagnostic_string(message, {.hide = &paths}));
  CHECK((to_json(message, JsonWriteOptions{.redact = true, .hide = &paths}) &&
         to_text(message, TextWriteOptions{.redact = true, .hide = &paths}) &&
         diff(message, message, DiffOptions{.redact = true, .hide = &paths}) &&
         write_message(message, BaseFormat::Text,
                       RecordWriteOptions{.redact = true, .hide = &paths}) &&
         !to_debug_json(message, DebugJsonOptions{.redact = true, .hide = &paths}).empty() &&
         Error{}.redacted().path.empty()));

  const auto check = [](const VisitedValue& each) {
    CHECK((each.field.name() == each.path() && each.value.enum_name() == "RED" && each.depth == 0));
    return VisitNext::Stop;
  };
  visit_fields(message, check, VisitOptions{.inside_any = true});
  CHECK(distinct({VisitNext::Continue, VisitNext::Skip, VisitNext::Stop}) == 3);
  const FieldMask mask = FieldMask::compile(message.type(), {"*"}).value();
  CHECK(((mask | mask).paths() == (mask & mask).paths() &&
         FieldPath::compile(message.type(), "i32").value().set_text(message, "1")));

  DynamicMessage time = make("Timestamp");
  DynamicMessage span = make("Duration");
  CHECK((set_time_point(time, std::chrono::system_clock::now()) && to_time_point(time) &&
         set_duration(span, std::chrono::seconds(5)) && to_duration(span)));
  const auto generated = to_generated<google::protobuf::Duration>(span).value();
  CHECK((generated.seconds() == 5 && from_generated(pool(), generated).value() == span));
}

TEST_CASE("0.2: filters, queries, sizes and edits in place", "[api]") {
  const DynamicMessage item = make("Item", "id: 1");
  const Filter filter = Filter::compile(item.type(), "id == 1").value();
  const Record record{.bytes = "\x08\x01"};
  DynamicMessage read(item.type());
  CHECK((filter.matches(item) && filter.mask() != nullptr &&
         parse_record_if(read, record, filter).value()));
  RecordReader reader = RecordReader::from_memory(record.bytes, BaseFormat::Binary);
  const Transform nothing = [](DynamicMessage& /*message*/, const Record& /*record*/,
                               std::string& /*out*/) { return Result<void>(); };
  CHECK((transform_records(reader, item.type(), nothing, {},
                           TransformOptions{.where = &filter, .limit = 5, .mask = filter.mask()})
                 .value() == 1 &&
         reader.bytes_read() == 2));

  const DecodedPaths decoded =
      DecodedPaths::compile(item.type(), std::vector<DecodedPaths::Entry>()).value();
  const DebugJsonOptions style{.int64_as_number = true,
                               .bytes = BytesStyle::Hex,
                               .bytes_as = parse_number_type("f32").value(),
                               .decode = &decoded};
  const Query query =
      Query::compile(item.type(), {"id"},
                     QueryOptions{.layout = QueryLayout::Rows, .csv = true, .json = style})
          .value();
  std::string table = query.header();
  CHECK((query.append(table, item, 1, {}) == 1 && table == "id\r\n1\r\n" &&
         query.mask() == nullptr &&
         to_json(item, JsonWriteOptions{.int64_as_number = true, .bytes = BytesStyle::Text})));
  CHECK(
      distinct({QueryLayout::Values, QueryLayout::Raw, QueryLayout::Labelled, QueryLayout::Rows}) +
          distinct({BytesStyle::Base64, BytesStyle::Hex, BytesStyle::Text}) ==
      7);
  using N = NumberType;
  CHECK(distinct({N::I8, N::U8, N::I16, N::U16, N::I32, N::U32, N::I64, N::U64, N::F16, N::BF16,
                  N::F32, N::F64}) == 12);
  const BytesDifference bytes = compare_bytes("ab", "ad", N::U8, 1);
  CHECK((bytes.first_offset == 1 && bytes.count == 1 && bytes.total == 2 &&
         bytes.largest_error == 2 && to_string(N::F16) == "f16" && size_of(N::F16) == 2));

  SizeMeter meter(item.type());
  meter.add({.bytes = "\x12\x01x", .number = 1}, {}).value();
  meter.add_framing(1);
  const SizeReport report = meter.report();
  const SizePart part = report.whole.parts[0];
  const LargeValue large = report.largest[0];
  CHECK((part.path == large.path && part.bytes == 3 && part.count == 1 && large.record == 1 &&
         large.bytes == 1));

  const FieldPath id = FieldPath::compile(item.type(), "id").value();
  id.for_each(item, [](const PathMatch& match) { CHECK(match.value == 1); });
  std::string text = "id: 1";
  std::string json = "{}";
  CHECK((edit_text(text, id, std::nullopt) &&
         edit_json(json, id, "2",
                   SourceEditOptions{.ignore_unknown = true, .limits = limits, .hex_fields = {}})));

  const Differ differ = Differ::compile(item.type(), DiffOptions{.bytes_as = N::F32}).value();
  std::size_t changes = 0;
  read.clear();
  differ.compare(item, read, Differ::OnChange([&](const Change& /*change*/) { ++changes; }));
  std::optional<Differ::Record> only = Differ::Record{.number = 1, .message = item};
  const Differ::Source none = [] { return std::nullopt; };
  differ.compare_streams(
      [&] { return std::exchange(only, std::nullopt); }, none,
      [&](const Change& /*change*/, std::uint64_t number) { changes += number; });
  CHECK((changes == 2 && differ.are_alike(item, item)));
}

TEST_CASE("0.2: Arrow", "[api]") {
  const DynamicMessage message = modern(
      "i32: -1 flag: true texts: 'a' colour: RED child { i32: 2 } items { sizes: 3 } counts { key: "
      "1 value: 2 }");
  const ArrowOptions options{.columns = {},
                             .enums_as_numbers = false,
                             .times = ArrowTimes::Fields,
                             .signed_only = true,
                             .keep_unknown = true,
                             .max_depth = 2,
                             .bad_as_null = true,
                             .as_column = true,
                             .batch_rows = 10,
                             .batch_bytes = 100'000};
  CHECK(distinct({ArrowTimes::Nanoseconds, ArrowTimes::Microseconds, ArrowTimes::Fields}) == 3);
  ArrowWriter writer = ArrowWriter::create(message.type(), options).value();
  CHECK((writer.add(message) && writer.add(Record{.bytes = "\x08"}, {}) && !writer.take()));
  writer.add_null();
  RecordReader records = RecordReader::from_memory("", BaseFormat::Binary);
  ArrowArrayStream stream{};
  export_stream(stream, writer.type(), ArrowSource([&] { return writer.take_from(records); }));
  ArrowSchema schema{};
  ArrowArray array{};
  REQUIRE(stream.get_schema(&stream, &schema) + stream.get_next(&stream, &array) == 0);
  stream.release(&stream);

  ArrowReader reader = ArrowReader::create(message.type(), schema).value();
  std::string rows;
  reader
      .read(array,
            [&](const DynamicMessage* row) {
              rows += row == nullptr ? "null " : *row == message ? "same " : "other ";
            })
      .value();
  CHECK(rows == "same null null other ");
  const ArrowBatch payloads = reader.to_payloads(array, {}).value().at(0);
  schema.release(&schema);
  array.release(&array);
  ArrowType::binary().export_to(schema);
  payloads.export_to(array);
  CHECK(writer.add_payloads(schema, array, {}));
  writer.flush();
  CHECK((writer.take()->size() == payloads.size() && writer.dropped_bytes() == 0 &&
         pool().flatbuffers_schemas().empty()));
  schema.release(&schema);
  array.release(&array);
}

}  // namespace
}  // namespace anymsg::test
