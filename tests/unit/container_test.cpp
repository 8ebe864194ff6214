#include <algorithm>
#include <list>
#include <random>
#include <ranges>
#include <vector>

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace anymsg::test {
namespace {

TEST_CASE("lists are edited", "[containers]") {
  DynamicMessage message = modern();
  ListRef texts = message.mutable_list("texts");
  CHECK_FALSE(message.has("texts"));
  texts.append_all({"b", "longer than fifteen bytes"});
  texts.insert(0, "a");
  texts.add(texts[0]);
  texts.set(1, texts[2]);
  texts.remove(2);
  CHECK(message == modern("texts: ['a', 'longer than fifteen bytes', 'a']"));
  texts.append_all(texts);
  CHECK(texts.size() == 6);
  CHECK(texts.get<std::string_view>(5) == "a");
  CHECK_MISUSE(texts[6], "test.Modern.texts: index 6 is out of range for 6 elements");
  CHECK_MISUSE(texts.remove(5, 2),
               "test.Modern.texts: index 5 and count 2 is out of range for 6 elements");
  texts.clear();
  CHECK(message == modern());
}

TEST_CASE("lists take any range, whole or not at all", "[containers]") {
  DynamicMessage message = modern();
  ListRef numbers = message.mutable_list("i32s");
  numbers.append_all(std::vector{1, -2});
  numbers.append_all(std::vector<std::int64_t>{-3});
  numbers.append_all(std::list<std::uint8_t>{4});
  numbers.append_all(numbers.as_span<std::int32_t>());
  CHECK_THROWS_AS(numbers.append_all(std::vector{5LL, 1LL << 40}), UsageError);
  CHECK_MISUSE(numbers.as_span<std::int64_t>(), "test.Modern.i32s stores int32, not int64");
  message.mutable_list("flags").append_all(std::vector{true, false});
  message.mutable_list("texts").append_all(std::vector<std::string>{"x"});
  message.set("s32s", message.get("i32s"));
  CHECK(message == modern(R"(i32s: [1, -2, -3, 4, 1, -2, -3, 4] s32s: [1, -2, -3, 4, 1, -2, -3, 4]
                             flags: [true, false] texts: "x")"));
}

TEST_CASE("lists of messages are edited in place", "[containers]") {
  DynamicMessage message = modern();
  ListRef items = message.mutable_list("items");
  items.add_message().set("id", 1);
  items.insert(0, make("Item", "id: 2"));
  items.mutable_message(1).set("name", "n");
  CHECK(message == modern("items { id: 2 } items { id: 1 name: 'n' }"));
  CHECK_MISUSE(message.mutable_list("i32s").add_message(),
               "test.Modern.i32s holds int32, not messages");
}

TEST_CASE("lists are assigned, even from themselves", "[containers]") {
  DynamicMessage message = modern("texts: ['longer than fifteen bytes', 'b']");
  message.set("texts", message.get<ListView>("texts") | std::views::reverse);
  message.set("i32s", {1, 2, 3});
  message.set("s32s", message.get<ListView>("i32s").as<int>() |
                          std::views::filter([](int n) { return n != 2; }));
  message.set("singles", std::vector{0.5});
  CHECK_THROWS_AS(message.set("singles", {1, "x"}), UsageError);
  message.set("i32s", {});
  CHECK(message == modern("texts: ['b', 'longer than fifteen bytes'] s32s: [1, 3] singles: 0.5"));
}

TEST_CASE("lists are reordered, and views follow their message", "[containers]") {
  DynamicMessage message =
      modern("items { id: 3 } items { id: 1 name: 'a' } items { id: 2 } items { id: 1 }");
  const ListRef items = message.mutable_list("items");
  const auto three = items.get<MessageView>(0);
  const auto id = [](const Value& item) { return item.as<MessageView>().get<int>("id"); };
  items.sort([&](const Value& a, const Value& b) { return id(a) < id(b); });
  CHECK(message ==
        modern("items { id: 1 name: 'a' } items { id: 1 } items { id: 2 } items { id: 3 }"));
  CHECK(items.remove_if([&](const Value& item) { return id(item) == 1; }) == 2);
  items.swap_elements(0, 1);
  for (const MessageRef item : items.mutable_messages()) item.set("id", 10 * id(item));
  CHECK(message == modern("items { id: 30 } items { id: 20 }"));
  CHECK(three.get<int>("id") == 30);
  CHECK_MISUSE(items.swap_elements(0, 2),
               "test.Modern.items: index 2 is out of range for 2 elements");
  CHECK(items.remove_if([](const Value& /*item*/) { return true; }) == 2);
  CHECK(message == modern());
}

TEST_CASE("lists and maps work with the standard algorithms", "[containers]") {
  static_assert(std::ranges::random_access_range<ListView> && std::ranges::forward_range<MapView>);
  static_assert(!std::sortable<ListView::iterator>);
  const DynamicMessage message = modern("texts: ['a', 'c', 'e'] counts { key: 4 value: 5 }");
  const auto texts = message.get<ListView>("texts");
  CHECK(*std::prev(texts.end()) == "e");
  CHECK(std::ranges::find(message.get<ListView>("texts"), Value("c")) - texts.begin() == 1);
  CHECK(*std::ranges::lower_bound(texts.as<std::string_view>(), "d") == "e");
  CHECK(std::ranges::find(message.get<MapView>("counts"), Value(5), &MapEntry::value)->key == 4);
}

TEST_CASE("maps are edited", "[containers]") {
  DynamicMessage message = modern();
  MapRef items = message.mutable_map("items_by_name");
  items.mutable_message("b").set("id", 1);
  CHECK(items.insert("a", make("Item", "id: 2")));
  CHECK_FALSE(items.insert("b", items.at("a")));
  CHECK(to_json(message).value() == R"({"itemsByName":{"b":{"id":2},"a":{"id":2}}})");
  CHECK_FALSE(items.find("\xff"));
  CHECK_MISUSE(items.at("c"), R"(test.Modern.items_by_name has no entry ["c"])");
  CHECK_THROWS_AS(items.find(1), UsageError);
  CHECK(items.erase("a"));
  CHECK_FALSE(items.erase("a"));
  CHECK(items.erase("b"));
  CHECK(message == modern());
}

TEST_CASE("a map keeps insertion order through any edits", "[containers]") {
  std::mt19937 random(1);
  DynamicMessage message = modern();
  MapRef map = message.mutable_map("counts");
  std::vector<std::pair<int, int>> model;
  for (int round = 0; round < 6000; ++round) {
    const int key = static_cast<int>(random() % 80) - 40;
    const auto place = std::ranges::find(model, key, &std::pair<int, int>::first);
    REQUIRE(map.contains(key) == (place != model.end()));
    if (random() % 10 < (round / 500 % 2 == 0 ? 2U : 9U)) {
      map.erase(key);
      if (place != model.end()) model.erase(place);
    } else {
      map.insert(key, round);
      (place != model.end() ? *place : model.emplace_back(key, 0)).second = round;
    }
    if (round % 20 != 0) continue;
    const DynamicMessage copy = message;
    std::vector<std::pair<int, int>> seen;
    for (const auto [k, v] : copy.get<MapView>("counts")) {
      seen.emplace_back(k.as<int>(), v.as<int>());
    }
    REQUIRE(seen == model);
    REQUIRE(parse_binary(message.type(), to_binary(message).value()).value() == copy);
  }
}

}  // namespace
}  // namespace anymsg::test
