// Lines up two sequences, given as hashes, in near-linear time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace anymsg::detail {

/// A position in each of two sequences. Lists of them increase in both.
struct Pairing {
  std::size_t before;
  std::size_t after;
};

/// Pairs equal elements: as many as can be where the two differ in a few hundred places, and
/// otherwise those around elements that occur once in each.
std::vector<Pairing> pair_equal(std::span<const std::uint64_t> before,
                                std::span<const std::uint64_t> after);

/// Something that an element has, such as one field with its value.
struct Trait {
  std::uint64_t hash;
  std::size_t element;

  auto operator<=>(const Trait&) const = default;
};

/// Pairs elements by the traits that no other element on either side has.
std::vector<Pairing> pair_similar(std::vector<Trait> before, std::vector<Trait> after);

}  // namespace anymsg::detail
