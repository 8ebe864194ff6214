// The subcommands, a file each. They throw `anymsg::Exception` or `CommandError`.
#pragma once

#include <cstdint>

#include "arguments.hpp"

namespace anymsg::cli {

enum class ExitStatus : std::uint8_t { Success = 0, Different = 1, Failure = 2 };

ExitStatus run_convert(const Arguments& arguments);
ExitStatus run_diff(const Arguments& arguments);
ExitStatus run_dump(const Arguments& arguments);
ExitStatus run_get(const Arguments& arguments);
ExitStatus run_hash(const Arguments& arguments);
ExitStatus run_merge(const Arguments& arguments);
ExitStatus run_schema(const Arguments& arguments);
ExitStatus run_set(const Arguments& arguments);

}  // namespace anymsg::cli
