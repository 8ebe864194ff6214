#include <deque>
#include <fstream>

#include "base/failure.hpp"
#include "base/file.hpp"
#include "base/kept_options.hpp"
#include "base/raw_field.hpp"
#include "base/utf8.hpp"
#include "format/joined_lines.hpp"
#include "format/layers.hpp"
#include "format/record_codec.hpp"
#include "stream/mcap/framer.hpp"
#include "wrap/table.hpp"

namespace anymsg {

using namespace detail;

class RecordReader::State {
 public:
  template <class Input>
  State(Input&& input, Format format, const RecordReadOptions& options)
      : format(std::move(format)), options(options), source_(std::forward<Input>(input)) {
    kept_.keep(this->options.mask);
    kept_.keep(this->options.hex_fields);
    if (options.keep_source && this->format.base() != BaseFormat::Mcap) {
      source_.transcribe_to(transcript_);
    }
  }

  bool split_into_elements(std::span<const std::uint32_t> field_numbers) {
    if (field_numbers.empty()) misuse("a list needs a field number");
    if (has_started_ || format.base() != BaseFormat::Binary) return false;
    element_numbers_.assign(field_numbers.begin(), field_numbers.end());
    holds_stream = true;
    find();  // This detects an envelope, which cannot be split.
    return holds_stream;
  }

  /// Null unless the input is a recording. A failure to start is kept for the first read.
  RecordingFramer* recording() {
    if (format.base() != BaseFormat::Mcap) return nullptr;
    const Result<void> started = guarded([&] {
      if (!has_started_) start();
      if (recording_ != nullptr && !pending_error_) recording_->start();
    });
    if (!started) pending_error_ = started.error();
    return recording_;
  }

  void set_file(std::unique_ptr<std::ifstream> stream, const std::filesystem::path& path) {
    file_ = std::move(stream);
    origin = path.string();
    source_.set_file(path);
  }

  bool at_end() { return peeked_.empty() && !find(); }

  bool may_wait() { return peeked_.empty() && would_wait(); }

  Result<bool> read_next(Record& record) {
    if (!peeked_.empty()) [[unlikely]] {
      return deliver_peeked(record);
    }
    return find() ? take(record) : false;
  }

  std::vector<Record> peek() {
    constexpr std::size_t most_records = 16;
    constexpr std::size_t most_bytes = std::size_t{1} << 20;
    std::vector<Record> records;
    for (std::size_t size = 0; records.size() < most_records && size < most_bytes;) {
      if (records.size() == peeked_.size() && ((!records.empty() && would_wait()) || !peek_one())) {
        break;
      }
      const Peeked& next = *peeked_[records.size()];
      if (!next.is_read) break;
      size += records.emplace_back(next.record).bytes.size();
    }
    return records;
  }

  [[nodiscard]] std::uint64_t bytes_read() const { return source_.offset(); }
  [[nodiscard]] bool is_broken() const { return is_broken_ && peeked_.empty(); }

  [[nodiscard]] std::string_view source_at_end() const { return transcript_; }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> all;
    if (const std::optional<std::string> failure = envelope.call_failure()) all.push_back(*failure);
    if (spelled_start_.empty()) return all;
    const std::vector<Wrapper>& wrappers = format.wrappers();
    const Format of_line =
        format.with_wrappers({wrappers.begin(), wrappers.end() - outside_spelling_});
    if (has_message_on_each_line(spelled_start_, spelled_start_.size() < start_size, of_line)) {
      all.push_back(
          concat("each of its lines is a whole message, but they were merged into one; the format ",
                 of_line.to_string(), "+lines reads a message from each line"));
    }
    return all;
  }

  [[nodiscard]] Error name_origin(Error error) const {
    error.origin = origin;
    return error;
  }

  Format format;
  RecordReadOptions options;
  bool holds_stream = format.is_stream();
  Envelope envelope;
  std::unique_ptr<const std::string> owned_bytes;
  std::string origin;
  std::string_view first_bytes;

 private:
  struct Peeked {
    Result<bool> is_read = true;
    Record record{};
    std::string bytes{};
    std::string source{};
  };

