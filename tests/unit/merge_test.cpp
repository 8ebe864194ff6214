#include <anymsg/any.hpp>
#include <anymsg/merge.hpp>

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace anymsg::test {
namespace {

DynamicMessage merged(const MergeOptions& options) {
  DynamicMessage target = modern("i32: 1 i64: 1 i32s: 1 counts { key: 1 } item { id: 1 sizes: 1 }");
  merge(target, modern("i32: 2 i32s: 2 counts { key: 2 } item { name: 'n' sizes: 2 }"), options);
  return target;
}

FieldMask mask(const std::vector<std::string>& paths) {
  return FieldMask::compile(type("Modern"), paths).value();
}

TEST_CASE("lists, maps and messages can be replaced", "[merge]") {
  CHECK(merged({.replace_lists = true}) == modern("i32: 2 i64: 1 i32s: 2 counts { key: 1 } counts "
                                                  "{ key: 2 } item { id: 1 name: 'n' sizes: 2 }"));
  CHECK(merged({.replace_maps = true}) ==
        modern(
            "i32: 2 i64: 1 i32s: [1, 2] counts { key: 2 } item { id: 1 name: 'n' sizes: [1, 2] }"));
  CHECK(merged({.replace_messages = true}) ==
        modern("i32: 2 i64: 1 i32s: [1, 2] counts { key: 1 } counts { key: 2 } item { name: 'n' "
               "sizes: 2 }"));

  DynamicMessage nested = modern("child { i32: 1 child { i32: 2 } }");
  merge(nested, nested.get<MessageView>("child"), {.replace_messages = true});
  CHECK(nested == modern("i32: 1 child { i32: 2 }"));
}

TEST_CASE("a mask limits a merge, and clears scalars that the source lacks", "[merge]") {
  CHECK(merged({.mask = mask({"i64", "item.name", "child.i32"})}) ==
        modern("i32: 1 i32s: 1 counts { key: 1 } item { id: 1 name: 'n' sizes: 1 }"));
}

TEST_CASE("a mask trims", "[merge]") {
  DynamicMessage message = modern("i32: 1 i64: 2 item { id: 1 name: 'n' } child { i32: 1 i64: 2 }");
  merge_binary(message, number_field(99, 1)).value();
  const DynamicMessage paths =
      parse_json(type("FieldMask"), R"("i32,item.name,child.i32,child,child.i64")").value();
  FieldMask::from_message(message.type(), paths).value().trim(message);
  CHECK(message == modern("i32: 1 item { name: 'n' } child { i32: 1 i64: 2 }"));
  CHECK(FieldMask::compile(type("Modern"), {"items.id"}).error().message ==
        "a mask cannot go into items, which is a list or map");
}

TEST_CASE("an Any is packed and unpacked", "[merge]") {
  DynamicMessage any = make("Any");
  pack_any(any, make("Item", "id: 1")).value();
  CHECK(any == make("Any", R"(type_url: "type.googleapis.com/test.Item" value: "\010\001")"));
  CHECK(unpack_any(any).value() == make("Item", "id: 1"));
  CHECK(error_of(unpack_any(any, type("Modern"))) ==
        R"(the Any holds "type.googleapis.com/test.Item", not test.Modern)");
  CHECK_MISUSE(unpack_any(modern()), "expected a google.protobuf.Any, not test.Modern");
}

}  // namespace
}  // namespace anymsg::test
