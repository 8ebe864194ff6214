#include <anymsg/any.hpp>
#include <anymsg/chrono.hpp>
#include <anymsg/field_path.hpp>
#include <anymsg/merge.hpp>
#include <anymsg/migrate.hpp>
#include <anymsg/proto_source.hpp>
#include <anymsg/visit.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace anymsg::test {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

Names names_of(const auto& handles) {
  Names names;
  for (const auto& handle : handles) names.emplace_back(handle.name());
  return names;
}

DescriptorPool partial_pool(std::string_view source, std::string_view name = "a.proto") {
  return PoolBuilder().add_proto_source(source, name).build_partial().pool;
}

TEST_CASE("a file lists what it declares, from source and from its descriptor", "[reflection]") {
  const DescriptorPool compiled =
      PoolBuilder().add_descriptor_set(shop().to_descriptor_set()).build().value();
  const DescriptorPool& pool = GENERATE(false, true) ? compiled : shop();
  const SchemaFile file = pool.find_file("shop.proto").value();
  CHECK(file.package() == "shop");
  CHECK(file.edition() == "proto2");
  CHECK(file.options().get<std::string>("java_package") == "org.example.shop");
  CHECK(file.imports().at(0).file->name() == "google/protobuf/any.proto");
  CHECK(names_of(file.message_types()) == Names{"Rule", "Account"});
  CHECK(names_of(file.extensions()) == Names{"rule", "routes", "answer"});

  const MessageType account = file.message_types()[1];
  CHECK(names_of(account.nested_types()) == Names{"Card"});
  CHECK(account.nested_types()[0].containing_type() == account);
  CHECK(account.extension_ranges().at(0).numbers() == NumberRange{100, 199});
  CHECK(account.reserved_ranges() == std::vector{NumberRange{20, 29}});
  CHECK(file.enum_types().at(0).reserved_ranges() == std::vector{NumberRange{5, 7}});
  CHECK(account.find_field_by_json_name("fullName")
            ->options()
            .get<MessageView>("shop.rule")
            .get<int>("min") == 3);
  CHECK(file.enum_types()[0].declared_values().at(1).options().get<bool>("debug_redact"));

  const Method open = pool.service("Bank").value().find_method("Open").value();
  CHECK(open.full_name() == "shop.Bank.Open");
  CHECK_FALSE(open.streams_input());
  CHECK(open.streams_output());
  CHECK(open.output_type().value().full_name() == "shop.Account.Card");
  CHECK(open.options().get("shop.routes").to_string() == R"(["/a","/b"])");
  CHECK(open.service() == pool.services().at(0));
}

TEST_CASE("comments are kept on request", "[reflection]") {
  const MessageType type = account().type();
  CHECK(type.comments().leading == " A customer.\n");
  CHECK(type.field("name").comments().trailing == " As on the card.\n");
  CHECK(type.field("password").position().line == type.field("name").position().line + 1);
  CHECK(
      partial_pool("// Lost.\nmessage M {}").message_type("M").value().comments().leading.empty());
}

TEST_CASE("FlatBuffers attributes are options", "[reflection]") {
  const DescriptorPool flat =
      PoolBuilder().add_path(SOURCE_ROOT "/tests/schemas/attributes.b64").build().value();
  const Field inner = flat.message_type("Crate").value().field("inner");
  CHECK(inner.options().get<MapView>("attributes").contains("nested_flatbuffer"));
  CHECK(inner.file() == flat.files().at(0));
}

TEST_CASE("a method is found by its gRPC path or its name", "[reflection]") {
  for (const char* const name :
       {"/shop.Bank/Open", "shop.Bank/Open", "shop.Bank.Open", "Bank.Open"}) {
    CHECK(shop().method(name).value().full_name() == "shop.Bank.Open");
  }
  CHECK(error_of(shop().method("/shop.Bank/Rob")) == R"(shop.Bank has no method "Rob")");
  CHECK(error_of(shop().method("/shop.Tank/Open")) == error_of(shop().service("shop.Tank")));
  CHECK(error_of(shop().method("Open")) == R"("Open" lacks a service; write Service/Method)");
  for (const char* const name : {"", "/", "//", ".", "/shop.Bank/"}) {
    CHECK_FALSE(shop().method(name));
  }
}

