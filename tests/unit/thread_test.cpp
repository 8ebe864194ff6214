#include <array>
#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace anymsg::test {
namespace {

TEST_CASE("threads share a pool and read one message", "[threads]") {
  const DynamicMessage shared =
      modern("text: 'longer than fifteen bytes' items_by_name { key: 'k' value { id: 1 } }");
  std::array<int, 4> agreements{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(agreements.size());
    for (int& count : agreements) {
      threads.emplace_back([&] {
        for (int round = 0; round < 200; ++round) {
          const DynamicMessage own = parse_binary(shared.type(), to_binary(shared).value()).value();
          count += own == shared && hash(own) == hash(shared) &&
                           to_debug_json(own) == to_debug_json(shared)
                       ? 1
                       : 0;
        }
      });
    }
  }
  CHECK(agreements == std::array{200, 200, 200, 200});
}

}  // namespace
}  // namespace anymsg::test
