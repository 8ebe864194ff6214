#pragma once

#include <span>
#include <vector>

#include "schema/sources.hpp"
#include "schema/tables.hpp"

namespace anymsg::detail {

/// Adds the types of binary FlatBuffers schemas to `pool`. A schema loads whole or not at all, and
/// `errors` then says why.
///
/// A union becomes a message type with one oneof, whose members are its variants. So a union field
/// is a message field, a vector of unions is a list, and the `_type` field is derived, not stored.
void load_flatbuffers(std::span<const SchemaBlob> blobs, PoolDef& pool, std::vector<Error>& errors);

}  // namespace anymsg::detail
