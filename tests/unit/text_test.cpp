#include <anymsg/source_edit.hpp>
#include <anymsg/stream.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/oracle.hpp"

namespace anymsg::test {
namespace {

std::string text_error(std::string_view text) { return error_of(parse_text(type("Modern"), text)); }

TEST_CASE("text errors give the path, line and column", "[text]") {
  CHECK(text_error("items {}\nitems {\n  nmae: 'x'\n}") ==
        R"(items[1]: line 3, column 3: test.Item has no field "nmae"; did you mean "name"?)");
  CHECK(
      text_error("items_by_name { key: 'k' value { id: x } }") ==
      R"(items_by_name["k"].id: line 1, column 38: expected an integer from -2147483648 to 2147483647, found "x")");
  CHECK(text_error("i32: 0 i32: 0") == "i32: line 1, column 8: the field is given twice");
  CHECK(text_error("i32 1") == R"(i32: line 1, column 5: expected ":", found "1")");
  CHECK(text_error("item {") == R"(item: line 1, column 7: expected "}", but the text ends)");
  CHECK(text_error("text: 'é\\q'") == R"(text: line 1, column 9: the escape \q does not exist)");
  CHECK(text_error("text: 'a\n'") ==
        "text: line 1, column 7: the string has no closing quote on its line");
  CHECK(text_error("\x1b") == R"(line 1, column 1: expected a field name, found "\x1b")");
  CHECK(text_error(std::string_view("i\0003\0", 4))
            .ends_with("it is binary or UTF-16 rather than UTF-8"));
}

TEST_CASE("text is read as people save it", "[text]") {
  CHECK(modern("\xef\xbb\xbf# note\r\ni32: 1  \r\n\ttext: 'a' \"b\" # note") ==
        modern("i32: 1 text: 'ab'"));
  CHECK(modern("# note\ri32: 1\r") == modern("i32: 1"));
  CHECK(parse_text(type("Item"), "no { [a.b]: [1, -x] c <> } id: 1", {.ignore_unknown = true})
            .value() == make("Item", "id: 1"));
}

TEST_CASE("text has one field on each line, and escapes unprintable bytes", "[text]") {
  constexpr std::string_view text = R"(text: "é\n\033\377"
real: -inf
switches {
  key: -1
  value: ON
}
Part {
  size: 1
}
picked_bytes: "\303\251"
[test.bonus]: 2
)";
  CHECK(to_text(make("Legacy", text)).value() == text);
}

TEST_CASE("names that start with a digit read back", "[text]") {
  PoolBuilder builder;
  builder.add_file_descriptor(file_descriptor(R"(name: "a" syntax: "proto3"
      message_type { name: "M" field { name: "1e" number: 1 label: LABEL_REPEATED type_name: ".E" } }
      enum_type { name: "E" value { name: "9" number: 0 } value { name: "0x" number: -1 }
                  value { name: "A" number: 9 } })"));
  const MessageType type = builder.build().value().message_type("M").value();
  const DynamicMessage message =
      parse_binary(type, number_field(1, 0) + number_field(1, ~0ULL) + number_field(1, 9)).value();
  CHECK(to_text(message).value() == "1e: 0\n1e: -1\n1e: A\n");
  std::string document = "1e: A  # kept\n";
  edit_text(document, FieldPath::compile(type, "1e[0]").value(), "0").value();
  CHECK(document == "1e: 0  # kept\n");
  for (const BaseFormat format : {BaseFormat::Text, BaseFormat::Json, BaseFormat::Yaml}) {
    CHECK(read_message(type, write_message(message, format).value(), format).value() == message);
  }
}

TEST_CASE("an Any is expanded only if that loses nothing", "[text]") {
  CHECK(to_text(make("Any", R"(type_url: "x/test.Item" value: "\010\001")")).value() ==
        "[x/test.Item] {\n  id: 1\n}\n");
  constexpr std::string_view with_unknown = "type_url: \"x/test.Item\"\nvalue: \"H\\001\"\n";
  CHECK(to_text(make("Any", with_unknown)).value() == with_unknown);

  DynamicMessage deep = make("Known", "any { type_url: '/test.Modern' }");
  deep.mutable_message("any").set(
      "value", to_binary(modern(repeat("child {", 99) + repeat("}", 99))).value());
  CHECK(make("Known", to_text(deep).value()) == deep);
}

TEST_CASE("the rarer spellings are read as libprotobuf reads them", "[text]") {
  const std::string text =
      R"(text: "\u0041\u00e9\U0001f600" flags: [0x1, 0, t] reals: [1e999, -1e-999])";
  CHECK(to_binary(modern(text)).value() == Oracle("test.Modern").from_text(text));
  CHECK(text_error("flag: 2") == R"(flag: line 1, column 7: expected true or false, found "2")");
  CHECK(text_error("real: 1x") ==
        R"(real: line 1, column 7: expected a decimal number, found "1x")");
  CHECK(text_error(R"(text: "\377")") == "text: line 1, column 7: the string is not UTF-8");
}

TEST_CASE("unknown fields are printed as libprotobuf prints them", "[text]") {
  const std::string bytes =
      hex("20 07 2a 01 ff 2a 02 08 01 33 0d 01 00 00 00 34 39 02 00 00 00 00 00 00 00");
  CHECK(to_text(parse_binary(type("Item"), bytes).value(), {.print_unknown = true}).value() ==
        Oracle("test.Item").to_text(bytes));
}

}  // namespace
}  // namespace anymsg::test
