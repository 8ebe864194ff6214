#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>

#include <anymsg/config.hpp>

namespace anymsg {

/// The logical type of a value, whatever its encoding: `sint32` and `sfixed32` are both `Int32`.
enum class Kind : std::uint8_t {
  Bool,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Float,
  Double,
  String,
  Bytes,
  Enum,
  Message,
  List,
  Map,
};

/// The name in lower case: `int32`, `message`.
[[nodiscard]] ANYMSG_API std::string_view to_string(Kind kind) noexcept;
ANYMSG_API std::ostream& operator<<(std::ostream& out, Kind kind);

}  // namespace anymsg
