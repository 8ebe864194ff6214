#include "message/block_cache.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <new>
#include <utility>

#include "base/huge_pages.hpp"
#include "base/thread_cache.hpp"
#include "message/arena.hpp"

namespace anymsg::detail {
namespace {

// Up to `fine_sizes_end`, every multiple of the granule is a size of its own.
constexpr std::size_t fine_sizes_end = 1024;
constexpr std::size_t sizes_per_doubling = 8;
/// A small block counts as this much, so that a thread never holds many scattered ones.
constexpr std::size_t least_weight = std::size_t{16} << 10;

bool is_keepable(std::size_t size) noexcept {
#ifdef ANYMSG_ASAN
  constexpr bool keeps_blocks = false;  // So that each use of a freed message is found.
#else
  constexpr bool keeps_blocks = true;
#endif
  return keeps_blocks && size <= most_cached && size == keepable_size(size);
}

/// A list of blocks for each size, linked through their first bytes.
class BlockCache {
 public:
  BlockCache() = default;
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache() { clear(); }

  /// Null if it has none of that size.
  char* take(std::size_t size) noexcept {
    char*& head = list_of(size);
    if (head == nullptr) return nullptr;
    held_ -= std::max(size, least_weight);
    return std::exchange(head, load<char*>(head));
  }

  void keep(char* block, std::size_t size) noexcept {
    // Starting afresh lets go of sizes that are no longer asked for.
    const std::size_t weight = std::max(size, least_weight);
    if (held_ + weight > most_cached) clear();
    store(block, std::exchange(list_of(size), block));
    held_ += weight;
  }

 private:
  static constexpr std::size_t position_of(std::size_t size) noexcept {
    if (size <= fine_sizes_end) return size / Arena::granule;
    const auto doublings = static_cast<std::size_t>(std::bit_width(size / fine_sizes_end)) - 1;
    return fine_sizes_end / Arena::granule + (doublings - 1) * sizes_per_doubling +
           (size >> doublings) / (fine_sizes_end / sizes_per_doubling);
  }
  char*& list_of(std::size_t size) noexcept { return lists_[position_of(size)]; }

  [[gnu::noinline]] void clear() noexcept {
    for (char*& head : lists_) {
      while (head != nullptr) ::operator delete(std::exchange(head, load<char*>(head)));
    }
    held_ = 0;
  }

  std::array<char*, fine_sizes_end / Arena::granule +
                        sizes_per_doubling * std::bit_width(most_cached / fine_sizes_end)>
      lists_{};
  std::size_t held_ = 0;
};

}  // namespace

std::size_t keepable_size(std::size_t size) noexcept {
  return align_up(
      size, size <= fine_sizes_end ? Arena::granule : std::bit_floor(size) / sizes_per_doubling);
}

char* take_block(std::size_t size) {
  BlockCache* const cache = is_keepable(size) ? thread_cache<BlockCache>() : nullptr;
  char* const kept = cache != nullptr ? cache->take(size) : nullptr;
  if (kept != nullptr) return kept;
  auto* const block = static_cast<char*>(::operator new(size));
  if (size >= 2 * huge_page_size) prefer_huge_pages({block, size});
  return block;
}

void return_block(char* block, std::size_t size) noexcept {
  BlockCache* const cache = is_keepable(size) ? thread_cache<BlockCache>() : nullptr;
  cache != nullptr ? cache->keep(block, size) : ::operator delete(block);
}

}  // namespace anymsg::detail
