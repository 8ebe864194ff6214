// Each thread in turn reads a batch of records and works on it; whichever finishes the batch that
// is due writes it. A ring of a few batches for each thread is all that is ever in memory.
#include "scan/in_order.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/failure.hpp"

namespace anymsg::detail {
namespace {

constexpr std::size_t batch_bytes = std::size_t{512} << 10;
constexpr std::size_t batch_records = 4096;
/// Memory that a batch needed beyond this is given back, rather than kept for the next.
constexpr std::size_t largest_kept = 4 * batch_bytes;

struct Batch {
  bool is_done = false;
  std::string bytes;
  std::vector<Record> records;
  std::optional<Error> read_error;  ///< A failure to read what follows `records`.
  bool can_go_on = true;
  Items items;
};

class Pipeline {
 public:
  Pipeline(RecordReader& reader, const std::function<RecordWorker()>& make_worker, const Sink& sink,
           const TransformOptions& options)
      : reader_(reader), make_worker_(make_worker), sink_(sink), options_(options) {}

  std::uint64_t run() {
    if (options_.limit == 0) return 0;
    std::size_t jobs = options_.jobs > 0 ? options_.jobs : std::thread::hardware_concurrency();
    if (!reader_.holds_stream()) jobs = 1;
    ring_.resize(4 * std::max<std::size_t>(jobs, 1));
    {
      std::vector<std::future<void>> helpers;  // Each is waited for at the end of the scope.
      for (std::size_t job = 1; job < jobs; ++job) {
        helpers.push_back(std::async(std::launch::async, [this] { work(); }));
      }
      work();
    }

    if (failure_) std::rethrow_exception(failure_);
    return count_;
  }

 private:
  void work() noexcept {
    try {
      RecordWorker worker = make_worker_();
      while (Batch* const batch = read()) {
        convert(*batch, worker);
        if (batch->bytes.size() > largest_kept) worker = make_worker_();
        finish(*batch);
      }
    } catch (...) {
      const std::scoped_lock lock(writing_);
      if (!failure_) failure_ = std::current_exception();
      has_stopped_ = true;
      room_made_.notify_all();
    }
  }

  /// Waits until another batch may be read, and returns false if the run has failed or reached its
  /// limit. A read that blocks cannot be called off, so none starts while an earlier batch may
  /// fail.
  bool wait_for_turn() {
    std::unique_lock lock(writing_);
    room_made_.wait(lock, [&] {
      return has_stopped_ || batches_read_ == batches_written_ ||
             (batches_read_ - batches_written_ < ring_.size() &&
              bytes_in_flight_ < options_.max_bytes_in_flight);
    });
    while (!has_stopped_ && batches_written_ < batches_read_) {
      lock.unlock();
      if (!reader_.may_wait()) break;
      lock.lock();
      room_made_.wait_for(lock, std::chrono::microseconds(100));
    }
    return !has_stopped_;
  }

  /// Reads the next batch. Returns null at the end of the input, or once the run has stopped.
  Batch* read() {
    const std::scoped_lock lock(reading_);
    if (!wait_for_turn()) return nullptr;
    Batch& batch = ring_[batches_read_ % ring_.size()];
    batch.bytes.clear();
    batch.records.clear();
    batch.read_error.reset();
    while (!has_stopped_ && batch.bytes.size() < batch_bytes &&
           batch.records.size() < batch_records) {
      Record& record = batch.records.emplace_back();
      const Result<bool> is_read = reader_.read_next(record);
      if (!is_read.value_or(false)) {
        batch.records.pop_back();
        if (!is_read) batch.read_error = is_read.error();
        batch.can_go_on = !reader_.is_broken();
        break;
      }
      // A lone message stays in the reader.
      if (record.number > 0) batch.bytes.append(record.bytes).append(record.source);
      if (reader_.may_wait()) break;  // So that a live stream shows at once.
    }
    if (batch.records.empty() && !batch.read_error) return nullptr;
    ++batches_read_;
    bytes_in_flight_ += batch.bytes.size();
    return &batch;
  }

  void convert(Batch& batch, const RecordWorker& worker) const {
    Items& items = batch.items;
    items.output.clear();
    items.outcomes.clear();
    items.room = options_.limit;
    std::string_view rest = batch.bytes;
    for (Record& record : batch.records) {
      if (record.number > 0) {
        record.bytes = rest.substr(0, record.bytes.size());
        record.source = rest.substr(record.bytes.size(), record.source.size());
        rest.remove_prefix(record.bytes.size() + record.source.size());
      }
      const Result<void> done = worker(record, items);
      if (items.room == 0) return;
      if (done) continue;
      items.output.resize(items.outcomes.empty() ? 0 : items.outcomes.back().output_end);
      items.outcomes.push_back({items.output.size(), std::make_unique<Error>(done.error())});
      if (record.number > 0) items.outcomes.back().error->record = record.number;
      if (!options_.skip) return;
    }
  }

  void finish(Batch& batch) {
    const std::scoped_lock lock(writing_);
    batch.is_done = true;
    // `is_done` is cleared before the write, so a batch that fails there holds back all later ones.
    while (count_ < options_.limit &&
           std::exchange(ring_[batches_written_ % ring_.size()].is_done, false)) {
      write(ring_[batches_written_ % ring_.size()]);
      ++batches_written_;
      room_made_.notify_all();
    }
  }

  void write(Batch& batch) {
    std::size_t written = 0;
    const auto write_up_to = [&](std::size_t end) {
      if (end > written) sink_(std::string_view(batch.items.output).substr(written, end - written));
      written = end;
    };
    for (const Items::Outcome& outcome : batch.items.outcomes) {
      if (outcome.error == nullptr && ++count_ < options_.limit) continue;
      write_up_to(outcome.output_end);
      if (outcome.error == nullptr) return void(has_stopped_ = true);
      skip_or_fail(*outcome.error, false);
    }
    write_up_to(batch.items.output.size());
    if (batch.read_error) skip_or_fail(*batch.read_error, !batch.can_go_on);
    if (!batch.records.empty() && options_.on_progress) {
      batch.records.back().bytes = batch.records.back().source = {};
      options_.on_progress(batch.records.back());
    }
    bytes_in_flight_ -= batch.bytes.size();
    if (batch.bytes.size() > largest_kept) {
      std::string().swap(batch.bytes);
      std::string().swap(batch.items.output);
    }
  }

  void skip_or_fail(const Error& error, bool is_last) const {
    if (!options_.skip || !options_.skip(error, is_last)) throw Failure(error);
  }

  RecordReader& reader_;
  const std::function<RecordWorker()>& make_worker_;
  const Sink& sink_;
  const TransformOptions& options_;
  std::atomic<std::size_t> bytes_in_flight_ = 0;
  std::atomic<bool> has_stopped_ = false;

  std::vector<Batch> ring_;

  std::mutex reading_;
  std::uint64_t batches_read_ = 0;

  std::mutex writing_;
  std::condition_variable room_made_;
  std::uint64_t batches_written_ = 0;
  std::uint64_t count_ = 0;  ///< The number of items that have been written.
  std::exception_ptr failure_;
};

}  // namespace

std::uint64_t run_in_order(RecordReader& reader, const std::function<RecordWorker()>& make_worker,
                           const Sink& sink, const TransformOptions& options) {
  return Pipeline(reader, make_worker, sink, options).run();
}

}  // namespace anymsg::detail
