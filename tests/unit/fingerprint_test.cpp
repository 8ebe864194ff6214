#include <algorithm>

#include <xxhash.h>

#include <anymsg/fingerprint.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/oracle.hpp"

namespace anymsg::test {
namespace {

Fingerprint of(MessageArg message) { return fingerprint(message).value(); }

Fingerprint of_bytes(const std::string& canonical) {
  const XXH128_hash_t hash = XXH3_128bits(canonical.data(), canonical.size());
  return {.high = hash.high64, .low = hash.low64};
}

TEST_CASE("the vectors of docs/fingerprint.md hold", "[fingerprint]") {
  const std::string manual = read_file(SOURCE_ROOT "/docs/fingerprint.md");
  const auto check = [&](const DynamicMessage& message, const std::string& canonical,
                         bool inside_any = false) {
    const Fingerprint actual = fingerprint(message, {.inside_any = inside_any}).value();
    CHECK(actual == of_bytes(hex(canonical)));
    CAPTURE(canonical, actual.to_string());
    CHECK(manual.find("`" + canonical + "` | `" + actual.to_string() + "`") != std::string::npos);
  };
  check(modern(), "6d 00 65 00");
  check(modern("i32: -1 text: 'hi'"),
        "6d 00 6e 01 69 ff ff ff ff ff ff ff ff ff 01 6e 0e 73 02 68 69 65 00");
  check(modern("single: 1 item {} i32s: [300]"),
        "6d 00 6e 0b 66 80 80 80 fc 03 6e 11 6d 00 65 00 6e 15 6c 01 69 ac 02 65 00");
  check(modern("weights { key: true value: 0 } weights { key: false value: 5e-324 }"),
        "6d 00 6e 2d 70 02 69 00 64 01 69 01 64 00 65 00");
  check(parse_binary(type("Item"), hex("28 82 00 20 01")).value(), "6d 00 65 04 20 01 28 02");
  check(make("Any", "[/test.Item] { id: 1 }"),
        "6d 00 61 0a 2f 74 65 73 74 2e 49 74 65 6d 6d 00 6e 01 69 01 65 00 65 00", true);
}

TEST_CASE("a long message hashes as its whole encoding does", "[fingerprint]") {
  const std::string blob = repeat("x", 10'000);
  const DynamicMessage message =
      parse_binary(type("Modern"), bytes_field(15, blob) + bytes_field(21, blob)).value();
  CHECK(of(message) == of_bytes(hex("6d 00 6e 0f 73") + varint(10'000) + blob + hex("6e 15 6c") +
                                varint(10'000) + repeat("ix", 10'000) + hex("65 00")));
}

std::string padded(std::uint64_t value, Random& random) {
  std::string bytes = varint(value);
  if (bytes.size() < 5 && random() % 2 == 0) {
    bytes = bytes.substr(0, bytes.size() - 1) + static_cast<char>(bytes.back() | 0x80) + '\0';
  }
  return bytes;
}

/// Another encoding of the same message: its fields and map entries are shuffled, some varints are
/// padded, and the list `flags` is unpacked.
std::string reencode(const std::string& bytes, const MessageType& schema, Random& random) {
  const DynamicMessage raw = parse_binary(type("Empty"), bytes).value();
  const std::uint64_t salt = random() | 1;
  std::vector<std::pair<std::uint64_t, std::string>> pieces;
  for (const UnknownField field : raw.unknown_fields()) {
    const Field known = schema.find_field_by_number(field.number()).value();
    std::string piece =
        padded(field.number() * 8ULL + static_cast<unsigned>(field.wire_type()), random);
    if (field.wire_type() == WireType::Varint) {
      piece += padded(field.integer(), random);
    } else if (field.wire_type() != WireType::LengthDelimited) {
      const std::uint64_t bits = field.integer();
      piece.append(reinterpret_cast<const char*>(&bits),
                   field.wire_type() == WireType::Fixed32 ? 4 : 8);
    } else if (known.name() == "flags") {
      piece.clear();
      for (const char flag : field.bytes()) {
        piece += number_field(field.number(), flag == 0 ? 0 : 1 + random() % 999);
      }
    } else {
      std::string contents(field.bytes());
      if (known.kind() == Kind::Message && !known.is_map()) {
        contents = reencode(contents, known.message_type(), random);
      }
      piece += padded(contents.size(), random) + contents;
    }
    pieces.emplace_back(known.is_map() ? random() : field.number() * salt, piece);
  }
  std::ranges::stable_sort(pieces, {}, [](const auto& piece) { return piece.first; });
  std::string result;
  for (const auto& piece : pieces) result += piece.second;
  return result;
}

TEST_CASE("a fingerprint survives re-encoding, and changes when the message does",
          "[fingerprint]") {
  Random random(1);
  for (int round = 0; round < 400; ++round) {
    CAPTURE(round);
    const std::string bytes = Oracle("test.Modern").random_portable_message(random);
    const DynamicMessage message = parse_binary(type("Modern"), bytes).value();
    REQUIRE(of(parse_binary(type("Modern"), reencode(bytes, type("Modern"), random)).value()) ==
            of(message));
    REQUIRE(of(parse_json(type("Modern"), to_json(message).value()).value()) == of(message));
    for (int attempt = 0; attempt < 5; ++attempt) {
      const auto changed = parse_binary(type("Modern"), damage(bytes, random));
      if (changed) REQUIRE((of(*changed) == of(message)) == (*changed == message));
    }
  }
}

TEST_CASE("names and unset fields do not count", "[fingerprint]") {
  CHECK(of(make("Item", "id: 7")) == of(modern("i32: 7")));
}

TEST_CASE("an option looks inside Any", "[fingerprint]") {
  const DynamicMessage a = make("Any", R"(type_url: "x/test.Item" value: "\010\001\022\001a")");
  const DynamicMessage b = make("Any", R"(type_url: "x/test.Item" value: "\022\001a\010\001")");
  CHECK(of(a) != of(b));
  CHECK(fingerprint(a, {.inside_any = true}).value() ==
        fingerprint(b, {.inside_any = true}).value());
  CHECK(fingerprint(make("Any", "type_url: 'x/Gone'"), {.inside_any = true}).error().code ==
        ErrorCode::UnknownType);
}

}  // namespace
}  // namespace anymsg::test
