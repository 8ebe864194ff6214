// Laws of Arrow tables. The Python tests check the same code against pyarrow.
#include <anymsg/arrow.hpp>
#include <anymsg/named_options.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/oracle.hpp"

namespace anymsg::test {
namespace {

/// An `ArrowSchema` or `ArrowArray` that is released at the end of its scope.
template <class Struct>
struct Exported : Struct {
  template <class Source>
  explicit Exported(const Source& source) : Struct{} {
    source.export_to(*this);
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() { this->release(this); }
};

/// The rows as messages of `row_type`. A null row is absent.
std::vector<std::optional<DynamicMessage>> rows_of(const ArrowBatch& batch, const ArrowType& type,
                                                   const MessageType& row_type) {
  std::vector<std::optional<DynamicMessage>> rows;
  const auto add = [&](const DynamicMessage* row) {
    rows.push_back(row != nullptr ? std::optional(*row) : std::nullopt);
  };
  ArrowReader::create(row_type, Exported<ArrowSchema>(type))
      .value()
      .read(Exported<ArrowArray>(batch), add)
      .value();
  return rows;
}

/// Each batch's size and rows, and each error, in the order in which a table of two copies of the
/// bytes gives them.
std::vector<std::string> table_events(const std::string& bytes, const TableRequest& request) {
  const Source source = Source::from_bytes(bytes);
  Scan scan = Scan::open({source, source}, request.scan).value();
  ArrowWriter writer = ArrowWriter::create(scan, request.table).value();
  std::vector<std::string> events;
  while (true) {
    const Result<std::optional<ArrowBatch>> taken = writer.take_from(scan);
    if (!taken) {
      events.push_back(taken.error().to_string());
      continue;
    }
    const std::optional<ArrowBatch>& batch = *taken;
    if (!batch) return events;
    events.push_back(std::to_string(batch->size()) + " rows");
    for (const std::optional<DynamicMessage>& row : rows_of(*batch, writer.type(), scan.type())) {
      events.push_back(row ? to_debug_json(*row) : "null");
    }
  }
}

/// The table of one message, as a message of the same type.
Result<DynamicMessage> through_table(const DynamicMessage& message, TableRequest request) {
  request.scan.type = message.type();
  Scan scan = Scan::open({Source::from_bytes(to_binary(message, {.allow_partial = true}).value())},
                         request.scan)
                  .value();
  Result<ArrowWriter> writer = ArrowWriter::create(scan, request.table);
  if (!writer) return writer.error();
  const Result<std::optional<ArrowBatch>> taken = writer->take_from(scan);
  if (!taken) return taken.error();
  const DynamicMessage empty(message.type());
  const std::optional<ArrowBatch>& batch = *taken;
  return batch ? rows_of(*batch, writer->type(), message.type()).at(0).value_or(empty) : empty;
}

template <class Given>
TableRequest with_option(std::string_view name, const Given& value, TableRequest request = {}) {
  const auto option = std::ranges::find(named_options(), name, &NamedOption::name);
  REQUIRE(option != named_options().end());
  std::get<NamedOption::Setter<Given>>(option->set)(request, value);
  return request;
}

TEST_CASE("a table that keeps unknown fields gives its messages back", "[tables]") {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const std::string name = std::array{"Modern", "Known", "WideModern"}.at(random() % 3);
    const Oracle oracle("test." + name);
    ArrowWriter writer = ArrowWriter::create(type(name), {.enums_as_numbers = random() % 2 == 0,
                                                          .times = ArrowTimes::Fields,
                                                          .signed_only = random() % 2 == 0,
                                                          .keep_unknown = true,
                                                          .max_depth = 1 + random() % 3,
                                                          .batch_rows = 1 + random() % 5})
                             .value();
    std::vector<std::optional<DynamicMessage>> messages;
    for (int count = 0; count < 6; ++count) {
      DynamicMessage message = parse_binary(type(name), oracle.random_message(random)).value();
      if (name == "Known") {
        // The way back refuses a time that is out of range, as most random ones are.
        for (const char* const time : {"time", "span"}) message.clear(time);
      }
      writer.add(message).value();
      messages.emplace_back(message);
    }
    writer.flush();
    std::vector<std::optional<DynamicMessage>> rows;
    while (const std::optional<ArrowBatch> batch = writer.take()) {
      std::ranges::move(rows_of(*batch, writer.type(), type(name)), std::back_inserter(rows));
    }
    CAPTURE(round);
    REQUIRE((rows == messages));
    REQUIRE(writer.dropped_bytes() == 0);
  }
}

TEST_CASE("the unknown fields of times and wrappers come back from notes", "[tables]") {
  PoolBuilder builder;
  builder.add_proto_source(R"(syntax = "proto3";
      import "google/protobuf/timestamp.proto";
      import "google/protobuf/wrappers.proto";
      message M {
        google.protobuf.Timestamp one = 1;
        repeated google.protobuf.Timestamp list = 2;
        map<string, google.protobuf.Int32Value> by_text = 3;
        map<sint32, google.protobuf.Int32Value> by_number = 4;
      })");
  const MessageType type = builder.build().value().message_type("M").value();
  Random random(2);
  const auto unknown = [&] {
    // 19999 is the number of a note.
    return std::array{std::string(), number_field(9, random()), bytes_field(19999, "\x08\x01")}.at(
        random() % 3);
  };
  for (int round = 0; round < 200; ++round) {
    std::string bytes;
    for (std::uint64_t count = random() % 8; count > 0; --count) {
      const auto number = static_cast<std::uint32_t>(1 + random() % 4);
      std::string value = number_field(1, random() % 100);
      value += unknown();
      const std::string key = number == 3 ? bytes_field(1, std::to_string(random() % 3))
                                          : number_field(1, random() % 3);
      bytes += bytes_field(number, number < 3 ? value : key + bytes_field(2, value));
    }
    const DynamicMessage message = parse_binary(type, bytes + unknown()).value();
    CAPTURE(round);
    REQUIRE(through_table(message, with_option<std::string>("unknown", "keep")).value() == message);
    DynamicMessage known = message;
    known.discard_unknown_fields();
    REQUIRE(through_table(message, {}).value() == known);
  }
}

TEST_CASE("a time that its column cannot hold is refused, or cut by choice", "[tables]") {
  const TableRequest micros = with_option<std::string>("times", "us");
  const DynamicMessage fine = make("Known", "time { seconds: -2 nanos: 1001 } span { nanos: -1 }");
  CHECK(through_table(fine, {}).value() == fine);
  CHECK(through_table(fine, micros).error().path == "time");
  CHECK(through_table(fine, with_option("truncate_times", true, micros)).value() ==
        make("Known", "time { seconds: -2 nanos: 1000 } span {}"));
  const DynamicMessage late = make("Known", "time { seconds: 253402300799 }");
  CHECK(through_table(late, {}).error().code == ErrorCode::InvalidValue);
  CHECK(through_table(late, micros).value() == late);
  CHECK_THROWS_AS(with_option<std::string>("times", "ms"), Exception);
}

TEST_CASE("a selected column has the matches of its path, less what is hidden", "[tables]") {
  using Pairs = NamedOption::Pairs;
  const DynamicMessage message = modern(R"(i32: 1 i32s: [2, 3] item { id: 4 name: "secret" }
      items { id: 5 name: "a" } items { id: 6 name: "b" } children { item { id: 7 } })");
  const TableRequest request = with_option("select", Pairs{{"item", "item"},
                                                           {"text", "item.name"},
                                                           {"texts", "items[*].name"},
                                                           {"i32s", "..id"},
                                                           {"s32s", "i32s"},
                                                           {"items", "items"},
                                                           {"reals", "reals"}});
  const std::string shown = R"(texts: ["a", "b"] i32s: [4, 5, 6, 7] s32s: [2, 3]
      items { id: 5 name: "a" } items { id: 6 name: "b" })";
  CHECK(through_table(message, request).value() ==
        modern(shown + R"(item { id: 4 name: "secret" } text: "secret")"));
  const TableRequest hiding = with_option("hide", NamedOption::List{"item.name"}, request);
  CHECK(through_table(message, hiding).value() == modern(shown + "item { id: 4 }"));