  void choose_framer() {
    const FrameLimits limits{
        .max_record_size = options.max_record_size,
        .max_message_size = std::min(options.limits.max_input_size, size_ceiling)};
    const FrameInput input{source_, limits, envelope, options.recording,
                           std::bind_front(&State::may_be_record, this)};
    framer_ = element_numbers_.empty() ? entry_of(format.base()).framing->make_reader(input)
                                       : make_element_framer(input, element_numbers_);
    recording_ = dynamic_cast<RecordingFramer*>(framer_.get());
  }

  bool may_be_record(std::string_view bytes) {
    Envelope ignored;
    const Result<std::string_view> message =
        guarded([&] { return peeler_.peel(bytes, format, ignored); });
    if (!message || format.codec() == BaseFormat::FlatBuffer) return message.has_value();
    return format.codec() == BaseFormat::Binary ? well_formed_size(*message) == message->size()
                                                : is_utf8(*message);
  }

  /// Detects compression by its magic number. It waits for more than one byte only if the first
  /// could start one, so that a short first record is not held up.
  std::optional<Wrapper> find_compression() {
    if (!source_.fill(1) || !may_start_compression(source_.window()[0])) return std::nullopt;
    source_.fill(longest_magic);
    const std::optional<Wrapper> compression = compression_of(source_.window());
    return compression && !framer_->may_be_plain() ? compression : std::nullopt;
  }

  void start() {
    has_started_ = true;
    std::vector<Wrapper> wrappers = format.wrappers();
    const UnwrapOptions unwrapping{
        .contents = format.is_stream() ? WrappedData::Pieces : WrappedData::OneMessage,
        .max_window = options.max_record_size};
    const auto spelling = std::find_if(wrappers.rbegin(), wrappers.rend(),
                                       [](Wrapper wrapper) { return entry_of(wrapper).is_text(); });
    outside_spelling_ = spelling - wrappers.rbegin();
    const bool may_join_lines = !format.is_stream() && format.codec() == BaseFormat::Binary;
    for (auto outer = wrappers.rbegin(); outer != wrappers.rend(); ++outer) {
      source_.unwrap(*outer, unwrapping,
                     may_join_lines && outer == spelling ? &spelled_start_ : nullptr);
    }
    choose_framer();
    if (const std::optional<Wrapper> compression = find_compression()) {
      source_.unwrap(*compression, unwrapping);
      wrappers.insert(wrappers.begin(), *compression);
    }
    if (format.base() == BaseFormat::Binary && source_.starts_with(kubernetes_magic)) {
      format = BaseFormat::Kubernetes;
      element_numbers_.clear();
      holds_stream = false;
      choose_framer();
    }
    const std::size_t most = source_.is_compressed()
                                 ? options.max_record_size
                                 : std::min(options.limits.max_input_size, size_ceiling);
    if (format.base() == BaseFormat::Yaml && has_second_yaml_document(source_, most)) {
      format = BaseFormat::YamlStream;
      holds_stream = true;
      choose_framer();
    }
    format = format.with_wrappers(std::move(wrappers));
    record_base_ = innermost_base(format);
    has_envelope_ = has_envelope(format);
    if (!holds_stream) return;
    source_.fill(1);
    first_bytes = first_copy_ = source_.window().substr(0, start_size);
  }

  /// Whether a record or an error is to come from the source.
  ANYMSG_INLINE bool find() {
    if (is_broken_ || pending_error_) return !is_broken_;
    const Result<bool> found = guarded([&]() ANYMSG_INLINE_LAMBDA {
      if (framer_ == nullptr) start();
      return framer_->find();
    });
    if (!found) pending_error_ = found.error();
    return found.value_or(true);
  }

  bool would_wait() {
    if (is_broken_ || pending_error_) return false;
    const Result<bool> waits = guarded([&] {
      if (framer_ == nullptr) return source_.window().empty() && !source_.take_ready();
      while (!framer_->has_record() && source_.window().size() <= options.max_record_size) {
        if (!source_.take_ready()) return true;
      }
      return false;
    });
    if (!waits) pending_error_ = waits.error();
    return waits.value_or(false);
  }

