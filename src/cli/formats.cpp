#include "formats.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

namespace anymsg::cli {

std::optional<Format> format_of_path(std::string_view path) {
  constexpr auto extensions = std::to_array<std::pair<std::string_view, Format>>({
      {".binpb", Format::Binary},
      {".pb", Format::Binary},
      {".bin", Format::Binary},
      {".meta", Format::Binary},
      {".onnx", Format::Binary},
      {".json", Format::Json},
      {".txtpb", Format::Text},
      {".textproto", Format::Text},
      {".pbtxt", Format::Text},
      {".prototxt", Format::Text},
      {".config", Format::Text},
  });
  std::string name(path);
  std::ranges::transform(name, name.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  for (const auto& [extension, format] : extensions) {
    if (name.ends_with(extension)) return format;
  }
  return std::nullopt;
}

}  // namespace anymsg::cli
