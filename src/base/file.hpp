#pragma once

#include <filesystem>
#include <string>

namespace anymsg::detail {

/// Fails with `ErrorCode::Io` and the system's reason.
std::string read_file(const std::filesystem::path& path);

}  // namespace anymsg::detail
