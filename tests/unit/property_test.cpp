#include <nlohmann/json.hpp>

#include <anymsg/merge.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/invariants.hpp"
#include "support/oracle.hpp"
#include "support/tokens.hpp"

namespace anymsg::test {
namespace {

constexpr int rounds = 200;

void require_invariants(MessageArg message) {
  const std::string broken = broken_invariant(message);
  CAPTURE(broken);
  REQUIRE(broken.empty());
}

DynamicMessage parse(std::string_view name, std::string_view bytes) {
  DynamicMessage message = parse_binary(type(name), bytes, {.allow_partial = true}).value();
  require_invariants(message);
  return message;
}

std::string canonical(MessageArg message) {
  return to_binary(message, {.allow_partial = true, .deterministic = true}).value();
}

TEST_CASE("parse, serialize and merge agree with libprotobuf", "[properties]") {
  const std::string name =
      GENERATE("test.Modern", "test.Legacy", "test.Known", "test.WideModern", "test.WideLegacy");
  const Oracle oracle(name);
  Random random(1);
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(name, round);
    const std::string a = oracle.random_message(random);
    const std::string b = oracle.random_message(random);
    REQUIRE(canonical(parse(name, a)) == a);
    REQUIRE(parse(name, a).byte_size() == a.size());
    REQUIRE(parse(name, a).is_initialized() == oracle.is_initialized(a));
    REQUIRE(parse_binary(type(name), a).has_value() == oracle.is_initialized(a));

    DynamicMessage merged = parse(name, a);
    merged.merge_from(parse(name, b));
    require_invariants(merged);
    REQUIRE(canonical(merged) == oracle.merge(a, b));
    REQUIRE(canonical(parse(name, a + b)) == oracle.reserialize(a + b));
  }
}

TEST_CASE("the laws of merging, copying and hashing hold", "[properties]") {
  const std::string name =
      GENERATE("test.Modern", "test.Legacy", "test.WideModern", "test.WideLegacy");
  Random random(2);
  DynamicMessage reused(type(name));
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(name, round);
    const std::string a = Oracle(name).random_message(random);
    const std::string b = Oracle(name).random_message(random);
    const DynamicMessage whole = parse(name, a + b);

    reused = parse(name, a);
    merge_binary(reused, b, {.allow_partial = true}).value();
    REQUIRE(reused == whole);

    const DynamicMessage first = parse(name, a);
    reused = first;
    reused.merge_from(parse(name, b));
    REQUIRE(reused == whole);
    require_invariants(reused);
    REQUIRE(hash(reused) == hash(whole));

    const DynamicMessage reordered = parse(name, canonical(whole));
    REQUIRE(reordered == whole);
    REQUIRE(hash(reordered) == hash(whole));
    REQUIRE((first == whole) == (hash(first) == hash(whole)));
  }
}

TEST_CASE("JSON and text pass to and from libprotobuf", "[properties]") {
  const std::string name =
      GENERATE("test.Modern", "test.Legacy", "test.WideModern", "test.WideLegacy");
  const Oracle oracle(name);
  Random random(3);
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(name, round);
    const std::string bytes = oracle.random_portable_message(random);
    const DynamicMessage message = parse(name, bytes);
    REQUIRE(oracle.from_text(to_text(message, {.allow_partial = true}).value()) == bytes);
    REQUIRE(make(name, oracle.to_text(bytes)) == message);

    const std::string json = to_json(message, {.allow_partial = true}).value();
    REQUIRE(parse_json(type(name), json, {.allow_partial = true}).value() == message);
    // libprotobuf 3.21 has no JSON for groups and extensions.
    if (name != "test.Modern") continue;
    REQUIRE(oracle.from_json(json) == bytes);
    REQUIRE(parse_json(type(name), oracle.to_json(bytes)).value() == message);
  }
}

TEST_CASE("damaged input gives an error or a message that prints as valid JSON", "[properties]") {
  const std::string name =
      GENERATE("test.Modern", "test.Legacy", "test.Known", "test.WideModern", "test.WideLegacy");
  Random random(4);
  for (int round = 0; round < 4 * rounds; ++round) {
    CAPTURE(name, round);
    const std::string bytes = damage(Oracle(name).random_message(random), random);
    DynamicMessage message(type(name));
    const Result<void> parsed = merge_binary(message, bytes, {.allow_partial = true});
    if (!parsed) REQUIRE(parsed.error().offset.value() <= bytes.size());
    require_invariants(message);
    REQUIRE(parse(name, canonical(message)) == message);
    REQUIRE(nlohmann::json::accept(to_debug_json(message)));
    REQUIRE(nlohmann::json::accept(to_debug_json(message, {.max_bytes = 3, .max_items = 1})));
    REQUIRE(nlohmann::json::accept(to_diagnostic_string(message)));
  }
}

