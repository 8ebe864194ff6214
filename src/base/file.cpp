#include "base/file.hpp"

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "base/failure.hpp"

namespace anymsg::detail {

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) fail(ErrorCode::Io, std::generic_category().message(errno));
  std::ostringstream contents;
  contents << in.rdbuf();
  return std::move(contents).str();
}

}  // namespace anymsg::detail
