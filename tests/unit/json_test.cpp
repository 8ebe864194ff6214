#include <anymsg/nlohmann.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/oracle.hpp"

namespace anymsg::test {
namespace {

std::string json_error(std::string_view json, std::string_view type_name = "Modern") {
  return error_of(parse_json(type(type_name), json));
}

std::string debug(MessageArg message) { return to_debug_json(message, {.indent = 0}); }

TEST_CASE("JSON errors give the path, line and column", "[json]") {
  CHECK(json_error("{\"items\": [{},\n  {\"nmae\": 1}]}") ==
        R"(items[1]: line 2, column 4: test.Item has no field "nmae"; did you mean "name"?)");
  CHECK(json_error(R"({"labels": {"é": 1}})") ==
        R"(labels["é"]: line 1, column 18: expected a string, found 1)");
  CHECK(json_error(R"({"u32": -1})") == "u32: line 1, column 9: -1 is out of range for uint32");
  CHECK(json_error(R"({"i32": 1.5})") == "i32: line 1, column 9: expected an integer, found 1.5");
  CHECK(json_error(R"({"blob": "a!"})") ==
        R"(blob: line 1, column 10: "!" is not a base64 character)");
  CHECK(json_error(R"({"maybeText": "", "maybe_text": ""})") ==
        "maybe_text: line 1, column 19: the field is given twice");
  CHECK(json_error(R"({"chosenFlag": true, "chosenText": ""})") ==
        "chosen_text: line 1, column 22: oneof choice already has chosen_flag");
  CHECK(json_error(R"({"counts": {"1": 1, "1": 2}})") ==
        "counts[1]: line 1, column 21: the key is given twice");
  CHECK(json_error(R"({"i32": 1,})") ==
        "line 1, column 11: invalid JSON: unexpected '}'; expected string literal");
  CHECK(json_error(std::string_view("{}\0{}", 5)) ==
        "line 1, column 3: invalid JSON: a zero byte follows the value");
  CHECK(json_error("\xff\xfe{") == "the text is UTF-16; save it as UTF-8");
  CHECK(parse_json(type("Modern"), "{\"i32\": ").error().code == ErrorCode::Truncated);
  CHECK(json_error("// note\n{}") ==
        "line 1, column 1: invalid JSON: invalid literal; JSON has no comments");
  CHECK(json_error(R"({"real": NaN})").ends_with("NaN and Infinity need quotes"));
  CHECK(json_error("{}", "Needy") == "id: this required field is missing");
}

TEST_CASE("JSON is read as people save it", "[json]") {
  CHECK(parse_json(type("Modern"),
                   "\xef\xbb\xbf{\r\n \"maybe_number\": 1,\r\n \"maybeText\": \"é\"\r\n}")
            .value() == modern("maybe_number: 1 maybe_text: 'é'"));
  CHECK(parse_json(type("Modern"), R"({"no": [{}], "colours": ["NO", "RED"]})",
                   {.ignore_unknown = true})
            .value() == modern("colours: RED"));
}

TEST_CASE("JSON numbers are read exactly", "[json]") {
  CHECK(parse_json(type("Modern"), R"({"i64": 9.007199254740993e15, "u64": "1e19", "real": -0,
                                       "single": 1.00000005960464478})")
            .value() ==
        modern("i64: 9007199254740993 u64: 10000000000000000000 real: -0 single: 1.0000001"));
}

TEST_CASE("JSON options change the style", "[json]") {
  const DynamicMessage message =
      modern("colour: RED i32s: [1, 2] items { name: 'é\\033' } maybe_number: 0");
  CHECK(to_json(message).value() ==
        R"({"colour":"RED","maybeNumber":0,"i32s":[1,2],"items":[{"name":"é\u001b"}]})");
  CHECK(to_json(message, {.indent = 1, .original_names = true, .enums_as_numbers = true}).value() ==
        R"({
 "colour": 1,
 "maybe_number": 0,
 "i32s": [ 1, 2 ],
 "items": [
  {
   "name": "é\u001b"
  }
 ]
})");
  CHECK(to_json(make("Item"), {.print_defaults = true}).value() ==
        R"({"id":0,"name":"","sizes":[]})");
}

TEST_CASE("@type may stand anywhere", "[json]") {
  const auto message =
      parse_json(type("Known"), R"({"any": {"id": 1, "@type": "x/test.Item", "name": "n"}})");
  CHECK(to_json(message.value()).value() == R"({"any":{"@type":"x/test.Item","id":1,"name":"n"}})");
}

TEST_CASE("where ProtoJSON fails, debug JSON shows and flags", "[json]") {
  const auto check = [](const DynamicMessage& message, std::string_view error,
                        std::string_view shown) {
    std::string out = "kept";
    CHECK(error_of(append_json(out, message)) == error);
    CHECK(out == "kept");
    CHECK(debug(message) == shown);
  };
  check(make("Legacy", R"(text: "a\377")"), "text: the string is not UTF-8, which JSON requires",
        R"({"text":{"@warning":"Invalid UTF-8","bytes":"Yf8=","text":"a�"}})");
  check(make("Known", "time { nanos: -1 }"),
        "time: 0 seconds and -1 nanos are out of range for a Timestamp",
        R"({"time":{"@warning":"Invalid Timestamp","seconds":"0","nanos":-1}})");
  check(make("Known", "value {}"), "value: the Value has no kind",
        R"({"value":{"@warning":"Invalid Value"}})");
  check(make("Known", "anys { type_url: 'x/Gone' value: 'a' }"),
        R"(anys[0]: the schemas have no message type "Gone")",
        R"({"anys":[{"@type":"x/Gone","@value":"YQ=="}]})");
  check(
      make("Known", R"(any { type_url: "x/test.Item" value: "\010" })"),
      "any.(test.Item).id: byte 0: a varint is cut short",
      R"({"any":{"@type":"x/test.Item","@warning":"(test.Item).id: byte 0: a varint is cut short","@value":"CA=="}})");
}

