#pragma once

#include <atomic>
#include <deque>
#include <memory>

#include "scan/channel_plans.hpp"
#include "scan/input.hpp"
#include "scan/losses.hpp"

namespace anymsg::detail {

struct ChosenType {
  MessageType type;
  std::shared_ptr<const Envelope> named_by{};  ///< As in `ScanPlan`.
};

/// All that a `Scan` has. Writers and surveys work on it too.
class ScanState {
 public:
  /// It opens nothing yet. Without `schemas`, it loads those of the options.
  ScanState(const std::vector<Source>& sources, const ScanOptions& options,
            const std::optional<Schemas>& schemas = {});
  ScanState(const ScanState&) = delete;
  ScanState& operator=(const ScanState&) = delete;

  static ScanState& of(const Scan& scan) { return scan.state(); }

  /// The first call finds the type, which may read the start of the first file.
  const ScanPlan& plan() { return plan_ != nullptr ? *plan_ : *shared_plan(); }
  const std::shared_ptr<const ScanPlan>& shared_plan();
  /// The first file's recording, with any summary and its first chosen channel. Null if that file
  /// is no recording.
  const RecordingInfo* first_recording();
  /// Whether the messages may be of several topics, so that each must be shown with its own.
  bool shows_topics();
  /// The file that is being read, which is opened if need be. Fails if there is no source.
  Input& input();
  void add(const std::vector<Source>& files);
  /// Makes the sources ready to be read from their start, more than once.
  void rewind();
  /// Whether messages are handed over as unknown fields, as `ScanOptions::needs_fields` says.
  [[nodiscard]] bool gives_unknown_fields() const {
    return options.raw && !options.needs_fields && options.decode.empty() && options.hide.empty();
  }
  std::unique_ptr<ScanState> sibling(const std::vector<Source>& others);
  /// A scan of the sources from that one on, with the same plan. This one keeps those before it.
  std::unique_ptr<ScanState> split_off(std::size_t first_source);

  /// These two are as in `Scan`.
  Result<const RecordOrigin*> next(DynamicMessage& message, const ParseNeeds& needs);
  void transform(const JobFor& job_for, TypeCount count, const Sink& sink);
  /// As `next`, but faster in a loop. It may first offer messages to `take(message, origin)`, which
  /// returns true if it has dealt with one. It is defined in plain_run.hpp.
  template <class Take>
  Result<const RecordOrigin*> next_not_taken(DynamicMessage& message, const ParseNeeds& needs,
                                             const Take& take);
  /// Goes on to the next file, and returns false if there is none. The last file stays open, since
  /// a message may borrow from it.
  bool advance();
  /// The record that the latest error of `next` was about, if its bytes could be read.
  [[nodiscard]] const Record* bad_record() const {
    return input_ != nullptr ? input_->bad_record() : nullptr;
  }
  [[nodiscard]] bool is_broken() const { return input_ == nullptr || input_->reader().is_broken(); }

  ScanOptions options;
  std::shared_ptr<Notifier> notifier;
  Schemas schemas;
  std::shared_ptr<ChannelPlans> channel_plans =
      std::make_shared<ChannelPlans>(options, schemas, notifier);
  std::deque<Source> sources;  ///< With folders and patterns expanded.

  // A writer sets these before the first message is read.
  TextLosses* losses = nullptr;  ///< If given, it gets what text output would lack.
  bool accepts_partial = false;
  bool writes_recording = false;
  std::vector<std::vector<PathStep>>
      record_paths;                 ///< Those of the caller of `next` that start with `$`.
  bool leaves_flatbuffers = false;  ///< They are not parsed, and their messages are given empty.

  std::uint64_t left;  ///< How many more messages the limit allows.
  std::uint64_t skipped_count = 0;
  bool is_cut = false;  ///< Damage that `skip_bad` could not get past has ended a file early.
  std::size_t bad_file_count = 0;
  std::atomic<bool> has_warned_of_required = false;
  std::atomic<bool> has_warned_of_unknown = false;

 private:
  /// The type of the records, with the unknown fields that are asked for.
  ChosenType find_type();
  Result<const RecordOrigin*> next_in_file(DynamicMessage& message, const ParseNeeds& needs);

  std::shared_ptr<const ScanPlan> plan_;
  bool is_inferred_ = false;
  std::size_t position_ = 0;  ///< Of the source that is being read.
  std::unique_ptr<Input> input_;
  bool has_failed_to_open_ = false;
};

/// The same job for every plan but the opaque one.
JobFor job_for_readable(Job job);

/// The files that the sources stand for. A source that stands for none stays as it is, and so fails
/// when its turn comes.
std::deque<Source> expanded(const std::vector<Source>& sources);

/// The types that the envelope of the scan's first file allows. Fails if that cannot be read at
/// all.
std::vector<MessageType> candidate_types(ScanState& scan);

/// Finds the type as `ScanOptions::type` says, and gives a note if it had to guess.
ChosenType choose_type(ScanState& scan);

}  // namespace anymsg::detail
