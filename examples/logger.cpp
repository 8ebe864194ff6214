// Logs a stream of length-delimited messages whose schema arrives at run time.
// usage: logger SCHEMA TYPE < RECORDS
#include <iostream>

#include <anymsg/anymsg.hpp>
#include <anymsg/stream.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: logger SCHEMA TYPE < RECORDS");
  const anymsg::DescriptorPool pool = anymsg::PoolBuilder().add_path(argv[1]).build().value();
  anymsg::DynamicMessage message(pool.message_type(argv[2]).value());

  anymsg::RecordReader reader(std::cin, anymsg::StreamFormat::Delimited);
  while (!reader.at_end()) {
    if (const anymsg::Result<void> read = reader.read(message)) {
      std::cout << anymsg::to_debug_json(message, {.indent = 0, .max_bytes = 200}) << '\n';
    } else {
      std::cerr << read.error() << '\n';
    }
  }
  return reader.is_broken() ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
