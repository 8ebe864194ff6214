#include <anymsg/field_path.hpp>
#include <anymsg/filter.hpp>
#include <anymsg/query.hpp>
#include <anymsg/size.hpp>
#include <anymsg/transform.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/oracle.hpp"

namespace anymsg::test {
namespace {

const DynamicMessage& sample() {
  static const DynamicMessage message = modern(
      R"(i32: 2 u64: 18446744073709551615 real: -0.0 flag: true text: "b" blob: "hi" colour: RED
      i32s: [1, 2, 3, 4] item { id: 7 } items { name: "x" } children { item { id: 8 name: "y" } } labels { key: "k" value: "v" })");
  return message;
}

std::string values_at(std::string_view path, const DynamicMessage& message = sample()) {
  const Result<FieldPath> compiled = FieldPath::compile(message.type(), path);
  if (!compiled) return compiled.error().message;
  std::string text;
  compiled->for_each(message, [&](const PathMatch& match) {
    text += match.path + "=" + match.value.to_string() + " ";
  });
  return text;
}

TEST_CASE("paths count from the end, slice, descend and nest", "[queries]") {
  CHECK(values_at("i32s[-1]") == "i32s[3]=4 ");
  CHECK(values_at("i32s[-5]").empty());
  CHECK(values_at("i32s[3:1]").empty());
  CHECK(values_at("i32s[9:]").empty());
  CHECK(values_at("i32s[1:-1]") == "i32s[1]=2 i32s[2]=3 ");
  CHECK(values_at("i32s[-99:1]") == "i32s[0]=1 ");
  CHECK(values_at("..id") == "item.id=7 children[0].item.id=8 ");
  CHECK(values_at("children..item.name") == R"(children[0].item.name="y" )");
  CHECK(values_at(R"(children[item.name="y"].item.id)") == "children[0].item.id=8 ");
  CHECK(values_at("..min", account("notes { [x/shop.Rule] { min: 1 } }")) ==
        "notes[0].(shop.Rule).min=1 ");
  CHECK(values_at("..nme") == R"(nothing in test.Modern has a field "nme"; did you mean "name"?)");

  DynamicMessage edited = sample();
  CHECK(FieldPath::compile(edited.type(), "..id").value().set(edited, 1) == 2);
  CHECK_FALSE(FieldPath::compile(edited.type(), "i32s[::]"));
  CHECK(FieldPath::compile(edited.type(), "i32s[-3:]").value().clear(edited) == 3);
  CHECK(values_at("..id", edited) == "item.id=1 children[0].item.id=1 ");
  CHECK(values_at("i32s", edited) == "i32s=[1] ");
}

TEST_CASE("a filter gives the same on a whole message and under its mask", "[queries]") {
  const auto passes = [](std::string_view text) {
    const Filter filter = Filter::compile(sample().type(), text).value();
    const DynamicMessage masked =
        parse_binary(sample().type(), to_binary(sample()).value(), {.mask = filter.mask()}).value();
    CHECK(filter.matches(masked) == filter.matches(sample()));
    return filter.matches(sample());
  };
  for (const char* const text :
       {"i32>=2&&text!='a'", "i32 == 1 && flag || flag", "u64 > 5", "real == 0", R"(text < "c")",
        R"(blob == b"hi")", R"(colour == "RED")", "colour > 0", "has(item.id)", "!has(child)",
        "child.i32 == 0", "child == null", "i32s[*] == 3", "i32s == [1, 2, 3, 4]",
        R"(labels["no"] != "v")", "..id == 8", "has(children[item.id=8])", R"(item == {"id": 7})",
        "!(i32 < 0)"}) {
    CAPTURE(text);
    CHECK(passes(text));
    CHECK_FALSE(passes(std::string("!(") + text + ")"));
  }
  CHECK(Filter::compile(type("Known"), R"(time > "1970-01-01T00:00:01Z" && boxed < 0)")
            .value()
            .matches(make("Known", "time { seconds: 1 nanos: 1 } boxed { value: -1 }")));
}

TEST_CASE("a bad filter is an error with its column", "[queries]") {
  const auto column = [](std::string_view text) {
    return Filter::compile(sample().type(), text).error().column.value_or(0);
  };
  CHECK(column("i32 == 1 && txt == 2") == 13);
  CHECK(column(R"(i32 == "a")") == 8);
  CHECK(column("text == 5") == 9);
  CHECK(column("item < 1") == 6);
  CHECK(column("i32 = 1") == 5);
  CHECK(column("(flag") == 6);
  CHECK(Filter::compile(sample().type(), repeat("!", 5000) + "flag").error().code ==
        ErrorCode::LimitExceeded);
}

std::string printed(const DynamicMessage& message, const std::vector<std::string>& paths,
                    const QueryOptions& options) {
  const Query query = Query::compile(message.type(), paths, options).value();
  std::string out = query.header();
  query.append(out, message);
  return out;
}

TEST_CASE("a row has a cell for every path", "[queries]") {
  const std::vector<std::string> paths{"i64", "child.i32", "text", "i32s[1:]", "items[*].id"};
  const DynamicMessage message = modern(R"(i64: -5 text: '=1+"2"\n' i32s: [1, 2, 3])");
  CHECK(printed(message, paths, {.layout = QueryLayout::Rows, .csv = true}) ==
        "i64,child.i32,text,i32s[1:],items[*].id\r\n-5,,\"'=1+\"\"2\"\"\n\",\"[2,3]\",\r\n");
  CHECK(printed(message, paths, {.layout = QueryLayout::Rows, .json = {.int64_as_number = true}}) ==
        R"({"i64":-5,"child.i32":null,"text":"=1+\"2\"\n","i32s[1:]":[2,3],"items[*].id":[]})"
        "\n");
  CHECK(printed(modern(), {"text"}, {.layout = QueryLayout::Rows, .csv = true}) ==
        "text\r\n\"\"\r\n");
  CHECK(printed(message, {"i32s[-1]"}, {.layout = QueryLayout::Labelled}) ==
        "{\"path\":\"i32s[2]\",\"value\":3}\n");
}

