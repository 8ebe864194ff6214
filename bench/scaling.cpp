#include <thread>

#include <anymsg/anymsg.hpp>

#include "harness.hpp"
#include "suites.hpp"

namespace anymsg::bench {

void run_scaling(const Workload& workload) {
  const MessageType type = load_type(workload);
  // Messages in a row parse as their merge, so this grows one whose bulk is in its lists.
  const std::string& once = workload.records.front();
  if (once.size() < 10'000) return;

  const auto parse_for_a_while = [&] {
    DynamicMessage message(type);
    for (std::size_t done = 0; done < 30'000'000; done += once.size()) {
      message.clear();
      merge_binary(message, once).value();
    }
  };
  race("threads", workload.name,
       {{"one", [&] { const std::jthread only(parse_for_a_while); }},
        {"two", [&] {
           const std::jthread first(parse_for_a_while);
           const std::jthread second(parse_for_a_while);
         }}});

  std::string tenfold;
  for (int i = 0; i < 10; ++i) tenfold += once;
  DynamicMessage small(type);
  DynamicMessage large(type);
  const auto reparse = [](DynamicMessage& message, std::string_view bytes) {
    message.clear();
    merge_binary(message, bytes).value();
  };
  race("growth time", workload.name,
       {{"once", [&] { reparse(small, once); }}, {"tenfold", [&] { reparse(large, tenfold); }}});
  if (!is_selected("growth memory")) return;
  const auto measure = [&](std::string_view name, std::string_view bytes) {
    const std::size_t before = heap_in_use();
    const DynamicMessage message = parse_binary(type, bytes).value();
    report("growth memory", workload.name, name, static_cast<double>(heap_in_use() - before));
  };
  measure("once", once);
  measure("tenfold", tenfold);
}

}  // namespace anymsg::bench
