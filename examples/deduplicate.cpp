// Copies JSON Lines, leaving out each message that equals an earlier one however it is spelled.
// usage: deduplicate SCHEMA TYPE < IN > OUT
#include <iostream>
#include <unordered_set>

#include <anymsg/anymsg.hpp>
#include <anymsg/stream.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: deduplicate SCHEMA TYPE < IN > OUT");
  const anymsg::DescriptorPool pool = anymsg::PoolBuilder().add_path(argv[1]).build().value();
  anymsg::DynamicMessage message(pool.message_type(argv[2]).value());

  std::ios::sync_with_stdio(false);  // So that std::cin has a buffer.
  anymsg::RecordReader reader(std::cin, anymsg::StreamFormat::JsonLines);
  anymsg::RecordWriter writer(std::cout, anymsg::StreamFormat::JsonLines);
  std::unordered_set<anymsg::DynamicMessage> seen;
  while (!reader.at_end()) {
    reader.read(message).value();
    if (seen.insert(message).second) writer.write(message).value();
  }
  writer.finish().value();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
