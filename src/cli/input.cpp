#include "input.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include <anymsg/anymsg.hpp>

#include "report.hpp"

namespace anymsg::cli {

Format input_format(const std::string& path, const Arguments& arguments) {
  return arguments.from.value_or(format_of_path(path).value_or(Format::Binary));
}

std::string read_bytes(const std::string& path, const Limits& limits) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= limits.max_input_size) return;
    throw CommandError(display_name(path) + ": one message cannot be past the size limit of " +
                       std::to_string(limits.max_input_size) + " bytes");
  };
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), close);
  std::FILE* const file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw std::system_error(errno, std::generic_category(), path);

  std::string bytes;
  std::error_code has_no_size;
  if (const auto size = std::filesystem::file_size(path, has_no_size); !has_no_size) {
    check_size(size);
    bytes.reserve(size);
  }
  std::array<char, 65536> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) {
    check_size(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file) != 0) throw std::system_error(errno, std::generic_category(), path);
  return bytes;
}

Result<void> merge_bytes(MessageRef target, std::string_view bytes, Format format,
                         const Arguments& arguments) {
  const bool partial = arguments.allow_partial;
  const bool ignore = arguments.ignore_unknown;
  switch (format) {
    case Format::Json: return merge_json(target, bytes, {partial, ignore, arguments.limits});
    case Format::Text: return merge_text(target, bytes, {partial, ignore, arguments.limits});
    default: return merge_binary(target, bytes, {partial, arguments.limits});
  }
}

DynamicMessage read_message(const std::string& path, const MessageType& type,
                            const Arguments& arguments) {
  DynamicMessage message(type);
  value_for(path, merge_bytes(message, read_bytes(path, arguments.limits),
                              input_format(path, arguments), arguments));
  return message;
}

}  // namespace anymsg::cli
