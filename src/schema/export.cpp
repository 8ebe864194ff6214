#include <unordered_set>

#include <anymsg/descriptor_pool.hpp>

#include "schema/proto_file.hpp"
#include "schema/tables.hpp"

namespace anymsg {
namespace {

using namespace detail;

/// Keeps the imports that are exported too, and adds those that were inferred.
void set_imports(pb::FileDescriptorProto& proto, const LoadedFile& file) {
  std::unordered_set<std::string> public_imports;
  for (const int index : proto.public_dependency()) public_imports.emplace(proto.dependency(index));
  proto.clear_dependency();
  proto.clear_public_dependency();
  proto.clear_weak_dependency();
  for (const std::string& import : file.imports) {
    if (public_imports.contains(import)) proto.add_public_dependency(proto.dependency_size());
    proto.add_dependency(import);
  }
}

}  // namespace

std::string DescriptorPool::to_descriptor_set() const {
  std::unordered_set<std::string_view> imported;
  for (auto file = def_->files.rbegin(); file != def_->files.rend(); ++file) {
    if (!file->is_built_in || imported.contains(file->name)) {
      imported.insert(file->imports.begin(), file->imports.end());
    }
  }
  pb::FileDescriptorSet set;
  for (const LoadedFile& file : def_->files) {
    if (file.is_built_in && !imported.contains(file.name)) continue;
    pb::FileDescriptorProto& proto = *set.add_file();
    if (!proto.ParsePartialFromString(file.bytes)) throw std::bad_alloc();  // It parsed before.
    normalize(proto);
    set_imports(proto, file);
  }
  return set.SerializePartialAsString();
}

}  // namespace anymsg
