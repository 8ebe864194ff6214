// Taking arguments and paths apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace anymsg::cli {

enum class Brackets : std::uint8_t { Search, Skip };

/// The first position of `wanted` that is outside quotes.
std::size_t find_bare(std::string_view text, char wanted, Brackets brackets = Brackets::Search);

/// Splits `PATH=VALUE` at the first `=` after the path. If there is none, the error starts with
/// `usage`.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     const std::string& usage);

/// The parts between the separators, without the empty ones.
std::vector<std::string> split_list(const std::string& list, char separator);

}  // namespace anymsg::cli
