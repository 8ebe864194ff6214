#pragma once

#include "message/convert.hpp"
#include "message/parse_target.hpp"
#include "wire/decoder.hpp"
#include "wire/error_place.hpp"
#include "wire/mask_table.hpp"

namespace anymsg::detail {

/// What `merge_binary` and `merge_binary_borrowed` do. It is inline, so that a reader of small
/// records pays for neither a call nor a copy of its options.
ANYMSG_INLINE Result<void> merge_wire(const MessageRef& message, std::string_view bytes,
                                      const BinaryParseOptions& options, Strings strings) {
  return guarded([&]() ANYMSG_INLINE_LAMBDA {
    Access::type(message).require_protobuf("protobuf binary");
    const CompiledParseMask* const mask =
        options.mask != nullptr ? &Access::compiled(*options.mask) : nullptr;
    if (mask != nullptr) check_same_type(Access::def(mask->type), Access::type(message));
    const ParseTarget target(message, bytes, options.limits);
    Decoder decoder(target.input(), target.arena, target.max_depth,
                    target.input_is_copy() ? Strings::Copy : strings, options);
    const DecodeTable& table = mask != nullptr ? *mask->root.decoding : decode_table(target.type);
    if (!decoder.merge_into(target.node, table)) {
      Error error = decoder.take_fault();
      place_error(error, target.input(), target.type);
      return Result<void>(std::move(error));
    }
    if (!options.allow_partial && mask == nullptr &&
        (decoder.may_lack_required() || !target.was_empty)) {
      check_required(target.node, target.type);
    }
    return Result<void>();
  });
}

}  // namespace anymsg::detail
