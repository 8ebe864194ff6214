#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <anymsg/descriptor_pool.hpp>

#include "arguments.hpp"

namespace anymsg::cli {

/// The base64 blobs of descriptors/, compiled in.
std::span<const std::string_view> bundled_schemas();

enum class SchemaWarnings : std::uint8_t { FirstFew, All };

/// From `-s`, or else the bundled schemas. What does not load is a warning, unless nothing does.
DescriptorPool load_pool(const Arguments& arguments, SchemaWarnings warnings);

/// From `-t`, or else the only type, or the only root type where the data is FlatBuffers.
MessageType select_type(const DescriptorPool& pool, const Arguments& arguments);

inline MessageType load_type(const Arguments& arguments) {
  return select_type(load_pool(arguments, SchemaWarnings::FirstFew), arguments);
}

}  // namespace anymsg::cli