TEST_CASE("a method says which type it lacks", "[reflection]") {
  const DescriptorPool pool =
      partial_pool(R"(import "b.proto"; message M {} service S { rpc R(M) returns (B); })");
  CHECK(pool.missing_imports() == std::vector{MissingImport{"b.proto", "a.proto"}});
  CHECK(pool.services().at(0).methods().at(0).output_type().error().code ==
        ErrorCode::MissingImport);
  const DescriptorPool whole =
      PoolBuilder(pool).add_proto_source("message B {}", "b.proto").build().value();
  CHECK(whole.services().at(0).methods().at(0).output_type().value().name() == "B");
  CHECK(PoolBuilder(whole).remove_file("b.proto").build_partial().pool.missing_imports().size() ==
        1);
  CHECK(error_of(PoolBuilder(whole).remove_file("c.proto").build()) ==
        R"(there is no file "c.proto" to remove)");
}

TEST_CASE("a message moves to a later pool", "[reflection]") {
  const DescriptorPool first = partial_pool("message M { optional int32 a = 1; }");
  const DynamicMessage old =
      parse_binary(first.message_type("M").value(), number_field(1, 5) + number_field(2, 6))
          .value();
  const DescriptorPool second =
      PoolBuilder(first)
          .add_proto_source("message M { optional int32 b = 2; }", "a.proto")
          .build()
          .value();
  const DynamicMessage moved = migrate(old, second).value();
  CHECK(to_json(moved).value() == R"({"b":6})");
  CHECK(migrate(moved, first).value() == old);
  CHECK(migrate(old, shop()).error().code == ErrorCode::UnknownType);
}

TEST_CASE("a resolver gives the types of Any that a pool lacks", "[reflection]") {
  int calls = 0;
  const auto resolve = [&](std::string_view url) {
    ++calls;
    return pool().find_message_type(url.substr(url.rfind('/') + 1));
  };
  const MessageType any =
      PoolBuilder({.resolve_any = resolve}).build().value().message_type("Any").value();
  constexpr std::string_view json = R"({"@type":"x/test.Item","id":1})";
  const DynamicMessage packed = parse_json(any, json).value();
  CHECK(to_json(packed).value() == json);
  CHECK(unpack_any(packed).value() == make("Item", "id: 1"));
  CHECK(calls == 1);
  CHECK(parse_json(any, R"({"@type":"x/Other"})").error().code == ErrorCode::UnknownType);
}

TEST_CASE("exported files stay in their folder", "[reflection]") {
  const DescriptorPool pool =
      PoolBuilder()
          .add_file_descriptor(file_descriptor("name: '/x/../../up' message_type { name: 'A' }"))
          .add_file_descriptor(file_descriptor("name: 'b.proto' dependency: '/x/../../up'"))
          .build()
          .value();
  const std::vector<ProtoFile> files = export_proto_files(pool).files;
  CHECK(files.at(0).name == "x/__/__/up.proto");
  CHECK(files.at(1).text == "syntax = \"proto2\";\n\nimport \"x/__/__/up.proto\";\n");
  const TemporaryFolder folder;
  CHECK(error_of(write_proto_files(files, folder.path() / "new")) == "no error");
  CHECK_FALSE(write_proto_files(std::vector{ProtoFile{"../a.proto", ""}}, folder.path() / "new"));
  std::filesystem::create_directory_symlink("new", folder.path() / "x");
  CHECK(
      write_proto_files(files, folder.path()).error().message.starts_with("it is a symbolic link"));
}

