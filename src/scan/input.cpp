#include "scan/input.hpp"

#include <filesystem>

#include <anymsg/any.hpp>
#include <anymsg/survey.hpp>

#include "format/record_codec.hpp"
#include "message/access.hpp"
#include "path/covering_mask.hpp"
#include "scan/state.hpp"

namespace anymsg::detail {
namespace {

RecordReader open_reader(const Source& source, const ScanOptions& options) {
  const Format format = format_of(source, options);
  return value_or_fail(
      source.open(format, {.max_record_size = options.read.max_record_size,
                           .limits = options.read.limits,
                           .keep_source = options.read.keep_source &&
                                          (format.is_stream() || format.base() == BaseFormat::Yaml),
                           .recording = options.read.recording}));
}

/// A mask of the elements, and of all else that is asked of their record.
std::optional<ParseMask> mask_of_record(const Scope& scope, std::vector<Steps> paths) {
  // The paths to hide may choose their values by other fields.
  if (scope.record.hide && !Access::compiled(*scope.record.hide).paths.empty()) return std::nullopt;
  paths.emplace_back(scope.each);
  for (const DecodedPath& each : scope.record.decodings()) paths.emplace_back(each.path.steps);
  return covering_mask(scope.record.type, paths);
}

}  // namespace

Format format_of(const Source& source, const ScanOptions& options) {
  if (const std::optional<Format>& given = source.format() ? source.format() : options.format) {
    return *given;
  }
  // gzip and lz4 are known by their magic numbers, so a file that was unpacked under its old name
  // still opens.
  const Format named = Format::of_path(source.name(), BaseFormat::Binary);
  const bool is_detected = named.wrappers() == std::vector{Wrapper::Gzip} ||
                           named.wrappers() == std::vector{Wrapper::Lz4};
  return is_detected ? named.base() : named;
}

Input::Input(const Source& source, ScanState& scan)
    : source_(source),
      scan_(scan),
      reader_(open_reader(source, scan.options)),
      warn_of_hex_([this](Field field) {
        Notifier& notifier = *scan_.notifier;
        if (!notifier.is_new(concat(source_.name(), " hex ", field.name()))) return;
        notifier.warn(source_.label(), ": ", field.name(),
                      " was read as base64, but looks like hex; if it is, add ",
                      notifier.option("hex_fields", field.name()));
      }) {
  // Only its contents say whether YAML is a stream.
  if (reader_.format().base() == BaseFormat::Yaml) static_cast<void>(reader_.at_end());
}

Adviser Input::adviser() const { return {reader_, scan_.schemas, *scan_.notifier}; }

Extraction Input::extraction_for(const ScanPlan& plan, std::span<const Steps> record_paths) {
  std::vector<Steps> of_record(record_paths.begin(), record_paths.end());
  of_record.insert(of_record.end(), scan_.record_paths.begin(), scan_.record_paths.end());
  if (plan.filter != nullptr) {
    std::ranges::copy(plan.filter->record_paths, std::back_inserter(of_record));
  }
  Extraction how{.plan = plan,
                 .file = source_.name(),
                 .reading = scan_.options.read,
                 .keeps_damaged = scan_.options.keeps_damaged,
                 .skips_parsing = scan_.leaves_flatbuffers &&
                                  reader_.format().codec() == BaseFormat::FlatBuffer};
  const std::vector<std::uint32_t> numbers = plan.scope.splitting_numbers();
  const bool is_split =
      !numbers.empty() && of_record.empty() && reader_.split_into_elements(numbers);
  how.finds_elements = !plan.scope.each.empty() && !is_split;
  if (how.finds_elements) how.record_mask = mask_of_record(plan.scope, std::move(of_record));
  return how;
}

Extraction& Input::prepare(std::span<const Steps> record_paths) {
  if (!extraction_) extraction_.emplace(extraction_for(scan_.plan(), record_paths));
  return *extraction_;
}

void Input::complete(Extraction& how) {
  RecordReadOptions& reading = how.reading;
  const bool is_recording = reader_.format().base() == BaseFormat::Mcap;
  reading.allow_partial =
      reading.allow_partial || scan_.options.warns_of_doubts || scan_.accepts_partial;
  reading.keep_invalid_utf8 = reading.keep_invalid_utf8 || how.keeps_damaged;
  reading.ignore_identifier =
      reading.ignore_identifier || is_recording;  // The channel names the type.
  reading.skip_trailing_data = scan_.options.read.skip_trailing_data;
  reading.hex_fields = scan_.options.hex_fields;
  reading.on_hex_lookalike = &warn_of_hex_;
  reading.dropped = notes_dropped() ? &dropped_ : nullptr;
  if (!is_recording && !reading.recording.topics.empty() && !scan_.writes_recording) {
    throw Failure(
        named({.code = ErrorCode::InvalidValue,
               .message = concat("it is no recording, so it has no topics; for one that is, add ",
                                 scan_.notifier->option("format", "mcap"))}));
  }
  reading.recording = {};  // It is copied for each record that a filter tests.
}

bool Input::notes_dropped() const {
  const BaseFormat codec = reader_.format().codec();
  return codec == BaseFormat::Text || (scan_.losses != nullptr && Format(codec).is_text());
}

Extraction& Input::extraction() {
  Extraction& how = prepare();
  if (extractor_ != nullptr) return how;
  complete(how);
  extractor_ = std::make_unique<Extractor>(how);
  return how;
}

void Input::route(const JobFor& job_for, TypeCount count) {
  const RecordingInfo* const recording = router_ ? nullptr : reader_.recording();
  if (recording == nullptr) return;
  if (const CompiledFilter* const filter = scan_.plan().filter.get()) {
    const auto [first, last] = filter->log_times();
    reader_.keep_log_times(first, last);
  }
  router_.emplace(scan_, source_.label(), *recording, count,
                  [this, job_for](const ScanPlan& plan) -> Result<Lane> {
                    Result<Job> job = job_for(plan);
                    if (!job) return job.error();
                    Lane lane{extraction_for(plan, job->record_paths), *job};
                    complete(lane.how);
                    return lane;
                  });
}

void Input::seek_advice() {
  if (std::exchange(has_sought_advice_, true)) return;
  // The records of a split message are its elements, which say nothing of its own type.
  if (reader_.holds_stream() != reader_.format().is_stream()) return;
  if (reader_.format().base() == BaseFormat::Mcap || (extraction_ && extraction_->skips_parsing)) {
    return void(advice_ = Notice());
  }
  const MessageType& type = scan_.plan().scope.record.type;
  const std::vector<Record> sample = reader_.peek();
  if (!sample.empty() && !is_plausible(type, sample)) advice_ = adviser().on(type, sample);
}

void Input::give_advice() {
  seek_advice();
  if (!advice_ || advice_->text.empty() || std::exchange(has_given_advice_, true)) return;
  Notice notice = *advice_;
  notice.text = concat(source_.label(), ": this may be the wrong type or format", notice.text);
  scan_.notifier->give(notice);
}

Error Input::named(Error error) const {
  error.origin = source_.label();
  return scan_.options.redacts() ? error.redacted() : error;
}

Error Input::explained(Error error) {
  error = named(error);
  const bool may_be_misread =
      error.code < ErrorCode::MissingRequired && error.record.value_or(0) <= 3;
  const bool is_past_a_limit_at_once = error.code == ErrorCode::LimitExceeded && error.record == 1;
  if (!may_be_misread && !is_past_a_limit_at_once) return error;
  if (!advice_) advice_ = adviser().on(scan_.plan().scope.record.type, {});
  if (!has_given_advice_) error.message += advice_->text;
  return error;
}

void Input::finish() {
  if (router_) router_->finish();
  const RecordingInfo* const recording =
      scan_.writes_recording && !source_.can_reopen() ? reader_.recording() : nullptr;
  if (recording != nullptr && recording->attachments + recording->metadata > 0 &&
      scan_.notifier->is_new("extras of " + source_.name())) {
    scan_.notifier->say(NoticeKind::Loss, source_.label(), ": ",
                        counted(recording->attachments, "attachment"), " and ",
                        counted(recording->metadata, "metadata record"),
                        " are left out, since only a file's can be carried over");
  }
  const std::vector<std::string> warnings = reader_.warnings();
  for (; warnings_given_ < warnings.size(); ++warnings_given_) {
    scan_.notifier->warn(source_.label(), ": ", warnings[warnings_given_]);
  }
  if (std::exchange(skipped_told_, skipped_) < skipped_) {
    scan_.notifier->say(NoticeKind::Loss, source_.label(), ": skipped ",
                        counted(skipped_, "bad record"));
  }
}

bool Input::skip(const Error& error, bool is_last) {
  constexpr std::uint64_t most_shown = 10;
  if (!scan_.options.skip_bad || !error.record) return false;
  if (!is_last) {
    ++scan_.skipped_count;
    if (++skipped_ <= most_shown) scan_.notifier->warn(named(error).to_string());
    return true;
  }
  // Stop here without failing only if a record was read, and if the output does not replace an
  // input that may hold more.
  std::error_code ignored;
  scan_.is_cut = *error.record > skipped_ + 1 &&
                 (error.code == ErrorCode::Truncated ||
                  !std::filesystem::equivalent(source_.name(), scan_.options.destination, ignored));
  if (scan_.is_cut) {
    scan_.notifier->say(NoticeKind::Error, named(error).to_string(),
                        "; only the records before it were read");
  }
  return scan_.is_cut;
}

void Input::note_dropped(const RecordOrigin& origin) {
  if (scan_.options.redacts()) {
    for (DroppedValue& value : dropped_) value.path = Error{.path = value.path}.redacted().path;
  }
  warn_of_reserved_names(dropped_, source_.label(), *scan_.notifier);
  if (TextLosses* const losses = scan_.losses) {
    losses->add(dropped_);
    // A file's only message is searched once, however many elements it gives.
    const bool is_searched = reader_.holds_stream() ? origin.bytes != nullptr
                                                    : !std::exchange(has_sought_comments_, true);
    const std::string_view text =
        origin.bytes != nullptr ? origin.bytes->bytes : reader_.first_bytes();
    if (is_searched && reader_.format().codec() == BaseFormat::Text &&
        find_bare(text, '#') != text.npos) {
      losses->commented_files.insert(source_.label());
    }
  }
  dropped_.clear();
}

void Input::warn_of_doubts(MessageView message, const RecordOrigin& origin) {
  Notifier& notifier = *scan_.notifier;
  if (!scan_.options.read.allow_partial && !message.is_initialized() &&
      !scan_.has_warned_of_required.exchange(true)) {
    Error missing = message.check_initialized().error();
    if (origin.record > 0) missing.record = origin.record;
    notifier.warn(named(missing).to_string());
  }
  const bool has_advice = advice_ && !advice_->text.empty();
  // A type without fields is for those who want no schema.
  if (scan_.has_warned_of_unknown || has_advice || Access::type(message).declared().empty()) return;
  const std::size_t unknown = unknown_size(message);
  if (unknown == 0) return;
  std::string warning = unseen_data_warning(message).value_or("");
  if (warning.empty()) {
    const std::size_t size = message.byte_size();
    if (unknown <= size / 2 || scan_.has_warned_of_unknown.exchange(true)) return;
    warning = concat(unknown * 100 / size, "% of it is unknown fields, so ",
                     message.type().full_name(), " may be the wrong type");
  }
  notifier.warn(source_.label(), origin.record > 0 ? concat(": record ", origin.record) : "", ": ",
                warning);
}

ANYMSG_INLINE void Input::accept(const DynamicMessage& message, const RecordOrigin& origin) {
  if (extraction_ && extraction_->reading.dropped != nullptr) note_dropped(origin);
  if (scan_.options.warns_of_doubts) warn_of_doubts(message, origin);
}

void Input::begin_reading() {
  extraction();
  if (!router_ && reader_.format().base() == BaseFormat::Mcap) {
    route(job_for_readable({}), TypeCount::One);
  }
  if (scan_.left > 0) seek_advice();
  has_begun_ = true;
}

void Input::load_record() {
  dropped_.clear();
  if (scan_.options.on_progress && record_.number > 0) scan_.options.on_progress(record_);
  if (!router_ || router_->lane_of(*record_.publication.channel) != nullptr) {
    extractor_->load(record_);
  }
}

bool Input::is_plain() const {
  // Outside a recording, all records of a stream have the base of the last one.
  if (!extraction_ || record_.number == 0 || router_) return false;
  const ScanPlan& plan = extraction_->plan;
  const bool reports = scan_.options.warns_of_doubts || scan_.options.on_progress ||
                       (advice_ && !advice_->text.empty() && !has_given_advice_);
  return !reports && plan.filter == nullptr && plan.named_by == nullptr &&
         !extraction_->finds_elements && !extractor_->is_loaded() &&
         codec_of(base_of(record_), plan.scope.message.type) == BaseFormat::Binary;
}

Error Input::end_with(const Error& error) {
  finish();
  return explained(error);
}

Result<const RecordOrigin*> Input::next(DynamicMessage& message, const ParseNeeds& needs) {
  if (!has_begun_) begin_reading();
  while (scan_.left > 0) {
    is_record_bad_ = false;
    if (!extractor_->is_loaded()) {
      const Result<bool> is_read = reader_.read_next(record_);
      if (!is_read && skip(is_read.error(), reader_.is_broken())) continue;
      if (!is_read) return end_with(is_read.error());
      if (!*is_read) break;
      load_record();
    }
    const Result<const RecordOrigin*> origin = extractor_->next(message, needs);
    is_record_bad_ = !origin;
    if (!origin && !skip(origin.error(), reader_.is_broken())) return end_with(origin.error());
    if (!origin || *origin == nullptr) continue;
    --scan_.left;
    if (extractor_->late_error) return *origin;
    if (advice_) give_advice();
    accept(message, **origin);
    if (record_.number == 0 && !extractor_->finds_elements()) finish();
    return *origin;
  }
  if (const std::optional<Error> damage = std::exchange(extractor_->late_error, {})) {
    return end_with(*damage);
  }
  finish();
  return nullptr;
}

Result<void> Input::transform_alone(const Job& job, const Sink& sink) {
  constexpr std::size_t most_gathered = std::size_t{64} << 10;
  DynamicMessage message(scan_.plan().scope.message.type);
  for (std::string out;;) {
    Result<const RecordOrigin*> origin = next(message, {.mask = job.mask, .borrow = true});
    if (origin && *origin != nullptr) {
      const std::size_t start = out.size();
      const Result<void> done = job.transform(message, **origin, out);
      if (done && out.size() < most_gathered && (*origin)->record > 0) continue;
      if (!done) {
        Error error = done.error();
        if ((*origin)->record > 0) error.record = (*origin)->record;
        out.resize(std::min(start, out.size()));
        if (skip(error, false)) continue;
        origin = explained(error);
      }
    }
    if (!out.empty()) sink(out);
    out.clear();
    if (!origin) return origin.error();
    if (*origin == nullptr) return {};
  }
}

/// Transforms records on one thread.
class Input::Worker {
 public:
  /// `only` is null in a recording, where each channel has its lane.
  Worker(Input& input, const Lane* only)
      : input_(input), only_(only != nullptr ? &station_for(*only) : nullptr) {}

