#include "scan/state.hpp"

#include <limits>

#include "message/access.hpp"
#include "message/convert.hpp"
#include "scan/inference.hpp"

namespace anymsg::detail {
namespace {

Schemas schemas_of(const ScanOptions& options) {
  // Without a schema of their own, records may still hold bytes that are decoded with one.
  if (options.raw && options.decode.empty() && options.uses.empty()) {
    return value_or_fail(Schemas::load({}, options.reporting));
  }
  if (options.pool) return Schemas(*options.pool, options.reporting);
  const auto* const type = std::get_if<MessageType>(&options.type);
  if (type != nullptr && options.schemas.empty()) return Schemas(type->pool(), options.reporting);
  const auto* const name = std::get_if<std::string>(&options.type);
  return value_or_fail(Schemas::load({.paths = options.schemas,
                                      .import_paths = options.import_paths,
                                      .wanted = name != nullptr ? *name : "",
                                      .allow_missing_types = options.allow_missing_types},
                                     options.reporting));
}

}  // namespace

std::deque<Source> expanded(const std::vector<Source>& sources) {
  std::deque<Source> files;
  for (const Source& source : sources) {
    std::ranges::move(source.expand().value_or({source}), std::back_inserter(files));
  }
  return files;
}

ScanState::ScanState(const std::vector<Source>& sources, const ScanOptions& options,
                     const std::optional<Schemas>& schemas)
    : options(options),
      notifier(std::make_shared<Notifier>(options.reporting)),
      schemas(schemas ? *schemas : schemas_of(options)),
      sources(expanded(sources)),
      left(options.limit.value_or(std::numeric_limits<std::uint64_t>::max())) {}

JobFor job_for_readable(Job job) {
  return [job = std::move(job)](const ScanPlan& plan) -> Result<Job> {
    if (plan.is_opaque) {
      return Error{.code = ErrorCode::Unsupported, .message = "it cannot be read"};
    }
    return job;
  };
}

const RecordingInfo* ScanState::first_recording() {
  if (sources.empty() || position_ > 0 ||
      format_of(sources.front(), options).base() != BaseFormat::Mcap) {
    return nullptr;
  }
  RecordReader& reader = input().reader();
  const RecordingInfo* const recording = reader.recording();
  if (recording != nullptr && recording->has_all_channels) return recording;
  if (reader.peek().empty() && !reader.at_end() &&
      (recording == nullptr || channel_plans->chosen_of(*recording).empty())) {
    throw Failure(input().named(reader.read_raw().error()));
  }
  return recording;
}

bool ScanState::shows_topics() {
  const RecordingInfo* const recording = first_recording();
  if (recording == nullptr || options.read.recording.topics.size() == 1) return false;
  std::set<std::string_view> topics;
  for (const Channel* const channel : channel_plans->chosen_of(*recording)) {
    topics.insert(channel->topic);
  }
  // Without a summary, a short file must not look different from a long one.
  return topics.size() > 1 || sources.size() > 1 || !recording->statistics;
}

ChosenType ScanState::find_type() {
  if (options.raw) {
    is_inferred_ = options.needs_fields || has_paths(options);
    return {is_inferred_ ? infer_type(*this, std::nullopt) : fieldless_type()};
  }
  ChosenType chosen = choose_type(*this);
  is_inferred_ = uses_unknown_number(*this, chosen.type);
  if (is_inferred_) chosen.type = infer_type(*this, chosen.type);
  return chosen;
}

void ScanState::add(const std::vector<Source>& files) {
  sources.insert(sources.end(), files.begin(), files.end());
  if (is_inferred_) plan_.reset();
}

void ScanState::rewind() {
  if (input_ != nullptr && !input_->source().can_reopen()) {
    RecordReader& reader = input_->reader();
    const std::vector<Record> only =
        reader.format().is_stream() ? std::vector<Record>() : reader.peek();
    if (only.empty() || reader.format() != BaseFormat::Binary) {
      throw Failure(input_->named({.code = ErrorCode::UnknownType,
                                   .message = concat("it cannot be read twice, so to reach a field "
                                                     "that the schema lacks, give the type with ",
                                                     notifier->option("type"))}));
    }
    sources.front() = Source::from_bytes(std::string(only[0].bytes), sources.front().name());
  }
  input_.reset();
  for (Source& source : sources) source = source.rereadable().value_or(source);
}

const std::shared_ptr<const ScanPlan>& ScanState::shared_plan() {
  if (plan_ != nullptr) return plan_;
  std::optional<ChosenType> chosen;
  if (options.raw) {
    chosen = find_type();
    ScanOptions typed = options;
    typed.type = chosen->type;
    channel_plans = std::make_shared<ChannelPlans>(typed, schemas, notifier);
  }
  if (const RecordingInfo* const recording = first_recording()) {
    const std::optional<Error> fault =
        sources.size() == 1 ? fault_of_choice(*this, *recording) : std::nullopt;
    if (fault) {
      throw Failure(
          {.code = fault->code, .message = fault->message, .origin = input().source().label()});
    }
    // A later file may be the first that has the chosen channels.
    for (std::size_t index = 1;
         index < sources.size() && channel_plans->chosen_of(*recording).empty(); ++index) {
      ScanState later({sources[index]}, options, schemas);
      const RecordingInfo* const other =
          sources[index].can_reopen()
              ? guarded([&] { return later.first_recording(); }).value_or(nullptr)
              : nullptr;
      if (other != nullptr && !channel_plans->chosen_of(*other).empty()) {
        return plan_ = channel_plans->first_plan(*other);
      }
    }
    return plan_ = channel_plans->first_plan(*recording);
  }
  const auto [type, named_by] = chosen ? *chosen : find_type();
  ScanPlan plan = compile_plan(type, options, schemas, notifier);
  plan.named_by = named_by;
  return plan_ = std::make_shared<const ScanPlan>(std::move(plan));
}

Input& ScanState::input() {
  if (sources.empty()) fail(ErrorCode::InvalidValue, "there is no source to read");
  if (input_ == nullptr) input_ = std::make_unique<Input>(sources[position_], *this);
  return *input_;
}

std::unique_ptr<ScanState> ScanState::sibling(const std::vector<Source>& others) {
  // A `Schemas` is for one thread, so the sibling gets its own.
  auto other = std::make_unique<ScanState>(others, options,
                                           schemas.are_bundled()
                                               ? value_or_fail(Schemas::load({}, options.reporting))
                                               : Schemas(schemas.pool(), options.reporting));
  other->notifier = notifier;
  other->plan_ = shared_plan();
  other->channel_plans = channel_plans;
  other->is_inferred_ = is_inferred_;
  return other;
}

std::unique_ptr<ScanState> ScanState::split_off(std::size_t first_source) {
  std::unique_ptr<ScanState> rest = sibling({});
  for (; sources.size() > first_source; sources.pop_back()) {
    rest->sources.push_front(sources.back());
  }
  return rest;
}

bool ScanState::advance() {
  if (position_ + 1 >= sources.size()) return false;
  ++position_;
  input_.reset();
  has_failed_to_open_ = false;
  return true;
}

ANYMSG_INLINE Result<const RecordOrigin*> ScanState::next_in_file(DynamicMessage& message,
                                                                  const ParseNeeds& needs) {
  if (input_ == nullptr) [[unlikely]] {
    if (sources.empty() || has_failed_to_open_) return nullptr;
    const Result<void> opened = guarded([&] { input(); });
    has_failed_to_open_ = !opened;
    if (!opened) return opened.error();
  }
  return input_->next(message, needs);
}

Result<const RecordOrigin*> ScanState::next(DynamicMessage& message, const ParseNeeds& needs) {
  check_same_type(Access::def(plan().scope.message.type), Access::type(message));
  Result<const RecordOrigin*> origin = next_in_file(message, needs);
  while (origin && *origin == nullptr && advance()) origin = next_in_file(message, needs);
  return origin;
}

void ScanState::transform(const JobFor& job_for, TypeCount count, const Sink& sink) {
  plan();
  const auto for_unknown = [&](const ScanPlan& plan) -> Result<Job> {
    const Result<Job> job = job_for(plan);
    return job ? with_fields_unknown(*job) : job;
  };
  const JobFor chosen = gives_unknown_fields() && is_inferred_ ? JobFor(for_unknown) : job_for;
  for (bool has_file = !sources.empty(); has_file; has_file = advance()) {
    const Result<void> done = guarded([&] { return input().transform(chosen, count, sink); });
    if (done) continue;
    if (!options.skips_bad_files) throw Failure(done.error());
    ++bad_file_count;
    notifier->say(NoticeKind::Error, done.error().to_string());
  }
}

}  // namespace anymsg::detail
