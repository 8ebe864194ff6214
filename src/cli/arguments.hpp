// The command line, parsed, and the subcommands that act on it. They throw `anymsg::Exception` or
// `CommandError`.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <anymsg/json.hpp>

#include "formats.hpp"

namespace anymsg::cli {

enum class ExitStatus : std::uint8_t { Success = 0, Different = 1, Failure = 2 };

/// Something wrong with the command line or its surroundings rather than with a message.
class CommandError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

struct Arguments {
  std::vector<std::string> schemas;
  std::string type;
  std::vector<std::string> files;
  std::string output;
  std::optional<Format> from;
  std::optional<Format> to;
  bool allow_partial = false;
  bool ignore_unknown = false;
  Limits limits;

  bool deterministic = false;
  DebugJsonOptions json;

  bool diagnostic = false;
  bool raw = false;
  bool partial = false;
};

ExitStatus run_convert(const Arguments& arguments);
ExitStatus run_diff(const Arguments& arguments);
ExitStatus run_dump(const Arguments& arguments);
ExitStatus run_merge(const Arguments& arguments);
ExitStatus run_schema(const Arguments& arguments);

}  // namespace anymsg::cli