  Result<void> work(const Record& record, Items& items) {
    Station* station = only_;
    if (station == nullptr) {
      const Result<Station*> found = station_for(*record.publication.channel);
      if (!found || *found == nullptr) return found ? Result<void>() : found.error();
      station = *found;
    }
    const auto& [how, job] = station->lane;
    if (how.reading.dropped != nullptr) input_.dropped_.clear();
    station->extractor.load(record);
    while (true) {
      const Result<const RecordOrigin*> origin =
          station->extractor.next(station->message, {.mask = job.mask, .borrow = true});
      if (!origin) return origin.error();
      if (*origin == nullptr) return {};
      input_.accept(station->message, **origin);
      if (Result<void> done = job.transform(station->message, **origin, items.output); !done) {
        return done;
      }
      if (!items.end_item() || !how.finds_elements) return {};
    }
  }

 private:
  struct Station {
    explicit Station(const Lane& lane)
        : lane(lane), extractor(lane.how), message(lane.how.plan.scope.message.type) {}

    const Lane& lane;
    Extractor extractor;
    DynamicMessage message;
  };

  Station& station_for(const Lane& lane) {
    return stations_.try_emplace(&lane, lane).first->second;
  }

  Result<Station*> station_for(const Channel& channel) {
    if (const auto known = routes_.find(&channel); known != routes_.end()) return known->second;
    return guarded([&] {
      const Lane* const lane = input_.router_.value().lane_of(channel);
      return routes_[&channel] = lane != nullptr ? &station_for(*lane) : nullptr;
    });
  }

