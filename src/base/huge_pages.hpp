#pragma once

#include <cstddef>
#include <span>

namespace anymsg::detail {

inline constexpr std::size_t huge_page_size = std::size_t{2} << 20;

/// Asks the system to back new memory with huge pages, where whole ones fit. A fault for each small
/// page takes longer than filling it. It is only advice, so nothing can fail.
void prefer_huge_pages(std::span<char> memory) noexcept;

}  // namespace anymsg::detail
