// The command line, parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <anymsg/diff.hpp>
#include <anymsg/json.hpp>
#include <anymsg/merge.hpp>

#include "formats.hpp"

namespace anymsg::cli {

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

}  // namespace anymsg::cli
