#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace anymsg::detail {

/// Finds definitions by name. Add them all, then `seal()`.
template <class Def>
class NameIndex {
 public:
  struct Entry {
    std::string_view name;
    const Def* def;
  };

  void reserve(std::size_t count) { entries_.reserve(count); }
  void add(std::string_view name, const Def* def) { entries_.push_back({name, def}); }

  /// Of definitions in one array that share a name, the first wins.
  void seal() {
    std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
      const int order = compare(a.name, b.name);
      return order != 0 ? order < 0 : std::less{}(a.def, b.def);
    });
  }

  [[nodiscard]] const Def* find(std::string_view name) const noexcept {
    const auto found = std::ranges::partition_point(
        entries_, [&](const Entry& entry) { return compare(entry.name, name) < 0; });
    return found != entries_.end() && found->name == name ? found->def : nullptr;
  }

  [[nodiscard]] std::vector<std::string_view> names() const {
    std::vector<std::string_view> all;
    all.reserve(entries_.size());
    for (const Entry& entry : entries_) all.push_back(entry.name);
    return all;
  }

  [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }

 private:
  // By size first, so that most comparisons never read the text.
  static int compare(std::string_view a, std::string_view b) noexcept {
    if (a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
    return a.compare(b);
  }

  std::vector<Entry> entries_;
};

}  // namespace anymsg::detail
