// Each thread in turn reads a batch of records and works on it; whichever finishes the batch that
// is due writes it. A ring of a few batches for each thread is all that is ever in memory.
#include "pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <unistd.h>

#include "report.hpp"

namespace anymsg::cli {
namespace {

constexpr std::size_t batch_bytes = std::size_t{512} << 10;
constexpr std::size_t batch_records = 4096;

struct Batch {
  struct Fault {
    std::size_t output_before;
    Error error;
  };

  bool is_done = false;
  std::string bytes;
  std::vector<Record> records;
  std::optional<Error> read_error;  ///< It comes after the records.
  bool can_go_on = true;
  std::string output;
  std::vector<Fault> faults;
};

class Pipeline {
 public:
  Pipeline(MessageSource& source, const MessageType& type, const Arguments& arguments,
           const Transform& transform, const Sink& sink)
      : source_(source), type_(type), arguments_(arguments), transform_(transform), sink_(sink) {}

  void run() {
    const std::size_t jobs =
        arguments_.jobs > 0 ? arguments_.jobs : std::thread::hardware_concurrency();
    ring_.resize(4 * std::max<std::size_t>(jobs, 1));
    {
      std::vector<std::jthread> helpers;
      for (std::size_t job = 1; job < jobs; ++job) helpers.emplace_back([this] { work(); });
      work();
    }
    clear_progress();
    if (failure_) std::rethrow_exception(failure_);
    source_.report_skipped();
  }

 private:
  void work() noexcept {
    try {
      DynamicMessage message(type_);
      while (Batch* const batch = read()) {
        convert(*batch, message);
        finish(*batch);
      }
    } catch (...) {
      const std::scoped_lock lock(writing_);
      if (!failure_) failure_ = std::current_exception();
      has_failed_ = true;
      room_made_.notify_all();
    }
  }

  /// False if the run has failed. A read that blocks cannot be called off, so none starts while an
  /// earlier batch may yet fail.
  bool wait_for_turn(RecordReader& reader) {
    std::unique_lock lock(writing_);
    room_made_.wait(lock,
                    [&] { return batches_read_ - batches_written_ < ring_.size() || has_failed_; });
    while (!has_failed_ && batches_written_ < batches_read_) {
      lock.unlock();
      if (!reader.may_wait()) break;
      lock.lock();
      room_made_.wait_for(lock, std::chrono::microseconds(100));
    }
    return !has_failed_;
  }

  /// Null at the end.
  Batch* read() {
    const std::scoped_lock lock(reading_);
    RecordReader& reader = *source_.reader();
    if (!wait_for_turn(reader)) return nullptr;
    Batch& batch = ring_[batches_read_ % ring_.size()];
    batch.bytes.clear();
    batch.records.clear();
    batch.read_error.reset();
    while (!has_failed_ && !batch.read_error && batch.bytes.size() < batch_bytes &&
           batch.records.size() < batch_records && !reader.at_end()) {
      const Result<Record> record = reader.read_raw();
      if (record) {
        batch.bytes += batch.records.emplace_back(*record).bytes;
      } else {
        batch.read_error = record.error();
        batch.can_go_on = !reader.is_broken();
      }
      if (reader.may_wait()) break;  // So that a live stream shows at once.
    }
    if (batch.records.empty() && !batch.read_error) return nullptr;
    ++batches_read_;
    return &batch;
  }

  void convert(Batch& batch, DynamicMessage& message) const {
    batch.output.clear();
    batch.faults.clear();
    std::string_view rest = batch.bytes;
    for (Record& record : batch.records) {
      record.bytes = rest.substr(0, record.bytes.size());
      rest.remove_prefix(record.bytes.size());
      Result<void> result = parse_record(message, record, source_.options());
      if (result) result = transform_(message, record.number, batch.output);
      if (result) continue;
      batch.faults.push_back({batch.output.size(), result.error()});
      batch.faults.back().error.record = record.number;
      if (!arguments_.skip_bad) return;
    }
  }

  void finish(Batch& batch) {
    const std::scoped_lock lock(writing_);
    batch.is_done = true;
    // Taking the mark first means that a batch which fails to be written holds back all later ones.
    while (std::exchange(ring_[batches_written_ % ring_.size()].is_done, false)) {
      write(ring_[batches_written_ % ring_.size()]);
      ++batches_written_;
      room_made_.notify_all();
    }
  }

  void write(const Batch& batch) {
    std::size_t written = 0;
    const auto write_up_to = [&](std::size_t end) {
      sink_(std::string_view(batch.output).substr(written, end - written));
      written = end;
    };
    for (const Batch::Fault& fault : batch.faults) {
      write_up_to(fault.output_before);
      source_.skip_or_throw(fault.error, true);
    }
    write_up_to(batch.output.size());
    if (batch.read_error) source_.skip_or_throw(*batch.read_error, batch.can_go_on);
    if (!batch.records.empty()) tick(batch.records.back());
  }

  void tick(const Record& last) {
    const auto now = std::chrono::steady_clock::now();
    if (!shows_progress_ || now < next_tick_) return;
    next_tick_ = now + std::chrono::milliseconds(200);
    show_progress(std::to_string(last.number) + " records, " +
                  std::to_string(last.offset / 1'000'000) + " MB");
  }

  MessageSource& source_;
  const MessageType& type_;
  const Arguments& arguments_;
  const Transform& transform_;
  const Sink& sink_;
  // Only on a terminal that the data is not going to.
  const bool shows_progress_ =
      isatty(STDERR_FILENO) == 1 && (!arguments_.output.empty() || isatty(STDOUT_FILENO) == 0);
  std::atomic<bool> has_failed_ = false;

  std::vector<Batch> ring_;

  std::mutex reading_;
  std::uint64_t batches_read_ = 0;

  std::mutex writing_;
  std::condition_variable room_made_;
  std::uint64_t batches_written_ = 0;
  std::exception_ptr failure_;
  std::chrono::steady_clock::time_point next_tick_ =
      std::chrono::steady_clock::now() + std::chrono::seconds(1);
};

}  // namespace

void transform_all(MessageSource& source, const MessageType& type, const Arguments& arguments,
                   const Transform& transform, const Sink& sink) {
  if (source.reader() != nullptr) return Pipeline(source, type, arguments, transform, sink).run();
  DynamicMessage message(type);
  source.next(message);
  std::string output;
  if (const Result<void> result = transform(message, 0, output); !result) {
    source.skip_or_throw(result.error(), false);
  }
  sink(output);
}

}  // namespace anymsg::cli