  Input& input_;
  std::map<const Lane*, Station> stations_;
  std::map<const Channel*, Station*> routes_;
  Station* only_;
};

Result<void> Input::transform(const JobFor& job_for, TypeCount count, const Sink& sink) {
  std::optional<Lane> only;
  route(job_for, count);
  if (router_) {
    extraction();
  } else {
    const Job job = value_or_fail(job_for(scan_.plan()));
    prepare(job.record_paths);
    only.emplace(Lane{extraction(), job});
    if (!reader_.holds_stream()) return transform_alone(job, sink);
  }
  if (scan_.left > 0) seek_advice();
  const auto make_worker = [&]() -> RecordWorker {
    return std::bind_front(&Worker::work, std::make_shared<Worker>(*this, only ? &*only : nullptr));
  };
  // Dropped values are noted in one list, so they need one thread.
  TransformOptions options{.jobs = notes_dropped() ? 1 : scan_.options.jobs, .limit = scan_.left};
  if (scan_.options.skip_bad) options.skip = std::bind_front(&Input::skip, this);
  options.on_progress = [&](const Record& last) {
    give_advice();
    if (scan_.options.on_progress) scan_.options.on_progress(last);
  };
  const Result<std::uint64_t> done =
      guarded([&] { return run_in_order(reader_, make_worker, sink, options); });
  if (!done) return end_with(done.error());
  finish();
  scan_.left -= *done;
  return {};
}

}  // namespace anymsg::detail