TEST_CASE("debug JSON shows unknown fields and extensions", "[json]") {
  const std::string bytes =
      hex("20 07 2d 00 00 c0 3f") + bytes_field(6, bytes_field(1, "hi")) + bytes_field(7, "\xff");
  CHECK(
      debug(parse_binary(type("Item"), bytes).value()) ==
      R"({"@unknown":[{"field":4,"varint":"7"},{"field":5,"fixed32":1069547520,"asFloat":1.5},)"
      R"({"field":6,"guessedMessage":[{"field":1,"guessedText":"hi"}]},{"field":7,"bytes":"/w=="}]})");
  CHECK(debug(make("Legacy", "[test.bonus]: 1")) == R"({"[test.bonus]":1})");
  CHECK(debug(parse_binary(type("Int64Value"), hex("08 01 10 02")).value()) ==
        R"({"value":"1","@unknown":[{"field":2,"varint":"2"}]})");
}

TEST_CASE("debug JSON marks what it cuts", "[json]") {
  const DynamicMessage message =
      modern("text: 'aé!' blob: 'abc' i32s: [1, 2] counts { key: 1 } counts { key: 2 }");
  CHECK(
      to_debug_json(message, {.indent = 0, .max_bytes = 2, .max_items = 1}) ==
      R"({"text":{"@cut":"1 of 4 bytes shown","text":"a"},"blob":{"@cut":"2 of 3 bytes shown","bytes":"YWI="},)"
      R"("i32s":[1,{"@cut":"1 of 2 items shown"}],"counts":{"1":"0","@cut":"1 of 2 entries shown"}})");
}

TEST_CASE("a message whose JSON would not parse back is refused", "[json]") {
  const std::string file = file_descriptor(R"(
    name: "c" extension { name: "fooBar" number: 9 type: TYPE_INT32 extendee: "C" }
    message_type { name: "C" extension_range { start: 9 end: 10 }
      field { name: "foo_bar" number: 1 type: TYPE_INT32 } field { name: "fooBar" number: 2 type: TYPE_INT32 } })");
  const MessageType clashing =
      PoolBuilder().add_file_descriptor(file).build().value().message_type("C").value();
  const DynamicMessage message = parse_text(clashing, "fooBar: 2 [fooBar]: 9").value();
  CHECK(error_of(to_json(message)) == R"(the key "fooBar" of C.fooBar would be read as C.foo_bar)");
  CHECK(debug(message) == R"-({"fooBar (field 2)":2,"[fooBar]":9})-");
  CHECK(error_of(to_json(make("Known", "any { [/test.Needy] {} }"))) ==
        "any.id: this required field is missing");
}

TEST_CASE("messages pass to and from nlohmann::json", "[json]") {
  const nlohmann::json json = {{"id", 1}, {"sizes", {2, 3}}};
  const DynamicMessage item = from_nlohmann(type("Item"), json).value();
  CHECK(item == make("Item", "id: 1 sizes: [2, 3]"));
  CHECK(to_nlohmann(item).value() == json);
  CHECK(error_of(from_nlohmann(type("Item"), nlohmann::json{{"id", true}})) ==
        "id: expected an integer, found true");
  CHECK(from_nlohmann(type("Item"), nlohmann::json{{"name", "\xff"}}).error().code ==
        ErrorCode::InvalidUtf8);
}

TEST_CASE("well-known types are read as libprotobuf reads them", "[json]") {
  const std::string json = GENERATE(
      R"({"time": "2024-02-29T13:05:00.5+01:30", "span": "-1.000000002s", "boxed": "7"})",
      R"({"time": "0001-01-01T00:00:00Z", "mask": "aB.c,d", "value": null, "any": null})",
      R"({"object": {"k": [null, false, 1.5, "s", {}]}})",
      R"({"any": {"value": "3.5s", "@type": "type.googleapis.com/google.protobuf.Duration"}})");
  CAPTURE(json);
  CHECK(to_binary(parse_json(type("Known"), json).value()).value() ==
        Oracle("test.Known").from_json(json));
}

TEST_CASE("a value that does not suit its field is explained", "[json]") {
  const auto cause = [](std::string_view type_name, std::string_view json) {
    return parse_json(type(type_name), json).error().message;
  };
  CHECK(cause("Modern", R"({"single": 1e39})") == "1e39 is out of range for float");
  CHECK(cause("Modern", R"({"real": "one"})") == R"(expected a number, found "one")");
  CHECK(cause("Modern", R"({"colour": "RD"})") ==
        R"(test.Colour has no value "RD"; did you mean "RED"?)");
  CHECK(cause("Modern", R"({"colour": {}})") == "expected a value of test.Colour, found an object");
  CHECK(cause("Modern", R"({"i32s": [null]})") == "expected an integer, found null");
  CHECK(cause("Legacy", R"({"level": 2})") == "closed enum test.Level has no value 2");
  CHECK(cause("Known", R"({"time": "2023-02-29T00:00:00Z"})").starts_with("expected a time like"));
  CHECK(cause("Known", R"({"span": "1"})").starts_with("expected a duration like"));
  CHECK(cause("Any", R"({"@type": "test.Item"})") == R"(the type URL "test.Item" has no "/")");
  CHECK(cause("Any", R"({"@type": "/google.protobuf.Duration", "value": "1s", "x": 1})") ==
        R"(an Any of google.protobuf.Duration has no field "x")");
}

}  // namespace
}  // namespace anymsg::test