  TableRequest whole = with_option("hide", NamedOption::List{"item", "items[*].name"});
  CHECK(through_table(message, whole).value() ==
        modern("i32: 1 i32s: [2, 3] items { id: 5 } items { id: 6 } children { item { id: 7 } }"));
  whole.table.keep_unknown = true;
  CHECK(through_table(message, whole).error().code == ErrorCode::Unsupported);
}

TEST_CASE("columns and a projection leave out all else", "[tables]") {
  const DynamicMessage message = modern(R"(i32: 1 item { id: 2 name: "a" }
      items_by_name { key: "a" value { id: 3 } } items_by_name { key: "b" value { id: 4 } })");
  TableRequest request =
      with_option("columns", NamedOption::List{"item.id", R"(items_by_name["b"])"});
  CHECK(through_table(message, request).value() ==
        modern(R"(item { id: 2 } items_by_name { key: "b" value { id: 4 } })"));
  request.table.projection = {{"item"}};
  CHECK(through_table(message, request).value() == modern("item { id: 2 }"));
  CHECK(
      through_table(message, with_option("columns", NamedOption::List{"items[0]"})).error().code ==
      ErrorCode::Unsupported);
}

TEST_CASE("a bad record that is kept gives its bytes back", "[tables]") {
  const TableRequest request = with_option<std::string>("errors", "column");
  ArrowWriter writer = ArrowWriter::create(type("Item"), request.table).value();
  const std::vector<std::string> payloads{number_field(1, 5), "\x08", bytes_field(2, "\xff")};
  for (const std::string& payload : payloads) writer.add_payload(payload).value();
  writer.flush();
  ArrowReader reader =
      ArrowReader::create(type("Item"), Exported<ArrowSchema>(writer.type())).value();
  std::vector<std::string> again;
  while (const std::optional<ArrowBatch> batch = writer.take()) {
    const Exported<ArrowArray> column(
        reader.to_payloads(Exported<ArrowArray>(*batch)).value().at(0));
    const auto* const starts = static_cast<const std::int32_t*>(column.buffers[1]);
    const auto* const bytes = static_cast<const char*>(column.buffers[2]);
    for (std::int64_t row = 0; row < column.length; ++row) {
      again.emplace_back(bytes + starts[row], bytes + starts[row + 1]);
    }
  }
  CHECK(again == payloads);
}

TEST_CASE("an option that does not suit a file is an error, and no null row", "[tables]") {
  TableRequest request = with_option("topic", NamedOption::List{"/pose"});
  request.table.bad_as_null = true;
  CHECK(through_table(modern("i32: 1"), request).error().message.starts_with("it is no recording"));
}

TEST_CASE("a table is the same whether or not each record is watched", "[tables]") {
  Random random(7);
  std::size_t event_count = 0;
  for (int round = 0; round < 150; ++round) {
    // Legacy has required fields, and strings that only Arrow needs to be UTF-8.
    const std::string name = random() % 2 == 0 ? "Modern" : "Legacy";
    const Oracle oracle("test." + name);
    const std::string format =
        std::array{"delimited", "tfrecord", "u32le", "zlib+delimited"}.at(random() % 4);
    std::string bytes;
    for (int count = 0; count < 24; ++count) {
      const DynamicMessage message =
          parse_binary(type(name), oracle.random_message(random), {.allow_partial = true}).value();
      append_record(bytes, message, Format::parse(format).value(), {.allow_partial = true}).value();
    }
    for (std::uint64_t count = random() % 3; count > 0; --count) {
      const std::size_t place = bytes.size() / 2 + random() % (bytes.size() / 2);
      bytes[place] = static_cast<char>(random());
    }
    TableRequest request = with_option("format", format);
    request.scan.type = type(name);
    request.scan.skip_bad = random() % 3 == 0;
    if (random() % 3 == 0) request.scan.limit = random() % 40;
    ArrowOptions& table = request.table;
    table = {.max_depth = 2, .bad_as_null = random() % 2 == 0, .as_column = true};
    if (random() % 2 == 0) table.columns = {std::string(type(name).fields()[random() % 8].name())};
    if (random() % 2 == 0) table.batch_rows = 1 + random() % 9;
    if (random() % 4 == 0) table.batch_bytes = 1 + random() % 100'000;
    CAPTURE(round);
    const std::vector<std::string> events = table_events(bytes, request);
    // Each record then takes the whole way through the scan.
    request.scan.on_progress = [](const Record& /*record*/) {};
    REQUIRE(events == table_events(bytes, request));
    event_count += events.size();
  }
  CHECK(event_count > std::size_t{150} * 24);
}

}  // namespace
}  // namespace anymsg::test
