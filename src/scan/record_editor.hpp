#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "scan/outlet.hpp"
#include "scan/scoped_edit.hpp"

namespace anymsg::detail {

/// Chooses messages in records, and edits them in memory.
class RecordEditor {
 public:
  /// All three must outlive this.
  RecordEditor(Outlet& outlet, const std::vector<Edit>& edits, const EditChoice& choice);

  /// Returns the plain edits that it has made, which are none if nothing was chosen. In a
  /// recording, an edit applies to the types that have its path. Several threads may call it,
  /// unless there is a limit or the output is text. `before_change` is called just before the first
  /// edit.
  std::vector<PlainEdit> edit(DynamicMessage& record, const RecordOrigin& origin,
                              const std::function<void()>& before_change);
  /// Fails if some edit has matched nothing so far.
  void check_matches() const;

 private:
  /// The choice and the edits, compiled for one type.
  struct Typed {
    Result<ScanPlan> plan;
    std::deque<Result<ScopedEdit>> edits{};
  };
  struct Tally {
    std::atomic<bool> has_matched = false;
    bool is_compiled = false;  ///< For some type.
    std::optional<Error> first_fault;
  };

  const Typed& typed_for(const MessageType& type);
  bool is_chosen(const ScanPlan& plan, MessageView message, const RecordOrigin& origin);
  /// The way to each chosen message. Without `each`, that of the record itself is empty.
  std::vector<std::vector<PathStep>> choose(const ScanPlan& plan, MessageView record,
                                            const RecordOrigin& origin);
  std::size_t make(const PlainEdit& edit, DynamicMessage& record);
  void warn_of_base64(const PlainEdit& edit, MessageView record) const;

  Outlet& outlet_;
  const std::vector<Edit>& edits_;
  const EditChoice& choice_;
  std::mutex mutex_;
  std::unordered_map<MessageType, Typed> by_type_;
  std::deque<Tally> tallies_;       ///< In step with `edits_`.
  const Typed* first_;              ///< For the scan's own type.
  std::uint64_t chosen_count_ = 0;  ///< Counted only under a limit.
  std::atomic<bool> has_chosen_ = false;
};

}  // namespace anymsg::detail
