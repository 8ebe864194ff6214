// Packing and unpacking google.protobuf.Any. Passing another type as `any` is misuse.
#pragma once

#include <string_view>

#include <anymsg/binary.hpp>

namespace anymsg {

struct AnyPackOptions {
  /// What stands before the `/` and the type's name in the URL.
  std::string_view url_prefix = "type.googleapis.com";
  /// Deterministic, so that equal payloads give equal bytes.
  BinaryWriteOptions binary{.deterministic = true};
};

/// `payload` may be of any pool.
ANYMSG_API Result<void> pack_any(MessageRef any, MessageArg payload,
                                 const AnyPackOptions& options = {});

/// As the type that it names, from its own pool.
ANYMSG_API Result<DynamicMessage> unpack_any(MessageArg any,
                                             const BinaryParseOptions& options = {});
/// As `type`, of any pool. It is an error if the Any names another.
ANYMSG_API Result<DynamicMessage> unpack_any(MessageArg any, const MessageType& type,
                                             const BinaryParseOptions& options = {});

}  // namespace anymsg
