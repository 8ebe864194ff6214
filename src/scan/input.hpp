#pragma once

#include <optional>
#include <string>

#include "scan/advice.hpp"
#include "scan/channel_router.hpp"
#include "scan/in_order.hpp"

namespace anymsg::detail {

class ScanState;

/// One file of a scan, whether it holds one message or is a stream.
class Input {
 public:
  /// Both must outlive this. Fails if the file cannot be opened.
  Input(const Source& source, ScanState& scan);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  [[nodiscard]] const Source& source() const { return source_; }
  /// The reader knows its format and envelope only after a peek.
  [[nodiscard]] RecordReader& reader() { return reader_; }
  [[nodiscard]] Adviser adviser() const;

  /// Decides how the file is read, unless that has been done. `record_paths` are those of the
  /// caller that start with `$`.
  Extraction& prepare(std::span<const Steps> record_paths = {});
  /// How its records are parsed, once it is prepared.
  [[nodiscard]] const RecordReadOptions& reading() { return extraction().reading; }

  /// As in `Scan`, but they end with the file.
  Result<const RecordOrigin*> next(DynamicMessage& message, const ParseNeeds& needs);
  Result<void> transform(const JobFor& job_for, TypeCount count, const Sink& sink);

  /// Whether the next records need only be parsed as binary, with nothing to choose or to report.
  [[nodiscard]] bool is_plain() const;
  /// Gives such records to `take`, until one fails to parse or is not taken. `next` then reads it.
  template <class Take>
  Result<void> run_plain(DynamicMessage& message, const ParseNeeds& needs, const Take& take);

  /// As in `ScanState`.
  [[nodiscard]] const Record* bad_record() const { return is_record_bad_ ? &record_ : nullptr; }

  /// Warns if the start of the file fits another format or type better.
  void give_advice();
  /// Gives the warnings that are due at the end. `next` and `transform` call it themselves.
  void finish();

  /// Names the file. Under a redaction, it quotes no value.
  [[nodiscard]] Error named(Error error) const;
  /// The same, with any advice.
  [[nodiscard]] Error explained(Error error);

  /// Whether a bad record is passed over. `is_last` is as in `TransformOptions::skip`.
  bool skip(const Error& error, bool is_last);

 private:
  class Worker;

  Extraction extraction_for(const ScanPlan& plan, std::span<const Steps> record_paths);
  /// Fills in the options of reading that a writer may change after it has had the file prepared.
  void complete(Extraction& how);
  [[nodiscard]] bool notes_dropped() const;
  Extraction& extraction();
  /// Makes the router, if the file is a recording.
  void route(const JobFor& job_for, TypeCount count);
  void seek_advice();
  void begin_reading();
  /// Gives the extractor the record that has been read, unless its channel is not chosen.
  void load_record();
  /// Finishes, and explains the error.
  Error end_with(const Error& error);
  /// Gives the notices about a message that has been chosen.
  void accept(const DynamicMessage& message, const RecordOrigin& origin);
  void note_dropped(const RecordOrigin& origin);
  void warn_of_doubts(MessageView message, const RecordOrigin& origin);
  Result<void> transform_alone(const Job& job, const Sink& sink);

  const Source& source_;
  ScanState& scan_;
  RecordReader reader_;
  std::vector<DroppedValue> dropped_;
  std::function<void(Field)> warn_of_hex_;
  std::optional<Extraction> extraction_;
  std::unique_ptr<Extractor> extractor_;  ///< For `next`.
  std::optional<ChannelRouter> router_;
  Record record_;
  bool has_begun_ = false;
  bool is_record_bad_ = false;

  std::optional<Notice> advice_;  ///< Set once it has been sought.
  bool has_sought_advice_ = false;
  bool has_given_advice_ = false;
  bool has_sought_comments_ = false;
  std::size_t warnings_given_ = 0;
  std::uint64_t skipped_ = 0;
  std::uint64_t skipped_told_ = 0;
};

/// The format that the options give, or else the file's name, or else binary.
Format format_of(const Source& source, const ScanOptions& options);

}  // namespace anymsg::detail
