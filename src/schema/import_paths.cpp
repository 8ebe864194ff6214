#include "schema/import_paths.hpp"

#include <algorithm>

namespace anymsg::detail {
namespace {

namespace fs = std::filesystem;

fs::path normal(const fs::path& path) {
  std::error_code ignored;
  return fs::absolute(path.empty() ? "." : path, ignored).lexically_normal();
}

/// A name cannot lead out of its folder.
bool holds(const fs::path& folder, const fs::path& name) {
  std::error_code ignored;
  return name.is_relative() && std::ranges::count(name, "..") == 0 &&
         fs::is_regular_file(folder / name, ignored);
}

}  // namespace

ImportPaths::ImportPaths(const SchemaSources& sources, const IsCompiled& is_compiled) {
  for (const fs::path& folder : sources.import_paths) add(folder);
  for (const ProtoSource& source : sources.proto_sources) {
    if (source.root) add_implied(source, *source.root, is_compiled);
  }
  for (const ProtoSource& source : sources.proto_sources) {
    if (source.root) add(*source.root);
  }
}

void ImportPaths::add(const fs::path& folder) {
  if (std::ranges::count(folders_, normal(folder)) == 0) folders_.push_back(normal(folder));
}

/// People give the folder that the files are in, though their names start elsewhere. That shows in
/// a descriptor of the same file, or in an import that only another folder above it has.
void ImportPaths::add_implied(const ProtoSource& source, const fs::path& given_root,
                              const IsCompiled& is_compiled) {
  std::vector<std::string> unfound = source.imports;
  std::erase_if(unfound, [&](const std::string& name) {
    return is_compiled(name) || holds(given_root, name) || find(name);
  });
  const fs::path file = normal(source.blob.origin);
  for (fs::path folder = file; folder != folder.parent_path();) {
    folder = folder.parent_path();
    if (is_compiled(file.lexically_relative(folder).generic_string()) ||
        std::ranges::any_of(unfound,
                            [&](const std::string& name) { return holds(folder, name); })) {
      return add(folder);
    }
  }
}

std::string ImportPaths::name_of(const ProtoSource& source) const {
  if (!source.root) return source.blob.origin;
  const fs::path file = normal(source.blob.origin);
  for (const fs::path& folder : folders_) {
    const fs::path relative = file.lexically_relative(folder);
    if (!relative.empty() && *relative.begin() != "..") return relative.generic_string();
  }
  return file.filename().string();
}

std::optional<fs::path> ImportPaths::find(const std::string& name) const {
  for (const fs::path& folder : folders_) {
    if (holds(folder, name)) return folder / name;
  }
  return std::nullopt;
}

}  // namespace anymsg::detail
