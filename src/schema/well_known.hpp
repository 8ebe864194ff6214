#pragma once

#include "schema/tables.hpp"

namespace anymsg::detail {

/// `None` unless the type has both the name and the fields of a well-known type, since a user's own
/// copy may differ. The codecs can then address those fields by position.
WellKnown recognise_well_known(const MessageDef& type);

}  // namespace anymsg::detail
