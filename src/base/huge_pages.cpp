#include "base/huge_pages.hpp"

#include <memory>

#include <sys/mman.h>

namespace anymsg::detail {

void prefer_huge_pages([[maybe_unused]] std::span<char> memory) noexcept {
#ifdef MADV_HUGEPAGE
  void* start = memory.data();
  std::size_t size = memory.size();
  if (std::align(huge_page_size, huge_page_size, start, size) != nullptr) {
    madvise(start, size - size % huge_page_size, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace anymsg::detail
