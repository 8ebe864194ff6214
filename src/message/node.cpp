#include "message/node.hpp"

#include "base/strings.hpp"

namespace anymsg::detail {

std::string map_subscript(const FieldDef& map, const Cell& key) {
  const Kind storage = map.map_key().storage;
  if (storage == Kind::String) return concat("[", quote(key.text()), "]");
  if (storage == Kind::Bool) return key.low != 0 ? "[true]" : "[false]";
  return is_signed(storage) ? concat("[", to_number(key.low, storage), "]")
                            : concat("[", key.low, "]");
}

}  // namespace anymsg::detail
