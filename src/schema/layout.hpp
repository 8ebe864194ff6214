// Turns declarations, from either schema family, into the tables that the engine runs on.
#pragma once

#include "schema/tables.hpp"

namespace anymsg::detail {

/// Sorts the fields, places them in the node, and builds every index. Each field comes with its
/// names, number, kind, storage, encoding, flags and referenced types.
void lay_out(MessageDef& type);

/// Builds the indexes of an enum that has its values.
void index_values(EnumDef& enumeration);

/// The steps that need every type laid out.
void seal(PoolDef& pool);

}  // namespace anymsg::detail
