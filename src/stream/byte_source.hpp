#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/file.hpp"
#include "wrap/wrappers.hpp"

namespace anymsg::detail {

/// How much of the start of an input is kept, for hints about its format.
inline constexpr std::size_t start_size = std::size_t{64} << 10;

/// A window onto a stream. It grows only for bytes that exist, so no length field decides its size,
/// and it never waits for more than is asked.
class ByteSource {
 public:
  explicit ByteSource(std::istream& in);

  /// The window is these bytes themselves, which must outlive it.
  explicit ByteSource(std::string_view bytes);

  /// From here on, reads what the stream holds inside the wrapper.
  /// `wrapped_start`, if given, gets the first bytes of the wrapped data as they are read, and must
  /// outlive this.
  void unwrap(Wrapper wrapper, UnwrapOptions options, std::string* wrapped_start = nullptr);
  /// Whether a wrapper decompresses the stream, so that a small input may give far more bytes.
  [[nodiscard]] bool is_compressed() const noexcept { return is_compressed_; }
  /// How many bytes are known to come after the window, as in a file. Zero if that is unknown.
  [[nodiscard]] std::size_t known_rest() const;
  /// Makes room for those at once if they fill a huge page.
  void reserve_rest();

  /// Says that the stream is all of this file, so that `map_file` can be used.
  void set_file(std::filesystem::path path) { file_ = std::move(path); }
  /// Makes the window all of the file, without reading it. Returns false, and changes nothing, if
  /// the stream is no plain file or some of it has been consumed.
  bool map_file();

  /// The size of the whole stream if `seek` can be used, as on a file without wrappers.
  [[nodiscard]] std::optional<std::uint64_t> seekable_size();
  /// Moves the start of the window to an offset that is at most `seekable_size()`.
  void seek(std::uint64_t offset);

  /// Whether the window starts with `magic`. It waits for a byte only once those before it match,
  /// so that a short first record is not held up.
  bool starts_with(std::string_view magic);

  /// False if the stream ends before the window has `size` bytes.
  bool fill(std::size_t size) {
    while (end_ - begin_ < size) {
      if (!read_more()) return false;
    }
    return true;
  }

  /// Reads what the stream has ready, until the window has doubled. Returns whether it grew.
  bool take_ready();

  /// Valid until the window grows.
  [[nodiscard]] std::string_view window() const noexcept { return {data_ + begin_, end_ - begin_}; }
  /// The window, preceded by the consumed bytes that are still in the buffer.
  [[nodiscard]] std::string_view last_window() const noexcept { return {data_, end_}; }
  /// The offset in the stream of the window's first byte.
  [[nodiscard]] std::uint64_t offset() const noexcept { return offset_; }

  /// From here on, what is consumed is appended to `transcript`, which must outlive this.
  void transcribe_to(std::string& transcript) noexcept { transcript_ = &transcript; }

  void consume(std::size_t size) {
    if (transcript_ != nullptr) transcript_->append(data_ + begin_, size);
    begin_ += size;
    offset_ += size;
  }

 private:
  bool read_more();
  void grow_to(std::size_t capacity);

  std::istream* in_ = nullptr;
  std::streamoff stream_start_ = 0;  // The position in `in_` of offset 0.
  std::filesystem::path file_;
  std::optional<MappedFile> mapped_;
  ReadSome read_;  // Empty while the window is the bytes that were given.
  const char* data_ = nullptr;
  std::string* transcript_ = nullptr;
  bool is_wrapped_ = false;
  bool is_compressed_ = false;
  // `realloc` grows a large block without copying or touching it.
  std::unique_ptr<char, Free> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace anymsg::detail
