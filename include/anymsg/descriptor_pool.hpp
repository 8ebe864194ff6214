#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <anymsg/message_type.hpp>
#include <anymsg/result.hpp>
#include <anymsg/schema_file.hpp>

namespace anymsg {

/// A FileDescriptorSet that `protoc` reads, and what had to be left out of it to make it so.
struct DescriptorExport {
  std::string bytes{};
  std::vector<Error> omissions{};
};

struct MissingImport {
  std::string name{};
  std::string importer{};  ///< The name of the file that imports it.

  bool operator==(const MissingImport&) const = default;
};

/// A set of schemas, made by `PoolBuilder`. Immutable, thread-safe and cheap to copy.
class ANYMSG_API DescriptorPool {
 public:
  explicit DescriptorPool(std::shared_ptr<const detail::PoolDef> def) noexcept
      : def_(std::move(def)) {}
  // Moving copies, so an object that was moved from stays usable.
  DescriptorPool(const DescriptorPool&) = default;
  DescriptorPool& operator=(const DescriptorPool&) = default;
  ~DescriptorPool() = default;

  /// Takes a full name, or an ending of one that is unique (`GraphDef`). The error for a miss
  /// lists the nearest names.
  Result<MessageType> message_type(std::string_view name) const;
  Result<EnumType> enum_type(std::string_view name) const;
  Result<Service> service(std::string_view name) const;
  /// Takes the path of a gRPC call (`/shop.Shop/Buy`), or `shop.Shop.Buy`. The service is found as
  /// by `service`.
  Result<Method> method(std::string_view name) const;

  [[nodiscard]] std::optional<MessageType> find_message_type(std::string_view full_name) const;
  [[nodiscard]] std::optional<Field> find_extension(std::string_view full_name) const;

  /// These lists are sorted by full name. They include the built-in types, but not the entry types
  /// of maps.
  [[nodiscard]] std::vector<MessageType> message_types() const;
  [[nodiscard]] std::vector<EnumType> enum_types() const;
  [[nodiscard]] std::vector<Field> extensions() const;
  [[nodiscard]] std::vector<Service> services() const;

  /// The files that could be read and the built-in ones that they import, sorted by name.
  [[nodiscard]] std::vector<SchemaFile> files() const;
  /// Finds one of `files()`, or any built-in file, even if nothing imports it.
  [[nodiscard]] std::optional<SchemaFile> find_file(std::string_view name) const;
  /// The imports that name no file of the pool. Add those to a builder, and build again.
  [[nodiscard]] std::vector<MissingImport> missing_imports() const;

  /// The protobuf files, each after its imports. A file, service or option is left out if it needs
  /// something broken or missing, or if `protoc` would refuse it.
  [[nodiscard]] DescriptorExport export_descriptors() const;
  /// The bytes of `export_descriptors()`.
  [[nodiscard]] std::string to_descriptor_set() const;
  /// The bytes of each `.bfbs` that the pool was built from, so that another process can build the
  /// same pool.
  [[nodiscard]] std::vector<std::string> flatbuffers_schemas() const;

 private:
  friend struct detail::Access;

  std::shared_ptr<const detail::PoolDef> def_;
};

}  // namespace anymsg
