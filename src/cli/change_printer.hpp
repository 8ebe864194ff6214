#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <anymsg/diff.hpp>

#include "options.hpp"
#include "output.hpp"

namespace anymsg::cli {

/// Writes the changes of a diff as lines, or as a JSON array.
class ChangePrinter {
 public:
  explicit ChangePrinter(const DiffCommand& command);

  /// `record` is 0 outside streams.
  void print(const Change& change, std::uint64_t record);
  [[nodiscard]] bool has_printed() const { return has_printed_; }
  void finish();

 private:
  [[nodiscard]] std::string json_of(const Change& change, const Value& value,
                                    DebugJsonOptions style) const;
  /// Sums up two strings or runs of bytes, if they are too long to show whole or hold numbers.
  [[nodiscard]] std::optional<BytesDifference> summary_of(const Change& change) const;
  [[nodiscard]] std::string described(const Value& before, const Value& after,
                                      const BytesDifference& summary) const;
  [[nodiscard]] std::string abbreviated(const Change& change, const Value& value) const;
  [[nodiscard]] std::string as_line(const Change& change, std::uint64_t record) const;
  [[nodiscard]] std::string as_json(const Change& change, std::uint64_t record) const;

  const DiffCommand& command_;
  Output file_;
  bool has_colour_;
  bool has_printed_ = false;
  bool has_advised_of_any_ = false;
  bool has_advised_of_numbers_ = false;
};

}  // namespace anymsg::cli
