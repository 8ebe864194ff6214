#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "schema/sources.hpp"

namespace anymsg::detail {

/// The folders that the names of `.proto` files are relative to.
class ImportPaths {
 public:
  /// Whether there is a descriptor of a file of that name.
  using IsCompiled = std::function<bool(const std::string& name)>;

  ImportPaths(const SchemaSources& sources, const IsCompiled& is_compiled);

  /// Relative to the first folder that it lies under.
  [[nodiscard]] std::string name_of(const ProtoSource& source) const;
  /// The file of that name in the first folder that has one.
  [[nodiscard]] std::optional<std::filesystem::path> find(const std::string& name) const;

 private:
  void add(const std::filesystem::path& folder);
  void add_implied(const ProtoSource& source, const std::filesystem::path& given_root,
                   const IsCompiled& is_compiled);

  std::vector<std::filesystem::path> folders_;
};

}  // namespace anymsg::detail
