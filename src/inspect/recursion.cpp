// Finds types that hold themselves. Two types are joined only if their union reads the data of
// each just as that one did, so a wrong guess here loses nothing.
#include <unordered_set>

#include "inspect/guessed_types.hpp"

namespace anymsg::detail {
namespace {

/// An attempt to join two types, and so the types of their common fields. It is undone unless kept.
class Joining {
 public:
  explicit Joining(std::size_t& steps_left) : steps_left_(steps_left) {}
  Joining(const Joining&) = delete;
  Joining& operator=(const Joining&) = delete;
  ~Joining() {
    for (auto& [type, before] : saved_) *type = std::move(before);
  }

  bool join(GuessedType& outer, GuessedType& inner) {
    pending_.emplace_back(&outer, &inner);
    while (!pending_.empty()) {
      GuessedType& kept = pending_.back().first->resolved();
      GuessedType& other = pending_.back().second->resolved();
      pending_.pop_back();
      if (&kept == &other) continue;
      if (!(other.known != nullptr ? join_fields(other, kept) : join_fields(kept, other))) {
        return false;
      }
    }
    saved_.clear();
    return true;
  }

 private:
  bool join_fields(GuessedType& kept, GuessedType& other) {
    const std::size_t steps = kept.fields.size() + other.fields.size();
    if (steps > steps_left_) return false;
    steps_left_ -= steps;
    saved_.try_emplace(&kept, kept);
    saved_.try_emplace(&other, other);
    other.joined_to = &kept;
    kept.count += other.count;
    return std::ranges::all_of(other.fields, [&](const auto& entry) {
      const auto [own, is_new] = kept.fields.insert(entry);
      return is_new || join_field(own->second, entry.second);
    });
  }

  bool join_field(GuessedField& kept, GuessedField other) {
    // The union could take that data for its own, as a list takes bytes for a packed run.
    if (kept.has_other_wire_type || other.has_other_wire_type) return false;
    if (kept.is_always_empty) std::swap(kept, other);
    const bool takes_empty = kept.type == FieldType::String || kept.type == FieldType::Bytes ||
                             kept.type == FieldType::Message;
    if (other.is_always_empty ? !takes_empty
                              : kept.type != other.type || kept.is_packed != other.is_packed) {
      return false;
    }
    if (other.inside != nullptr) pending_.emplace_back(kept.inside, other.inside);
    kept.is_repeated = kept.is_repeated || other.is_repeated;
    kept.is_timestamp = kept.is_timestamp && other.is_timestamp;
    kept.may_be_map = kept.may_be_map && other.may_be_map;
    kept.has_several_entries = kept.has_several_entries || other.has_several_entries;
    kept.count += other.count;
    return true;
  }

  std::size_t& steps_left_;
  std::vector<std::pair<GuessedType*, GuessedType*>> pending_;
  std::map<GuessedType*, GuessedType> saved_;
};

class RecursionFolder {
 public:
  explicit RecursionFolder(std::size_t steps) : steps_left_(steps) {}

  void visit(GuessedType& type) {
    if (!visited_.insert(&type).second || fold(type) || way_.size() > Limits{}.max_depth) return;
    // Joining may add fields, and undoing it replaces them, so no iterator is kept.
    for (auto next = type.fields.begin(); next != type.fields.end();) {
      const std::uint32_t number = next->first;
      if (GuessedType* const inside = message_in(type, number)) {
        way_.push_back({&type, number});
        visit(*inside);
        way_.pop_back();
      }
      next = type.fields.upper_bound(number);
    }
  }

 private:
  struct Step {
    GuessedType* from;
    std::uint32_t number;
  };

  static GuessedType* message_in(GuessedType& type, std::uint32_t number) {
    const auto found = type.fields.find(number);
    const bool is_message = found != type.fields.end() && found->second.type == FieldType::Message;
    return is_message ? &found->second.inside->resolved() : nullptr;
  }

  /// Whether the same steps lead on from `inner`, and the two share more than that way.
  static bool is_clear(GuessedType& outer, GuessedType& inner, std::span<const Step> cycle) {
    GuessedType* at = &inner;
    for (const Step& step : cycle) {
      at = message_in(*at, step.number);
      if (at == nullptr) return false;
    }
    const auto shared = static_cast<std::size_t>(std::ranges::count_if(
        inner.fields, [&](const auto& entry) { return outer.fields.contains(entry.first); }));
    return shared >= 2 && 2 * shared > std::min(inner.fields.size(), outer.fields.size());
  }

  bool fold(GuessedType& inner) {
    constexpr std::size_t longest_cycle = 4;
    for (std::size_t length = 1; length <= std::min(longest_cycle, way_.size()); ++length) {
      const std::span cycle = std::span(way_).last(length);
      GuessedType& outer = cycle[0].from->resolved();
      if (outer.known != nullptr && !outer.known->declared().empty()) return false;
      if (is_clear(outer, inner, cycle) && Joining(steps_left_).join(outer, inner)) return true;
    }
    return false;
  }

  std::size_t steps_left_;
  std::vector<Step> way_;
  std::unordered_set<const GuessedType*> visited_;
};

}  // namespace

void fold_recursion(GuessedTypes& types) {
  constexpr std::size_t most_steps = 20 * Evidence::most_fields;
  RecursionFolder folder(most_steps);
  for (GuessedType* const type : types.known) folder.visit(*type);
}

}  // namespace anymsg::detail
