// Logs a stream of length-delimited messages whose schema arrives at run time, as a path or base64.
// usage: logger SCHEMA TYPE < RECORDS
#include <filesystem>
#include <iostream>

#include <anymsg/anymsg.hpp>
#include <anymsg/stream.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: logger SCHEMA TYPE < RECORDS");
  anymsg::PoolBuilder builder;
  std::error_code is_no_path;
  std::filesystem::exists(argv[1], is_no_path) ? builder.add_path(argv[1])
                                               : builder.add_base64(argv[1]);
  anymsg::DynamicMessage message(builder.build().value().message_type(argv[2]).value());

  std::ios::sync_with_stdio(false);  // So that std::cin has a buffer.
  anymsg::RecordReader reader(std::cin, anymsg::StreamFormat::Delimited);
  while (!reader.at_end()) {
    if (const anymsg::Result<void> read = reader.read(message)) {
      std::cout << anymsg::to_debug_json(message, {.indent = 0, .max_bytes = 200}) << '\n';
    } else {
      std::cerr << read.error() << '\n';
    }
    if (reader.may_wait()) std::cout.flush();
  }
  return reader.is_broken() ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