TEST_CASE("a compiled encoder writes what libprotobuf does", "[properties]") {
  const std::string name =
      GENERATE("test.Modern", "test.Legacy", "test.Known", "test.Pebble", "test.WideModern");
  const CompiledEncoder encoder = CompiledEncoder::compile(type(name)).value();
  Random random(5);
  for (int round = 0; round < 2 * rounds; ++round) {
    CAPTURE(name, round);
    const std::string bytes = Oracle(name).random_message(random);
    const DynamicMessage message = parse(name, bytes);  // Its maps are in libprotobuf's order.
    REQUIRE(to_binary(message, {.allow_partial = true, .encoder = &encoder}).value() == bytes);
    REQUIRE(to_binary(message, {.encoder = &encoder}).has_value() ==
            Oracle(name).is_initialized(bytes));
  }
}

TEST_CASE("a compiled encoder takes texts of every size, and maps with gaps", "[properties]") {
  const CompiledEncoder encoder = CompiledEncoder::compile(type("Modern")).value();
  for (std::size_t size = 1; size < 20'000; size += 1 + size / 40) {
    CAPTURE(size);
    const std::string text = repeat("0123456789", size).substr(0, size);
    const std::string bytes = bytes_field(15, text) + bytes_field(27, repeat("\x01", size)) +
                              repeat(bytes_field(28, text), 9);
    const DynamicMessage message = parse_binary_borrowed(type("Modern"), bytes).value();
    REQUIRE(to_binary(message, {.encoder = &encoder}).value() == bytes);
  }
  DynamicMessage counts = modern("counts {key: 1} counts {key: 2} counts {key: 3}");
  counts.mutable_map("counts").erase(2);
  const std::string zero = number_field(2, 0);
  CHECK(to_binary(counts, {.encoder = &encoder}).value() ==
        bytes_field(43, number_field(1, 1) + zero) + bytes_field(43, number_field(1, 3) + zero));
  CHECK_THROWS_AS(to_binary(make("Item"), {.encoder = &encoder}), UsageError);
}

TEST_CASE("a masked parse gives what trimming a whole parse does", "[properties]") {
  const std::string name = GENERATE("test.Modern", "test.Legacy", "test.WideModern");
  Random random(6);
  for (int round = 0; round < rounds; ++round) {
    std::vector<std::string> paths;
    while (paths.empty() || random() % 8 != 0) {
      std::string& path = paths.emplace_back();
      for (MessageType inside = type(name);; path += '.') {
        const Field field = inside.fields()[random() % inside.fields().size()];
        path += field.is_extension() ? std::string("(").append(field.full_name()) + ')'
                                     : std::string(field.name());
        if (field.kind() != Kind::Message || field.is_list() || field.is_map() ||
            random() % 4 == 0) {
          break;
        }
        inside = field.message_type();
      }
    }
    CAPTURE(name, round, paths);
    const std::string bytes =
        Oracle(name).random_portable_message(random) + Oracle(name).random_portable_message(random);
    DynamicMessage expected = parse(name, bytes);
    FieldMask::compile(type(name), paths).value().trim(expected);
    const ParseMask mask = ParseMask::compile(type(name), paths).value();
    const DynamicMessage masked = parse_binary(type(name), bytes, {.mask = &mask}).value();
    require_invariants(masked);
    REQUIRE(masked == expected);
  }
}

TEST_CASE("a parse that discards unknown fields leaves none at any depth", "[properties]") {
  const std::string name = GENERATE("test.Modern", "test.Legacy");
  Random random(7);
  for (int round = 0; round < rounds; ++round) {
    const std::string bytes = Oracle(name).random_message(random);
    DynamicMessage expected = parse(name, bytes);
    expected.discard_unknown_fields();
    REQUIRE(
        parse_binary(type(name), bytes, {.allow_partial = true, .discard_unknown = true}).value() ==
        expected);
  }
}

TEST_CASE("both tokenizers of JSON agree, on damaged documents too", "[properties]") {
  Random random(8);
  for (int round = 0; round < 10 * rounds; ++round) {
    const DynamicMessage message =
        parse("Modern", Oracle("test.Modern").random_portable_message(random));
    std::string json = to_json(message, {.indent = random() % 2}).value();
    if (round % 4 != 0) json = damage(json, random);
    CAPTURE(json);
    REQUIRE(tokenizers_agree(json));
  }
  for (const std::string value :
       {"-0", "01", "1.", "1e", "1e999", "1e-999", "-", "18446744073709551615",
        "18446744073709551616", "-9223372036854775809", "truex", "nul", R"("\ud800")",
        R"("\udc00a")", R"("\u0000")", R"("a":1)", "1]", "1,"}) {
    CAPTURE(value);
    CHECK(tokenizers_agree('[' + value + ']'));
  }
}

TEST_CASE("the checker of invariants sees a stray byte", "[properties]") {
  DynamicMessage message = modern("text: 'a'");
  require_invariants(message);
  const_cast<char*>(message.get<std::string_view>("text").data())[1] = 'x';
  CHECK(broken_invariant(message) == "test.Modern.text: a short string ends in zeros");
}

}  // namespace
}  // namespace anymsg::test