TEST_CASE("bytes show as numbers, as text or as a message", "[queries]") {
  const auto shown = [](std::string_view digits, DebugJsonOptions options) {
    DynamicMessage message = modern();
    message.set("blob", hex(digits));
    return printed(message, {"blob"}, {.json = options});
  };
  CHECK(shown("003c 00c0 0100 ff7b 007c", {.bytes_as = NumberType::F16}) ==
        "[1,-2,5.9604645e-08,65504,\"Infinity\"]\n");
  CHECK(shown("803f 49c0", {.bytes_as = NumberType::BF16}) == "[1,-3.140625]\n");
  CHECK(shown("ff80", {.bytes_as = NumberType::I8}) == "[-1,-128]\n");
  CHECK(shown("ff80", {.bytes_as = NumberType::U16}) == "[33023]\n");
  CHECK(shown("ff", {.bytes_as = NumberType::F32}) ==
        "{\"@warning\":\"1 byte cannot be an array of f32\",\"bytes\":\"/w==\"}\n");
  CHECK(shown("6869", {.bytes = BytesStyle::Text}) == "\"hi\"\n");
  CHECK(shown("6869", {.bytes = BytesStyle::Hex}) == "\"6869\"\n");
  const DecodedPaths decoded =
      DecodedPaths::compile(type("Modern"), {{"blob", type("Item")}}).value();
  CHECK(shown("0807", {.decode = &decoded}) == "{\"id\":7}\n");
  CHECK(
      shown("08", {.decode = &decoded}).starts_with(R"({"@warning":"Not a test.Item: id: byte 0)"));
  CHECK_FALSE(DecodedPaths::compile(type("Modern"), {{"text", type("Item")}}));
  CHECK(to_json(modern("blob: '\\377'"), {.bytes = BytesStyle::Text}).error().code ==
        ErrorCode::InvalidUtf8);
}

TEST_CASE("a transform stops at its limit, before later damage", "[queries]") {
  std::string stream;
  for (std::uint64_t id = 0; id < 20'000; ++id) {
    stream += varint(number_field(1, id).size()) + number_field(1, id);
  }
  stream += "\x01\x08";
  RecordReader reader = RecordReader::from_memory(stream, BaseFormat::Delimited);
  const Filter filter = Filter::compile(type("Item"), "id == 3 || id > 19000").value();
  std::string out;
  const auto to_line = [](DynamicMessage& message, const Record& /*record*/, std::string& text) {
    return append_json(text, message);
  };
  CHECK(transform_records(reader, type("Item"), to_line,
                          [&](std::string_view text) { out += text; },
                          {.jobs = 3, .where = &filter, .limit = 2})
            .value() == 2);
  CHECK(out == R"({"id":3}{"id":19001})");
}

bool adds_up(const SizePart& whole) {
  std::uint64_t sum = 0;
  for (const SizePart& part : whole.parts) sum += part.bytes;
  return whole.parts.empty() || (sum == whole.bytes && std::ranges::all_of(whole.parts, adds_up));
}

TEST_CASE("sizes are those on the wire, and add up", "[queries]") {
  SizeMeter meter(type("Modern"));
  meter
      .add({.bytes = bytes_field(31, bytes_field(2, "ab")) + number_field(1, 1) +
                     bytes_field(31, bytes_field(2, "cdef"))})
      .value();
  const auto [whole, largest] = meter.report();
  const SizePart& items = whole.parts.at(0);
  CHECK(items.path == "items[*]");
  CHECK(items.bytes == 16);
  CHECK(items.count == 2);
  CHECK(items.parts.at(0).path == "items[*].name");
  CHECK(items.parts.at(0).bytes == 10);
  const LargeValue& name_value = largest.at(0);
  CHECK(name_value.path == "items[1].name");
  CHECK(name_value.bytes == 4);

  Random random(1);
  for (const char* const name : {"test.Modern", "test.Legacy"}) {
    SizeMeter all(type(name));
    std::uint64_t total = 0;
    for (int round = 0; round < 50; ++round) {
      const std::string bytes = Oracle(name).random_message(random);
      all.add({.bytes = bytes}, {.allow_partial = true}).value();
      total += bytes.size();
    }
    CHECK(all.report().whole.bytes == total);
    CHECK(adds_up(all.report().whole));
  }
}

}  // namespace
}  // namespace anymsg::test
