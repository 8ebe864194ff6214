#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace anymsg::test {
namespace {

// The linked descriptor.proto may predate editions, so what they add is spelled out in bytes.
constexpr std::uint64_t edition_2023 = 1000;
constexpr std::uint64_t edition_2024 = 1001;

std::string editions_file(std::uint64_t edition, std::string_view text) {
  return file_descriptor(std::string(text) + R"( syntax: "editions")") + number_field(14, edition);
}

/// Bytes to append to a FileDescriptorProto, which set one field of its `options.features`.
std::string file_feature(std::uint32_t feature, std::uint64_t value) {
  return bytes_field(8, bytes_field(50, number_field(feature, value)));
}

MessageType load(const std::string& file) {
  return PoolBuilder().add_file_descriptor(file).build().value().message_type("M").value();
}

constexpr std::string_view sample_file = R"(
  name: "e.proto"
  enum_type { name: "E" value { name: "ZERO" number: 0 } }
  message_type {
    name: "M"
    field { name: "n" number: 1 type: TYPE_INT32 }
    field { name: "list" number: 2 type: TYPE_INT32 label: LABEL_REPEATED }
    field { name: "text" number: 3 type: TYPE_STRING }
    field { name: "child" number: 4 type: TYPE_MESSAGE type_name: ".M" }
    field { name: "e" number: 5 type: TYPE_ENUM type_name: ".E" }
  })";

TEST_CASE("each feature changes what it should", "[editions]") {
  const std::string file =
      editions_file(GENERATE(+edition_2023, +edition_2024, 1002, 9999), sample_file);
  const auto bytes = [](const std::string& schema, std::string_view text) {
    return to_binary(parse_text(load(schema), text).value()).value();
  };
  const std::string implicit_presence = file_feature(1, 2);
  const std::string closed_enums = file_feature(2, 2);
  const std::string expanded_lists = file_feature(3, 2);
  const std::string no_utf8_validation = file_feature(4, 3);
  const std::string delimited_messages = file_feature(5, 2);
  CHECK(bytes(file, "n: 0") == hex("08 00"));
  CHECK(bytes(file + implicit_presence, "n: 0").empty());
  CHECK_FALSE(load(file).field("e").enum_type().is_closed());
  CHECK(load(file + closed_enums).field("e").enum_type().is_closed());
  CHECK(bytes(file, "list: [1, 2]") == hex("12 02 01 02"));
  CHECK(bytes(file + expanded_lists, "list: [1, 2]") == hex("10 01 10 02"));
  CHECK_FALSE(parse_binary(load(file), hex("1a 01 ff")));
  CHECK(parse_binary(load(file + no_utf8_validation), hex("1a 01 ff")).has_value());
  CHECK(bytes(file, "child {}") == hex("22 00"));
  CHECK(bytes(file + delimited_messages, "child {}") == hex("23 24"));
}

TEST_CASE("features in source are inherited", "[editions]") {
  PoolBuilder builder;
  builder.add_proto_source(R"(
    edition = "2024";
    option features = { field_presence: IMPLICIT };
    export message M {
      int32 implicit = 1;
      int32 needed = 2 [features.field_presence = LEGACY_REQUIRED];
      M child = 3 [features.message_encoding = DELIMITED];
      map<string, int32> names = 4 [features.utf8_validation = NONE];
      local enum E { option features.enum_type = CLOSED; E_ONE = 1; }
    })");
  const DescriptorPool loaded = builder.build().value();
  const auto message =
      parse_text(loaded.message_type("M").value(),
                 R"(implicit: 0 needed: 0 child { needed: 1 } names { key: "\377" })");
  CHECK(to_binary(message.value()).value() == hex("10 00 1b 10 01 1c 22 05 0a 01 ff 10 00"));
  CHECK(loaded.enum_type("E").value().is_closed());
}

TEST_CASE("an enum value may have a name of its own in JSON", "[editions]") {
  PoolBuilder builder;
  builder.add_proto_source(R"(
    edition = "2026";
    import option "google/protobuf/json_enumvalue_options.proto";
    enum Color { COLOR_NONE = 0; COLOR_RED = 1 [(pb.enumvalue.json).string = "a \"red\""]; }
    message M { repeated Color colors = 1; })");
  const DescriptorPool source = builder.build().value();
  const DescriptorPool exported =
      PoolBuilder().add_descriptor_set(source.to_descriptor_set()).build().value();
  for (const DescriptorPool& each : {source, exported}) {
    const auto message =
        parse_json(each.message_type("M").value(), R"({"colors": ["a \"red\"", "COLOR_RED", 0]})")
            .value();
    CHECK(to_json(message).value() == R"({"colors":["a \"red\"","a \"red\"","COLOR_NONE"]})");
    CHECK(to_text(message).value().starts_with("colors: COLOR_RED"));
  }
}

TEST_CASE("an unknown edition is an error", "[editions]") {
  CHECK(
      error_of(PoolBuilder().add_file_descriptor(editions_file(1003, sample_file), "x").build()) ==
      "x: e.proto: its edition, number 1003 in descriptor.proto, is unknown; editions 2023, 2024 "
      "and 2026 are supported");
}

TEST_CASE("proto3 may use an editions enum, and names that differ by an underscore", "[editions]") {
  const std::string user = file_descriptor(R"(
    name: "user.proto" syntax: "proto3" dependency: "e.proto"
    message_type {
      name: "User"
      field { name: "e" number: 1 type: TYPE_ENUM type_name: ".E" }
      field { name: "foo_bar" number: 2 type: TYPE_INT32 }
      field { name: "foobar" number: 3 type: TYPE_INT32 }
    })");
  const DescriptorPool both = PoolBuilder()
                                  .add_file_descriptor(user)
                                  .add_file_descriptor(editions_file(edition_2023, sample_file))
                                  .build()
                                  .value();
  const auto message = parse_binary(both.message_type("User").value(), hex("08 07 10 01 18 02"));
  CHECK(to_json(message.value()).value() == R"({"e":7,"fooBar":1,"foobar":2})");
}

}  // namespace
}  // namespace anymsg::test
