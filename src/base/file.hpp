#pragma once

#include <filesystem>
#include <string>

#include <anymsg/error.hpp>

namespace anymsg::detail {

/// With the reason that `errno` gives. A stream of the user's own may fail without one.
Error io_error(std::string origin = {});

/// Fails with `io_error`, or if the file is past `size_ceiling`.
std::string read_file(const std::filesystem::path& path);

}  // namespace anymsg::detail
