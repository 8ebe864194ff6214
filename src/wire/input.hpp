#pragma once

#include <cstdint>
#include <string_view>

#include "base/varint.hpp"

namespace anymsg::detail {

/// Checked reads from one buffer of protobuf bytes. Each takes the end of the innermost message,
/// advances the cursor, and fails with the offset of what it could not read.
class WireInput {
 public:
  explicit WireInput(std::string_view bytes) noexcept
      : begin_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  [[nodiscard]] std::size_t offset_of(const char* cursor) const noexcept {
    return static_cast<std::size_t>(cursor - begin_);
  }
  [[nodiscard]] bool is_end(const char* cursor) const noexcept { return cursor == end_; }
  /// Whether a wide load is safe, though it may read past the innermost message.
  [[nodiscard]] bool can_load(const char* cursor, std::ptrdiff_t size) const noexcept {
    return end_ - cursor >= size;
  }

  ANYMSG_INLINE std::uint64_t varint(const char*& cursor, const char* end) const {
    if (cursor != end && static_cast<std::int8_t>(*cursor) >= 0) [[likely]] {
      return static_cast<std::uint8_t>(*cursor++);
    }
    const Varint read = long_varint(cursor, end);
    cursor = read.next;
    return read.value;
  }

  /// `cursor` is before `end`. The field number may be zero.
  ANYMSG_INLINE std::uint32_t tag(const char*& cursor, const char* end) const {
    const std::uint32_t first = static_cast<std::uint8_t>(cursor[0]);
    if (first < 0x80) {
      ++cursor;
      return first;
    }
    if (end - cursor >= 2 && static_cast<std::int8_t>(cursor[1]) >= 0) [[likely]] {
      cursor += 2;
      return (first & 0x7f) | (std::uint32_t{static_cast<std::uint8_t>(cursor[-1])} << 7);
    }
    const Varint read = long_tag(cursor, end);
    cursor = read.next;
    return static_cast<std::uint32_t>(read.value);
  }

  template <class Bits>
  ANYMSG_INLINE Bits fixed(const char*& cursor, const char* end) const {
    if (static_cast<std::size_t>(end - cursor) < sizeof(Bits)) [[unlikely]] {
      fail_short(cursor, "needs", sizeof(Bits), cursor, end);
    }
    cursor += sizeof(Bits);
    return load<Bits>(cursor - sizeof(Bits));
  }

  ANYMSG_INLINE std::string_view delimited(const char*& cursor, const char* end) const {
    const char* const start = cursor;
    const std::uint64_t size = varint(cursor, end);
    if (size > static_cast<std::size_t>(end - cursor)) [[unlikely]] {
      fail_short(start, "declares", size, cursor, end);
    }
    cursor += size;
    return {cursor - size, size};
  }

  /// The value that starts at `start` wants `size` bytes from `cursor` on.
  [[noreturn, gnu::cold]] void fail_short(const char* start, std::string_view verb,
                                          std::uint64_t size, const char* cursor,
                                          const char* end) const;
  /// `problem` arose because the innermost message ends at `end`.
  [[noreturn, gnu::cold]] void fail_at_end(const char* cursor, const char* end,
                                           std::string_view problem) const;

 private:
  [[nodiscard]] Varint long_varint(const char* cursor, const char* end) const;
  [[nodiscard]] Varint long_tag(const char* cursor, const char* end) const;

  const char* begin_;
  const char* end_;
};

}  // namespace anymsg::detail
