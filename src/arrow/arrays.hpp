// Arrow types and arrays as we hold them, until they are exported.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bytes.hpp"

namespace anymsg::detail {

/// Bytes that grow at the end. Unlike a vector, it does not zero what it is about to fill.
class ArrowBuffer {
 public:
  [[nodiscard]] const char* data() const noexcept { return bytes_.get(); }
  [[nodiscard]] char* data() noexcept { return bytes_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  ANYMSG_INLINE char* extend(std::size_t size) {
    if (size > capacity_ - size_) [[unlikely]] {
      grow(size);
    }
    return bytes_.get() + std::exchange(size_, size_ + size);
  }
  /// Adds the first `size` bytes of `value`, at the cost of one store.
  template <class T>
  ANYMSG_INLINE void push_start(T value, std::size_t size) {
    if (sizeof value > capacity_ - size_) [[unlikely]] {
      grow(sizeof value);
    }
    store(bytes_.get() + std::exchange(size_, size_ + size), value);
  }
  ANYMSG_INLINE void append(std::string_view bytes) {
    copy_bytes(extend(bytes.size()), bytes.data(), bytes.size());
  }
  /// Adds zeros until there are at least `size` bytes.
  void zero_up_to(std::size_t size) {
    const std::size_t added = size - std::min(size, size_);
    std::fill_n(extend(added), added, '\0');
  }
  void truncate(std::size_t size) noexcept { size_ = std::min(size_, size); }

 private:
  void grow(std::size_t extra);

  std::unique_ptr<char, decltype(&std::free)> bytes_{nullptr, std::free};
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

struct ArrowField {
  std::string format;  ///< In the notation of the C data interface.
  std::string name{};
  bool is_nullable = true;
  std::vector<ArrowField> children{};

  bool operator==(const ArrowField&) const = default;
};

struct ArrayData {
  std::size_t length = 0;
  std::size_t null_count = 0;
  /// The first buffer is the validity bitmap. Arrays with equal contents may share them.
  std::shared_ptr<const std::vector<ArrowBuffer>> buffers{};
  std::vector<ArrayData> children{};
};

}  // namespace anymsg::detail
