#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include <anymsg/message.hpp>
#include <anymsg/result.hpp>

namespace anymsg {

/// A hash that may be stored: equal messages have the same one on every machine and in every
/// release. It is not cryptographic.
struct ANYMSG_API Fingerprint {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// 32 hexadecimal digits, as `xxhsum -H2` prints them.
  [[nodiscard]] std::string to_string() const;

  auto operator<=>(const Fingerprint&) const = default;
};

ANYMSG_API std::ostream& operator<<(std::ostream& out, const Fingerprint& value);

struct FingerprintOptions {
  /// Take the payload of each `Any` as a message rather than as bytes. Its type must then be in the
  /// pool, so that the result never depends on which schemas were loaded.
  bool inside_any = false;
};

/// XXH3-128 of the canonical encoding that docs/fingerprint.md specifies. Without `inside_any` it
/// fails only in a build without xxHash.
ANYMSG_API Result<Fingerprint> fingerprint(MessageArg message,
                                           const FingerprintOptions& options = {});

}  // namespace anymsg

template <>
struct std::hash<anymsg::Fingerprint> {
  std::size_t operator()(const anymsg::Fingerprint& value) const noexcept { return value.low; }
};
