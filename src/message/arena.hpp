#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

#include <anymsg/config.hpp>

#include "base/bytes.hpp"

#if defined(__SANITIZE_ADDRESS__)
#define ANYMSG_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ANYMSG_ASAN
#endif
#endif
#ifdef ANYMSG_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace anymsg::detail {

/// The memory of one root message. Nothing in it ever moves.
///
/// Small pieces are cut from shared blocks and recycled through a free list for each size. A large
/// piece is cut from the current block if it fits, and otherwise gets a block of its own, which
/// goes back to the system on release. So memory stays bounded however long a message is edited.
class Arena {
 public:
  static constexpr std::size_t granule = 8;
  static constexpr std::size_t largest_small = 512;
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  /// One allocation holds the arena, a zeroed root node and a little room.
  static Arena* create(std::size_t root_size);
  static void destroy(Arena* arena) noexcept;

  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  [[nodiscard]] Node* root() noexcept { return reinterpret_cast<Node*>(this + 1); }

  /// `size` is a positive multiple of `granule`.
  [[gnu::returns_nonnull]] ANYMSG_INLINE char* allocate(std::size_t size) {
    if (size > largest_small) [[unlikely]] {
      return allocate_large(size);
    }
    if ((free_classes_ & class_bit(size)) != 0) return reuse(size);
    if (size > room()) [[unlikely]] {
      refill(size);
    }
    return cut(size);
  }

  /// Cuts small pieces from the current block only, so it calls nothing. They are allocated once it
  /// commits, and until then the arena must not be used in any other way.
  class Draft {
   public:
    explicit Draft(Arena& arena) noexcept : arena_(arena), next_(arena.cursor_) {}

    [[nodiscard]] ANYMSG_INLINE bool has_room(std::size_t size) const noexcept {
      return size <= static_cast<std::size_t>(arena_.end_ - next_);
    }
    /// Where the next piece will start. There is room for `size` bytes, which may be written.
    [[nodiscard]] ANYMSG_INLINE char* peek(std::size_t size) const noexcept {
      unpoison(next_, size);
      return next_;
    }
    /// There is room for `size`, which is as for `allocate`, and at most `largest_small`.
    ANYMSG_INLINE char* cut(std::size_t size) noexcept {
      return std::exchange(next_, peek(size) + size);
    }
    ANYMSG_INLINE void commit() noexcept { arena_.cursor_ = next_; }

   private:
    Arena& arena_;
    char* next_;
  };

  /// `size` must be the size that the piece was allocated with.
  ANYMSG_INLINE void release(char* piece, std::size_t size) noexcept {
    if (size > largest_small || free_lists_ == nullptr) [[unlikely]] {
      return release_slowly(piece, size);
    }
    recycle(piece, size);
  }

  /// Frees everything and zeroes the root, keeping room for as much again.
  void reset() noexcept;

  /// Advises that about `size` bytes are about to be allocated.
  void expect(std::size_t size) noexcept { expected_ = size; }

  /// Until the next call, taking more than `budget` further bytes from the system is a `Failure`.
  void set_budget(std::size_t budget) noexcept {
    budget_ = budget;
    reserved_at_budget_ = reserved_;
  }

  /// Bytes taken from the system.
  [[nodiscard]] std::size_t reserved() const noexcept { return reserved_; }

  /// Whether `address` may lie in this arena. False is certain, but true is not. `size` is that of
  /// the piece asked about, or an upper bound.
  [[nodiscard]] bool may_contain(const char* address, std::size_t size) noexcept;

 private:
  /// Heads a shared block, a spare region or a large piece.
  struct Header {
    Header* next;
    Header** link;  ///< What points here, for a large piece with a block of its own.
    std::size_t size;

    char* data() noexcept { return reinterpret_cast<char*>(this + 1); }
  };
  using FreeLists = std::array<char*, largest_small / granule>;

  explicit Arena(std::size_t root_size) noexcept;
  ~Arena();

  static std::size_t class_of(std::size_t size) noexcept { return size / granule - 1; }
  static std::uint64_t class_bit(std::size_t size) noexcept { return 1ULL << class_of(size); }
  [[nodiscard]] std::size_t room() const noexcept {
    return static_cast<std::size_t>(end_ - cursor_);
  }

  char* cut(std::size_t size) noexcept {
    char* const piece = cursor_;
    cursor_ += size;
    unpoison(piece, size);
    return piece;
  }

  char* reuse(std::size_t size) noexcept {
    char*& head = (*free_lists_)[class_of(size)];
    char* const piece = head;
    unpoison(piece, size);
    head = load<char*>(piece);
    free_classes_ ^= head == nullptr ? class_bit(size) : 0;
    return piece;
  }

  void recycle(char* piece, std::size_t size) noexcept {
    char*& head = (*free_lists_)[class_of(size)];
    store(piece, (free_classes_ & class_bit(size)) != 0 ? head : nullptr);
    head = piece;
    free_classes_ |= class_bit(size);
    poison(piece, size);
  }

#ifdef ANYMSG_ASAN
  static void poison(char* at, std::size_t size) noexcept { __asan_poison_memory_region(at, size); }
  static void unpoison(char* at, std::size_t size) noexcept {
    __asan_unpoison_memory_region(at, size);
  }
#else
  static void poison(char* /*at*/, std::size_t /*size*/) noexcept {}
  static void unpoison(char* /*at*/, std::size_t /*size*/) noexcept {}
#endif

  [[gnu::returns_nonnull]] char* allocate_large(std::size_t size);
  void release_slowly(char* piece, std::size_t size) noexcept;
  void refill(std::size_t size);
  void add_block(std::size_t needed, std::size_t wanted);
  [[nodiscard]] std::size_t budget_left() const noexcept;
  Header* take_from_system(std::size_t size);
  static void give_back(Header* block) noexcept;
  void free_blocks() noexcept;
  void use_region(char* begin, std::size_t size) noexcept;

  char* cursor_ = nullptr;
  char* end_ = nullptr;
  std::uint64_t free_classes_ = 0;  // Says which free lists have anything in them.
  std::unique_ptr<FreeLists> free_lists_;
  Header* blocks_ = nullptr;
  Header* own_blocks_ = nullptr;
  const char* known_outside_ = nullptr;  // An address that is in none of `blocks_`.
  Header* spare_regions_ = nullptr;
  std::size_t root_size_;
  std::size_t reserved_ = 0;
  std::size_t reserved_at_budget_ = 0;
  std::size_t expected_ = 0;
  std::size_t budget_ = unlimited;
};

}  // namespace anymsg::detail
