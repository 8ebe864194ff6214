#include <anymsg/guess.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/oracle.hpp"

namespace anymsg::test {
namespace {

DescriptorPool pool_of(std::string_view source) {
  return PoolBuilder().add_proto_source(source).build().value();
}

std::string best_of(const DescriptorPool& schema, std::string_view bytes) {
  const TypeRanking ranking = guess_type(schema, bytes);
  if (ranking.confidence == Confidence::Tie) return "tie";
  return ranking.guesses.empty() ? "no fit" : std::string(ranking.guesses.front().type.full_name());
}

TEST_CASE("each kind of evidence decides between two types", "[guessing]") {
  const auto between = [](const std::string& a, const std::string& b, std::string_view digits) {
    return best_of(
        pool_of("enum E { ZERO = 0; FIVE = 5; } message In { optional int32 n = 1; } message A {" +
                a + "} message B {" + b + "}"),
        hex(digits));
  };
  CHECK(between("optional int32 x = 2;", "optional int32 x = 3;", "18 01") == "B");
  CHECK(between("optional int32 x = 2;", "optional fixed32 x = 2;", "15 01000000") == "B");
  CHECK(between("optional bytes x = 2;", "optional string x = 2;", "12 02 6869") == "B");
  CHECK(between("optional string x = 2;", "optional bytes x = 2;", "12 01 ff") == "B");
  CHECK(between("optional bytes x = 2;", "optional In x = 2;", "12 02 0801") == "B");
  CHECK(between("optional int32 x = 2;", "optional E x = 2;", "10 05") == "B");
  CHECK(between("optional E x = 2;", "optional int32 x = 2;", "10 06") == "B");
  CHECK(between("optional bool x = 2;", "optional int32 x = 2;", "10 02") == "B");
  CHECK(between("optional int32 x = 2;", "optional int64 x = 2;", "10 8080808020") == "B");
  CHECK(between("optional int32 x = 2;", "repeated int32 x = 2;", "10 01 10 02") == "B");
  CHECK(between("optional int32 x = 2; required int32 y = 3;",
                "optional int32 x = 2; optional int32 y = 3;", "10 01") == "B");
  CHECK(between("optional int32 x = 2; optional int32 y = 3;", "optional int32 x = 2;", "10 01") ==
        "B");
  CHECK(between("optional int32 x = 2;", "optional int32 y = 2;", "10 01") == "tie");
}

TEST_CASE("random messages find their type, and random bytes none", "[guessing]") {
  Random random(3);
  int clear_guesses = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string name = round % 2 == 0 ? "test.Modern" : "test.Known";
    const std::string bytes = Oracle(name).random_portable_message(random);
    CAPTURE(round);
    const TypeRanking ranking = guess_type(pool(), bytes);
    if (ranking.confidence == Confidence::Clear) {
      REQUIRE(ranking.guesses.front().type.full_name() == name);
      ++clear_guesses;
    }
    if (bytes.size() > 500) REQUIRE(best_of(pool(), bytes) == name);

    std::string noise(std::size_t{16} << (round % 10), '\0');
    for (char& byte : noise) byte = static_cast<char>(random());
    REQUIRE(best_of(pool(), noise) == "no fit");
  }
  CHECK(clear_guesses > 100);
}

TEST_CASE("a long list does not hide the field that tells many types apart", "[guessing]") {
  std::string source;
  for (int n = 2; n < 300; ++n) {
    source += "message T" + std::to_string(n) +
              " { repeated string s = 1; optional int32 x = " + std::to_string(n) + "; }";
  }
  CHECK(best_of(pool_of(source), repeat(bytes_field(1, "word"), 100000) + number_field(250, 1)) ==
        "T250");
}

TEST_CASE("an envelope names its type", "[guessing]") {
  PoolBuilder builder;
  builder.add_proto_source("package k8s.io.api.apps.v1; message Scale {}", "apps");
  builder.add_proto_source(
      R"(package k8s.io.api.autoscaling.v1; import "apps"; message Scale { message Inner {} })",
      "main");
  const DescriptorPool schema = builder.build().value();
  const auto named = [&](const Envelope& envelope) {
    const std::vector<MessageType> types = types_named_by(envelope, schema.message_types());
    return types.size() == 1 ? std::string(types.front().full_name())
                             : std::to_string(types.size());
  };
  CHECK(named({.api_version = "apps/v1", .kind = "Scale"}) == "k8s.io.api.apps.v1.Scale");
  CHECK(named({.api_version = "v1", .kind = "Pod"}) == "0");
  CHECK(named({.message_indexes = {0}}) == "k8s.io.api.autoscaling.v1.Scale");
  CHECK(named({.message_indexes = {0, 0}}) == "k8s.io.api.autoscaling.v1.Scale.Inner");
}

TEST_CASE("each format is named when its bytes are read as binary", "[guessing]") {
  const std::string name = GENERATE("json", "text", "confluent", "delimited", "tfrecord", "grpc",
                                    "base64", "hex", "grpc+base64", "gzip+base64");
  const Format actual = Format::parse(name).value();
  const DynamicMessage item = make("Item", "id: 7 name: 'seven' sizes: [1, 2]");
  const Envelope envelope{.schema_id = 300};
  const std::string bytes = write_message(item, actual, {.envelope = &envelope}).value();
  const std::array candidates{item.type()};

  RecordReader wrong = RecordReader::from_memory(bytes, BaseFormat::Binary);
  CHECK_FALSE(is_plausible(item.type(), wrong.peek()));
  CHECK(guess_format(wrong, candidates) == actual);
  RecordReader right = RecordReader::from_memory(bytes, actual);
  CHECK(is_plausible(item.type(), right.peek()));
  CHECK_FALSE(guess_format(right, candidates));
}

}  // namespace
}  // namespace anymsg::test
