// The command line, parsed, and the subcommands that act on it. They throw `anymsg::Exception` or
// `CommandError`.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <anymsg/diff.hpp>
#include <anymsg/json.hpp>
#include <anymsg/merge.hpp>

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
  std::vector<std::string> import_paths;
  std::string type;
  std::string output;
  bool allow_partial = false;

  // Input
  std::vector<std::string> files;
  std::optional<Format> from;
  bool ignore_unknown = false;
  bool ignore_identifier = false;
  bool size_prefixed = false;
  bool skip_bad = false;
  std::size_t jobs = 0;  ///< 0 for one on each core.
  std::size_t max_record_size = RecordReadOptions{}.max_record_size;
  Limits limits;

  // Output
  std::optional<Format> to;
  bool deterministic = false;
  bool discard_unknown = false;
  bool gzip = false;
  DebugJsonOptions json;

  // dump
  bool diagnostic = false;
  bool raw = false;
  bool partial = false;

  // merge
  MergeOptions merge;
  std::vector<std::string> mask;

  // diff and hash
  DiffOptions diff;
  std::vector<std::string> keys;
  bool diff_as_json = false;

  // get and set
  std::string path;
  std::vector<std::string> assignments;
  std::vector<std::string> clears;

  [[nodiscard]] Arguments allowing_partial() const {
    Arguments copy = *this;
    copy.allow_partial = true;
    return copy;
  }
};

ExitStatus run_convert(const Arguments& arguments);
ExitStatus run_diff(const Arguments& arguments);
ExitStatus run_dump(const Arguments& arguments);
ExitStatus run_get(const Arguments& arguments);
ExitStatus run_hash(const Arguments& arguments);
ExitStatus run_merge(const Arguments& arguments);
ExitStatus run_schema(const Arguments& arguments);
ExitStatus run_set(const Arguments& arguments);

}  // namespace anymsg::cli
