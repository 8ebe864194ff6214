#include <anymsg/binary.hpp>

#include "base/output.hpp"
#include "message/parse_target.hpp"
#include "wire/encoder.hpp"
#include "wire/merge_wire.hpp"

namespace anymsg {

using namespace detail;

Result<void> merge_binary(MessageRef target, std::string_view bytes,
                          const BinaryParseOptions& options) {
  return merge_wire(target, bytes, options, Strings::Copy);
}

Result<void> merge_binary_borrowed(MessageRef target, std::string_view bytes,
                                   const BinaryParseOptions& options) {
  return merge_wire(target, bytes, options, Strings::Borrow);
}

Result<DynamicMessage> parse_binary(const MessageType& type, std::string_view bytes,
                                    const BinaryParseOptions& options) {
  return parse_new(type, [&](MessageRef target) {
    // A message is seldom smaller than its bytes. A larger block could be left half empty by blobs.
    constexpr std::size_t largest_first_block = std::size_t{32} << 10;
    Access::context(target).arena->expect(std::min(bytes.size(), largest_first_block));
    return merge_binary(target, bytes, options);
  });
}

Result<DynamicMessage> parse_binary_borrowed(const MessageType& type, std::string_view bytes,
                                             const BinaryParseOptions& options) {
  return parse_new(
      type, [&](MessageRef target) { return merge_binary_borrowed(target, bytes, options); });
}

Result<void> append_binary(std::string& out, MessageArg message,
                           const BinaryWriteOptions& options) {
  return guarded([&] { encode(out, Access::node(message), Access::type(message), options); });
}

Result<std::string> to_binary(MessageArg message, const BinaryWriteOptions& options) {
  return write_new([&](std::string& out) { return append_binary(out, message, options); });
}

std::size_t MessageView::byte_size() const {
  if (type_->is_flat()) misuse("byte_size() does not apply to FlatBuffers type ", type_->full_name);
  return encoded_size(*node_, *type_);
}

}  // namespace anymsg