  /// Takes what `find` has found. It never gives false.
  ANYMSG_INLINE Result<bool> take(Record& record) {
    const std::uint64_t start = source_.offset();
    if (holds_stream) ++number_;
    const Result<void> framed =
        pending_error_ ? *pending_error_
                       : guarded([&]() ANYMSG_INLINE_LAMBDA { fill(record, framer_->take()); });
    if (!holds_stream) first_bytes = source_.last_window();
    if (recording_ != nullptr) return publish(framed, record);
    if (options.keep_source) {
      last_source_.swap(transcript_);
      transcript_.clear();
      record.source = last_source_;
    }
    if (!framed) return damaged(framed.error(), start);
    return has_envelope_ || format.contents() != nullptr ? peel(record) : true;
  }

  /// Places a fault of the framing, which was met while reading from `start`.
  Error damaged(const Error& fault, std::uint64_t start) {
    is_broken_ = source_.offset() == start;  // Otherwise the damaged record has been passed.
    Error error = name_origin(fault);
    if (holds_stream) error.record = number_;
    if (holds_stream && !error.line) error.offset = start;
    return error;
  }

  Result<bool> publish(const Result<void>& framed, Record& record) {
    if (!framed) {
      is_broken_ = pending_error_ || !recording_->has_passed_damage;
      Error error = name_origin(framed.error());
      error.record = recording_->walker.position().count + 1;
      return error;
    }
    const McapMessage& message = recording_->taken;
    const Channel* const channel = message.publication.channel;
    record = {.bytes = message.bytes,
              .number = message.number,
              .offset = message.offset,
              .base = channel != nullptr ? base_of(*channel) : BaseFormat::Mcap,
              .is_verbatim = message.is_verbatim,
              .publication = message.publication};
    return true;
  }

  /// Takes the record's own layers off it.
  Result<bool> peel(Record& record) {
    envelope.schema_id.reset();
    envelope.schema_guid.clear();
    const Result<std::string_view> message =
        guarded([&] { return peeler_.peel(record.bytes, format, envelope); });
    record.is_verbatim = peeler_.is_verbatim();
    if (!message) return name_origin(placed_in_input(message.error(), record));
    if (record.is_verbatim) {
      record.offset += static_cast<std::uint64_t>(message->data() - record.bytes.data());
    }
    record.bytes = *message;
    if (!has_envelope_) return true;
    if (record_envelope_ == nullptr || *record_envelope_ != envelope) {
      record_envelope_ = std::make_shared<const Envelope>(envelope);
    }
    record.envelope = record_envelope_;
    return true;
  }

  /// Sets every member, one by one, which is faster than assigning a new record.
  void fill(Record& record, const Frame& frame) const {
    record.bytes = {frame.bytes.data(), frame.bytes.size()};
    record.format = frame.line != 0                        ? StreamFormat::JsonLines
                    : record_base_ == BaseFormat::TfRecord ? StreamFormat::TfRecord
                                                           : StreamFormat::Delimited;
    record.number = number_;
    record.offset = frame.offset;
    record.line = frame.line;
    record.column = frame.column;
    record.base = record_base_;
    record.source = {};
    record.envelope.reset();
    record.is_verbatim = true;
    record.publication = {};
  }

  bool peek_one() {
    if (!find()) return false;
    Peeked& peeked = *peeked_.emplace_back(std::make_unique<Peeked>());
    peeked.is_read = take(peeked.record);
    // The bytes of a lone message stay where they are, since nothing more is read.
    if (peeked.is_read && holds_stream) {
      peeked.record.bytes = peeked.bytes = peeked.record.bytes;
      peeked.record.source = peeked.source = peeked.record.source;
    }
    return true;
  }

  [[gnu::noinline]] Result<bool> deliver_peeked(Record& record) {
    delivered_ = std::move(peeked_.front());
    peeked_.pop_front();
    record = delivered_->record;
    return delivered_->is_read;
  }

  std::unique_ptr<std::ifstream> file_;
  KeptOptions kept_;
  /// The start of the outermost base64 or hex of one message, and how many wrappers lie outside it.
  std::string spelled_start_;
  std::ptrdiff_t outside_spelling_ = 0;
  std::string transcript_;  // What has been consumed since the last record.
  std::string last_source_;
  ByteSource source_;
  std::unique_ptr<Framer> framer_;        // Null until reading starts.
  RecordingFramer* recording_ = nullptr;  // The same framer, if it is one.
  std::vector<std::uint32_t> element_numbers_;
  LayerPeeler peeler_{std::min(options.max_record_size, size_ceiling)};
  BaseFormat record_base_ = BaseFormat::Binary;
  std::shared_ptr<const Envelope> record_envelope_;
  std::string first_copy_;
  std::deque<std::unique_ptr<Peeked>> peeked_;
  std::unique_ptr<Peeked> delivered_;
  std::optional<Error> pending_error_;
  std::uint64_t number_ = 0;
  bool has_started_ = false;
  bool has_envelope_ = false;
  bool is_broken_ = false;
};

