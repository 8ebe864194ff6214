#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

#include "stream/gzip.hpp"

namespace anymsg::detail {

/// A window onto a stream. It grows only as bytes arrive, so no length field decides its size, and
/// it never waits for more than is asked.
class ByteSource {
 public:
  explicit ByteSource(std::istream& in);

  /// From here on, reads what the stream holds compressed.
  void decompress();

  /// False if the stream ends before the window has `size` bytes.
  bool fill(std::size_t size) {
    while (end_ - begin_ < size) {
      if (!read_more()) return false;
    }
    return true;
  }

  /// Valid until the next `fill`.
  [[nodiscard]] std::string_view window() const noexcept {
    return {&buffer_[begin_], end_ - begin_};
  }
  /// Of the window's first byte.
  [[nodiscard]] std::uint64_t offset() const noexcept { return offset_; }

  void consume(std::size_t size) noexcept {
    begin_ += size;
    offset_ += size;
  }

 private:
  bool read_more();

  ReadSome read_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace anymsg::detail
