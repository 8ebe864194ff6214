#include "message/node.hpp"

#include "base/strings.hpp"
#include "schema/scalar_text.hpp"

namespace anymsg::detail {

std::string map_subscript(const FieldDef& map, const Cell& key) {
  const Kind storage = map.map_key().storage;
  if (storage == Kind::String) return concat("[", quote(key.text()), "]");
  return concat("[", scalar_text(key.low, map.map_key()), "]");
}

}  // namespace anymsg::detail