RecordReader::RecordReader(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}

RecordReader::RecordReader(std::istream& in, const Format& format, const RecordReadOptions& options)
    : RecordReader(std::make_unique<State>(in, format, options)) {}

RecordReader::RecordReader(std::istream& in, StreamFormat format, const RecordReadOptions& options)
    : RecordReader(in, base_of(format), options) {}

RecordReader RecordReader::from_memory(std::string_view bytes, const Format& format,
                                       const RecordReadOptions& options) {
  return RecordReader(std::make_unique<State>(bytes, format, options));
}

RecordReader RecordReader::from_string(std::string bytes, const Format& format,
                                       const RecordReadOptions& options) {
  auto owned = std::make_unique<const std::string>(std::move(bytes));
  RecordReader reader = from_memory(*owned, format, options);
  reader.state_->owned_bytes = std::move(owned);
  return reader;
}

Result<RecordReader> RecordReader::open(const std::filesystem::path& path, const Format& format,
                                        const RecordReadOptions& options) {
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) return io_error(path.string());
  RecordReader reader(*file, format, options);
  reader.state_->set_file(std::move(file), path);
  return reader;
}

Result<RecordReader> RecordReader::open(const std::filesystem::path& path, StreamFormat format,
                                        const RecordReadOptions& options) {
  return open(path, base_of(format), options);
}

RecordReader::RecordReader(RecordReader&& other) noexcept = default;
RecordReader& RecordReader::operator=(RecordReader&& other) noexcept = default;
RecordReader::~RecordReader() = default;

RecordReader::State& RecordReader::state() const {
  if (state_ == nullptr) misuse("this RecordReader was moved from");
  return *state_;
}

bool RecordReader::split_into_elements(std::span<const std::uint32_t> field_numbers) {
  return state().split_into_elements(field_numbers);
}
void RecordReader::keep_log_times(std::uint64_t first, std::uint64_t last) {
  if (RecordingFramer* const framer = state().recording()) {
    framer->walker.first_time = first;
    framer->walker.last_time = last;
  }
}
const RecordingInfo* RecordReader::recording() {
  const RecordingFramer* const framer = state().recording();
  return framer != nullptr ? &framer->walker.catalog.info : nullptr;
}
bool RecordReader::holds_stream() const { return state().holds_stream; }
bool RecordReader::at_end() { return state().at_end(); }
bool RecordReader::may_wait() { return state().may_wait(); }
bool RecordReader::is_broken() const { return state().is_broken(); }
Result<bool> RecordReader::read_next(Record& record) { return state().read_next(record); }
std::vector<Record> RecordReader::peek() { return state().peek(); }
std::string_view RecordReader::first_bytes() const { return state().first_bytes; }
std::uint64_t RecordReader::bytes_read() const { return state().bytes_read(); }
std::string_view RecordReader::source_at_end() const { return state().source_at_end(); }
std::vector<std::string> RecordReader::warnings() const { return state().warnings(); }
const Format& RecordReader::format() const { return state().format; }
const Envelope& RecordReader::envelope() const { return state().envelope; }
const RecordReadOptions& RecordReader::options() const { return state().options; }

Result<Record> RecordReader::read_raw() {
  Result<Record> record(std::in_place);
  const Result<bool> is_read = read_next(*record);
  if (!is_read.value_or(true)) misuse("a RecordReader was read past its end");
  if (!is_read) record = is_read.error();
  return record;
}

Result<void> RecordReader::read(DynamicMessage& message) {
  const Result<Record> record = read_raw();
  if (!record) return record.error();
  const Result<void> parsed = parse_record(message, *record, state_->options);
  return parsed ? parsed : state_->name_origin(parsed.error());
}

}  // namespace anymsg
