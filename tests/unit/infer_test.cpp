#include <anymsg/any.hpp>
#include <anymsg/infer.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/random_schema.hpp"

namespace anymsg::test {
namespace {

InferredSchema inferred_from(const std::vector<std::string>& samples,
                             const InferOptions& options = {}) {
  SchemaInferrer inferrer(options);
  for (const std::string& sample : samples) inferrer.add(sample).value();
  return inferrer.finish().value();
}

std::string inferred_text(const std::vector<std::string>& samples,
                          const InferOptions& options = {}) {
  return inferred_from(samples, options).source().value().at(0).text;
}

/// Checks the law with the schema as it reads back from its source.
void check_law(const MessageType& real, const std::vector<std::string>& samples,
               const InferOptions& options = {}) {
  const InferredSchema schema = inferred_from(samples, options);
  const std::string source = schema.source().value().at(0).text;
  INFO(source);
  REQUIRE(schema.warnings.empty());
  const MessageType guessed = PoolBuilder()
                                  .add_proto_source(source)
                                  .build()
                                  .value()
                                  .message_type(schema.type.full_name())
                                  .value();
  for (const std::string& sample : samples) {
    const DynamicMessage read = parse_binary(guessed, sample, {.allow_partial = true}).value();
    REQUIRE(unknown_size(read) == 0);
    const std::string json = to_json(read, {.allow_partial = true}).value();
    const std::string back = to_binary(parse_json(guessed, json, {.allow_partial = true}).value(),
                                       {.allow_partial = true})
                                 .value();
    REQUIRE(parse_binary(real, back, {.allow_partial = true}).value() ==
            parse_binary(real, sample, {.allow_partial = true}).value());
  }
}

TEST_CASE("samples of random schemas mean the same after JSON with the inferred one",
          "[inferring]") {
  Random random(27);
  for (int round = 0; round < 400; ++round) {
    RandomSchema schema(random);
    INFO(schema.source());
    const MessageType real = schema.root().value();
    std::vector<std::string> samples(1 + random() % 6);
    for (std::string& sample : samples) sample = to_binary(random_message(real, random)).value();
    check_law(real, samples);

    // An older schema lacks some of the fields.
    for (auto& members : schema.messages) {
      std::erase_if(members, [&](const auto& /*member*/) { return random() % 3 == 0; });
    }
    check_law(real, samples, {.known = schema.root().value()});
  }
}

TEST_CASE("the law holds for what libprotobuf writes, groups too", "[inferring]") {
  Random random(28);
  for (const std::string_view name : {"Modern", "Legacy"}) {
    const Oracle oracle(type(name).full_name());
    for (int round = 0; round < 40; ++round) {
      std::vector<std::string> samples(1 + random() % 4);
      for (std::string& sample : samples) sample = oracle.random_portable_message(random);
      check_law(type(name), samples);
    }
  }
}

TEST_CASE("any bytes give a schema that reads them, or an error", "[inferring]") {
  Random random(29);
  const Oracle oracle(type("Legacy").full_name());
  for (int round = 0; round < 300; ++round) {
    const std::string bytes = damage(oracle.random_message(random), random);
    SchemaInferrer inferrer({.any_order = round % 2 == 0, .by_number = round % 3 == 0});
    REQUIRE(inferrer.add(bytes).has_value() ==
            parse_binary(type("google.protobuf.Empty"), bytes).has_value());
    const InferredSchema schema = inferrer.finish().value();
    if (!parse_binary(type("google.protobuf.Empty"), bytes)) continue;
    REQUIRE(
        (unknown_size(parse_binary(schema.type, bytes).value()) == 0 || !schema.warnings.empty()));
  }
}

TEST_CASE("numbers beside bytes that are no packed run give a schema that reads both",
          "[inferring]") {
  for (const char* const number : {"08 01", "0d 01000000", "09 0100000000000000"}) {
    const std::string bytes = repeat(hex(number), 3) + bytes_field(1, "\x80");
    SchemaInferrer inferrer;
    inferrer.add(bytes).value();
    const InferredSchema schema = inferrer.finish().value();
    CHECK(to_binary(parse_binary(schema.type, bytes).value()).value().size() == bytes.size());
    CHECK(schema.warnings.size() == 1);
  }
}

TEST_CASE("a field whose wire type varies does not become a list through recursion",
          "[inferring]") {
  const std::string one = number_field(1, 1);
  const std::string nested = bytes_field(2, one + one + bytes_field(2, one + bytes_field(2, one)));
  const std::vector samples{one + nested, one, bytes_field(1, "\x80")};
  SchemaInferrer inferrer;
  for (const std::string& sample : samples) inferrer.add(sample).value();
  const InferredSchema schema = inferrer.finish().value();
  for (const std::string& sample : samples) {
    CHECK(to_binary(parse_binary(schema.type, sample).value()).value() == sample);
  }
}

TEST_CASE("a tag that is padded past five bytes is no field", "[inferring]") {
  for (const char* const digits : {"88 80 80 80 80 00 01", "0b 8c 80 80 80 80 00"}) {
    CHECK(!Oracle("test.Item").reserialize(hex(digits)));
    CHECK(!SchemaInferrer().add(hex(digits)));
    SchemaInferrer around({.any_order = true});
    around.add(bytes_field(1, hex(digits))).value();
    CHECK(parse_binary(around.finish().value().type, bytes_field(1, hex(digits))).has_value());
  }
}

TEST_CASE("groups of any depth are described, or warned of", "[inferring]") {
  for (std::size_t depth = 1; depth < 20; ++depth) {
    const std::string bytes = repeat("\x0b", depth) + number_field(2, 1) + repeat("\x0c", depth);
    SchemaInferrer inferrer;
    inferrer.add(bytes).value();
    const InferredSchema schema = inferrer.finish().value();
    CAPTURE(depth);
    CHECK((unknown_size(parse_binary(schema.type, bytes).value()) == 0) == schema.warnings.empty());
  }
}

TEST_CASE("idioms are inferred where the evidence is clear", "[inferring]") {
  const auto entry = [](std::string_view key) {
    return bytes_field(2, bytes_field(1, key) + number_field(2, 5));
  };
  const std::string text =
      inferred_text({bytes_field(1, number_field(1, 1'767'225'600) + number_field(2, 5)) +
                     entry("b") + entry("a") + bytes_field(3, hex("0102ac02")) +
                     hex("25 0000c03f 2d 07000000") + bytes_field(6, hex("1001 0802"))});
  for (const std::string_view line :
       {"optional google.protobuf.Timestamp field_1 = 1;",
        "map<string, int64> field_2 = 2;  // 2 times in 1 message",
        "repeated int64 field_3 = 3 [packed = true];",
        "optional float field_4 = 4;  // 1 time in 1 message, such as 1.5",
        "optional fixed32 field_5 = 5;", "optional bytes field_6 = 6;"}) {
    INFO(text);
    CHECK(text.find(line) != std::string::npos);
  }
  CHECK(inferred_text({entry("a") + entry("a")}).find("map<") == std::string::npos);
  CHECK(inferred_text({bytes_field(6, hex("1001 0802"))}, {.any_order = true})
            .find("Root_6 field_6") != std::string::npos);
  CHECK(inferred_text({bytes_field(1, "secret")}, {.shows_values = false}).find("secret") ==
        std::string::npos);

  std::string tree = number_field(1, 1);
  for (int level = 0; level < 5; ++level) tree = number_field(1, 1) + bytes_field(2, tree);
  const MessageType root = inferred_from({tree}).type;
  CHECK(root.field("field_2").message_type() == root);
}

TEST_CASE("a known type gains fields in its own syntax", "[inferring]") {
  const std::string sample = number_field(1, 1) + number_field(2, 0) + number_field(3, 1) +
                             number_field(3, 2) + bytes_field(4, number_field(1, 0)) +
                             bytes_field(5, hex("0102"));
  for (const std::string_view source :
       {"syntax = 'proto3'; message M { int32 field_2 = 1; reserved 2 to 4; }",
        "syntax = 'proto2'; package p; message M { optional int32 a = 1; extensions 2 to 9; } "
        "message M_4 {}",
        "edition = '2023'; option features.field_presence = IMPLICIT; option "
        "features.message_encoding = DELIMITED;"
        "message M { int32 a = 1; }"}) {
    const MessageType known =
        PoolBuilder().add_proto_source(source, "m.proto").build().value().message_type("M").value();
    check_law(type("google.protobuf.Empty"), {sample}, {.known = known});
  }
}

TEST_CASE("a field whose type is missing can be kept as unknown", "[inferring]") {
  const std::string_view source = R"(
    syntax = "proto3"; import "gone.proto";
    message E { int32 id = 1; gone.X x = 2; map<string, gone.X> m = 3; oneof o { gone.X y = 4; } }
    message Holder { E e = 1; })";
  CHECK(PoolBuilder().add_proto_source(source).build().error().code == ErrorCode::MissingImport);
  const MessageType holder = PoolBuilder({.allow_missing_types = true})
                                 .add_proto_source(source)
                                 .build()
                                 .value()
                                 .message_type("Holder")
                                 .value();
  const std::string bytes =
      bytes_field(1, number_field(1, 1) + bytes_field(2, number_field(1, 7)) + bytes_field(4, ""));
  const DynamicMessage message = parse_binary(holder, bytes).value();
  CHECK(to_json(message).value() == R"({"e":{"id":1}})");
  CHECK(to_binary(message).value() == bytes);
  CHECK(to_json(parse_binary(inferred_from({bytes}, {.known = holder}).type, bytes).value())
            .value() == R"({"e":{"id":1,"x":{"field1":"7"},"y":""}})");
}

}  // namespace
}  // namespace anymsg::test