TEST_CASE("a visitor meets every value, and can skip and stop", "[reflection]") {
  const DynamicMessage message =
      account("name: 'a' cards { holder: 'b' } notes { [x/shop.Rule] { min: 1 } } scores: [1, 2]");
  const auto visited = [&](bool inside_any, VisitNext at_cards) {
    Names paths;
    const auto note = [&](const VisitedValue& each) {
      paths.push_back(each.path());
      return each.field.name() == "cards" ? at_cards : VisitNext::Continue;
    };
    visit_fields(message, note, {.inside_any = inside_any});
    return paths;
  };
  CHECK(visited(true, VisitNext::Continue) ==
        Names{"name", "cards[0]", "cards[0].holder", "notes[0]", "notes[0].type_url",
              "notes[0].(shop.Rule)", "notes[0].(shop.Rule).min", "scores[0]", "scores[1]"});
  CHECK(visited(false, VisitNext::Skip) == Names{"name", "cards[0]", "notes[0]",
                                                 "notes[0].type_url", "notes[0].value", "scores[0]",
                                                 "scores[1]"});
  CHECK(visited(false, VisitNext::Stop) == Names{"name", "cards[0]"});
}

TEST_CASE("times convert to and from std::chrono", "[reflection]") {
  DynamicMessage time = make("Timestamp");
  set_time_point(time, std::chrono::sys_time<std::chrono::milliseconds>(-1500ms)).value();
  CHECK(time == make("Timestamp", "seconds: -2 nanos: 500000000"));
  CHECK(to_time_point(time).value().time_since_epoch() == -1500ms);
  CHECK(to_time_point<std::chrono::minutes>(time).value().time_since_epoch() == -1min);
  const DynamicMessage first_day = make("Timestamp", "seconds: -62135596800");
  CHECK_FALSE(to_time_point(first_day).has_value());
  CHECK(to_time_point<std::chrono::microseconds>(first_day).has_value());

  DynamicMessage span = make("Duration");
  set_duration(span, -1.5s).value();
  CHECK(span == make("Duration", "seconds: -1 nanos: -500000000"));
  CHECK(to_duration<std::chrono::seconds>(span).value() == -1s);
  CHECK_FALSE(to_duration(make("Duration", "seconds: 1 nanos: -1")).has_value());
  CHECK_FALSE(set_duration(span, std::chrono::hours::max()).has_value());
  CHECK_MISUSE(to_duration(time),
               "expected a google.protobuf.Duration, not google.protobuf.Timestamp");
}

TEST_CASE("masks have a union and an intersection", "[reflection]") {
  const auto mask = [](const Names& paths) {
    return FieldMask::compile(type("Modern"), paths).value();
  };
  CHECK((mask({"item.id", "child"}) | mask({"item.name", "child.i32"})).paths() ==
        Names{"child", "item.id", "item.name"});
  CHECK((mask({"item.id", "child", "text"}) & mask({"item.name", "child.i32"})).paths() ==
        Names{"child.i32"});
  CHECK((mask({"*"}) & mask({"item.*"})).paths() == Names{"item"});
}

TEST_CASE("plain text is never read as JSON", "[reflection]") {
  DynamicMessage message = modern();
  const auto set = [&](std::string_view path, std::string_view text) {
    return FieldPath::compile(message.type(), path).value().set_text(message, text).has_value();
  };
  CHECK(set("text", R"("a")"));
  CHECK(set("texts", "[1]"));
  CHECK(set("texts", "null"));
  CHECK(set("flag", "true"));
  CHECK(set("colour", "RED"));
  CHECK(set("child.i64", "-5"));
  CHECK(set("blob", "aGk"));
  CHECK(set("labels[k]", "{}"));
  CHECK(
      message ==
      modern(
          R"(text: '"a"' texts: ["[1]", "null"] flag: true colour: RED child { i64: -5 } blob: "hi" labels { key: "k" value: "{}" })"));
  CHECK_FALSE(set("item", "{}"));
  CHECK_FALSE(set("i32", "null"));
  CHECK_FALSE(set("labels", "{}"));
  CHECK_FALSE(set("text", "\xff"));
}

TEST_CASE("an undeclared value of an open enum has no name", "[reflection]") {
  DynamicMessage message = modern();
  message.set("colour", 9);
  CHECK(message.get("colour").enum_name() == std::nullopt);
}

}  // namespace
}  // namespace anymsg::test
