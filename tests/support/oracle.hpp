// libprotobuf's generated code for tests/schemas: the source of expected values.
#pragma once

#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace anymsg::test {

using Random = std::mt19937_64;

/// Runs libprotobuf on one type. Messages go in and come out as protobuf bytes. Required fields may
/// be missing, and output is deterministic.
class Oracle {
 public:
  explicit Oracle(std::string_view full_type_name) : type_name_(full_type_name) {}

  std::string random_message(Random& random) const;
  /// A random message without unknown fields or NaN, so that JSON and text can carry it.
  std::string random_portable_message(Random& random) const;

  /// These three return nothing if libprotobuf rejects the input.
  [[nodiscard]] std::optional<std::string> reserialize(std::string_view bytes) const;
  [[nodiscard]] std::optional<std::string> from_text(const std::string& text) const;
  [[nodiscard]] std::optional<std::string> from_json(const std::string& json) const;

  [[nodiscard]] std::string merge(std::string_view a, std::string_view b) const;
  [[nodiscard]] bool is_initialized(std::string_view bytes) const;
  [[nodiscard]] std::string to_text(std::string_view bytes) const;
  [[nodiscard]] std::string to_json(std::string_view bytes) const;

  /// These two use libprotobuf's own functions for length-delimited streams.
  [[nodiscard]] std::string write_delimited(const std::vector<std::string>& messages) const;
  [[nodiscard]] std::vector<std::string> read_delimited(const std::string& stream) const;

 private:
  std::string type_name_;
};

/// Returns `bytes` after one or two random faults: a cut, or a byte changed, added or removed.
std::string damage(std::string bytes, Random& random);

}  // namespace anymsg::test
