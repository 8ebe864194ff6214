#include <deque>

#include <anymsg/any.hpp>
#include <anymsg/arrow.hpp>

#include "arrow/batch.hpp"
#include "arrow/column.hpp"
#include "arrow/foreign.hpp"
#include "base/failure.hpp"
#include "message/access.hpp"
#include "message/convert.hpp"
#include "path/covering_mask.hpp"
#include "path/subject.hpp"
#include "scan/plain_run.hpp"

namespace anymsg {

namespace {

using namespace detail;

/// Measuring a batch takes a step for each column, so it is done only after some weight of rows. A
/// row weighs its input plus this. With the default options that is up to 1,024 rows.
constexpr std::size_t row_weight = 256;

/// The values of a map share their columns, so the value at a chosen key is parsed whole. Otherwise
/// a column that was chosen for another key would show its default there.
std::optional<ParseMask> mask_for(const Scope& scope, const ArrowOptions& options,
                                  std::span<const ScopedPath> selected) {
  const MessageType& type = scope.message.type;
  // The paths to hide or decode may choose their values by other fields.
  if (takes_every_field(options) || scope.message.hide ||
      (!selected.empty() && scope.message.decode)) {
    return std::nullopt;
  }
  std::vector<std::vector<PathStep>> paths;
  for (const std::string& text : options.columns) {
    auto& steps = paths.emplace_back(
        compile_path(type, text, Subscripts::Implied, scope.message.decodings()).steps);
    const auto key = std::ranges::find(steps, Selector::Key, &PathStep::selector);
    if (key != steps.end()) steps.erase(key + 1, steps.end());
  }
  for (const ScopedPath& path : selected) {
    if (path.start == ScopedPath::Start::Message) paths.push_back(path.steps);
  }
  return covering_mask(type, std::vector<Steps>(paths.begin(), paths.end()));
}

std::vector<ScopedPath> selected_paths(const Scope& scope, const ArrowOptions& options) {
  std::vector<ScopedPath> paths;
  paths.reserve(options.select.size());
  for (const SelectedColumn& column : options.select) {
    paths.push_back(compile_scoped_path(scope, column.path));
  }
  return paths;
}

/// Puts a match from a redacted copy, whose unknown fields are marks that no output may have.
void put_without_marks(Column& column, std::size_t row, const Match& match, Tally& tally) {
  const Value& value = match.value;
  if (value.kind() == Kind::Message) {
    DynamicMessage copy(value.as<MessageView>());
    value_or_fail(discard_unknown_inside_any(copy));
    return column.put_match(row, copy, tally);
  }
  const FieldDef* const field = match.place.field;
  const bool is_payload =
      value.kind() == Kind::Bytes && field != nullptr && field->owner->well_known == WellKnown::Any;
  if (is_payload) return;
  if (value.kind() != Kind::List && value.kind() != Kind::Map) {
    return column.put_match(row, value, tally);
  }
  const Field source(Access::source(value));
  DynamicMessage holder(source.containing_type());
  holder.set(source, value);
  value_or_fail(discard_unknown_inside_any(holder));
  column.put_match(row, holder.get(source), tally);
}

}  // namespace

class ArrowWriter::State {
 public:
  State(Scope scope, const ArrowOptions& options)
      : scope_(std::move(scope)),
        options_(projected(scope_, options)),
        selected_(selected_paths(scope_, options_)),
        scratch_(scope_.message.type) {
    options_.bad_as_null = options.bad_as_null || options.keep_bad;
    if (options.keep_unknown && scope_.message.hide) {
      fail(ErrorCode::Unsupported,
           "unknown fields cannot be kept under redaction, since they may be secrets");
    }
    ColumnPlan plan = plan_columns(scope_, options_, selected_);
    type_ = std::make_shared<ArrowField>(std::move(plan.type));
    root_ = std::move(plan.column);
    mask_ = mask_for(scope_, options_, selected_);
  }

  [[nodiscard]] ArrowType type() const { return ArrowType(type_); }
  [[nodiscard]] bool takes_text() const { return options_.payload_format.is_text(); }
  [[nodiscard]] const std::vector<ScopedPath>& selected() const { return selected_; }

  /// `bytes` are what the message was parsed from, if that is known.
  Result<void> add(MessageView message, const RecordOrigin* origin, const std::string_view* bytes) {
    check_same_type(Access::type(scratch_), Access::type(message));
    const Result<void> added = guarded([&] {
      if (try_to_add(message, origin)) return;
      flush();
      if (!try_to_add(message, origin)) {
        fail(ErrorCode::LimitExceeded, "the record is too large for Arrow's 32-bit offsets");
      }
    });
    if (added) {
      end_row(size_of(bytes));
      return {};
    }
    Error error = scope_.message.hide ? added.error().redacted() : added.error();
    if (origin != nullptr) error.origin = origin->file;
    if (origin != nullptr && origin->record > 0) error.record = origin->record;
    return refuse(std::move(error), bytes);
  }

  Result<void> add_payload(std::string_view bytes, const RecordReadOptions& options) {
    if (options_.payload_format == BaseFormat::Binary) {
      return add({.bytes = bytes, .base = BaseFormat::Binary}, options);
    }
    const Result<DynamicMessage> message =
        read_message(scratch_.type(), bytes, options_.payload_format, options);
    if (message) return add(*message, nullptr, &bytes);
    Error error = message.error();
    error.record.reset();
    return refuse(std::move(error), &bytes);
  }

  Result<void> add(const Record& record, RecordReadOptions options) {
    options.borrow = true;
    if (mask_) options.mask = &*mask_;
    const Result<void> parsed = parse_record(scratch_, record, options);
    if (!parsed) return refuse(parsed.error(), &record.bytes);
    const RecordOrigin origin{.record = record.number, .offset = record.offset};
    return add(scratch_, record.number > 0 ? &origin : nullptr, &record.bytes);
  }

  /// Adds messages until a batch is full, or the scan ends.
  Result<void> fill_from(ScanState& scan) {
    const Level& level = scan.plan().scope.message;
    if (level.hidden_paths() != nullptr && !scope_.message.hide) {
      misuse("the writer of a scan that redacts must be created from that scan");
    }
    const ParseNeeds needs{.mask = mask_ ? &*mask_ : nullptr, .borrow = true, .always_masks = true};
    const auto take = [this](const MessageView& message, const RecordOrigin& origin)
                          ANYMSG_INLINE_LAMBDA { return add_if_usual(message, origin); };
    while (batches.empty()) {
      const Result<const RecordOrigin*> next = scan.next_not_taken(scratch_, needs, take);
      if (next && *next == nullptr) break;
      // If the scan cannot go on, the number of records that are lost is unknown, so null rows
      // cannot stand for them.
      if (!next && (scan.is_broken() || !options_.bad_as_null)) return next.error();
      const Record* const record = next ? (*next)->bytes : scan.bad_record();
      const std::string_view* const bytes = record != nullptr ? &record->bytes : nullptr;
      const Result<void> added = next ? add(scratch_, *next, bytes) : refuse(next.error(), bytes);
      if (!added && !scan.input().skip(added.error(), false)) return added;
    }
    return {};
  }

  Result<void> refuse(Error error, const std::string_view* bytes = nullptr) {
    error.record = error.record.value_or(row_count_ + 1);
    if (!options_.bad_as_null) return error;
    if (scope_.message.hide || !options_.keep_bad) bytes = nullptr;
    const std::size_t size = size_of(bytes);
    if (options_.keep_bad) {
      const std::string text = error.to_string();
      const std::span kept = std::span(root_.children).last(2);
      if (std::max(kept[0].item_count + text.size(), kept[1].item_count + size) > size_ceiling) {
        flush();
      }
      Tally unlimited;
      kept[0].put_text(root_.size(), text, unlimited);
      if (bytes != nullptr && size <= size_ceiling) {
        kept[1].put_text(root_.size(), *bytes, unlimited);
      }
    }
    root_.pad_to(root_.size() + 1);
    end_row(size);
    return {};
  }

  void add_null() {
    root_.pad_to(root_.size() + 1);
    end_row(0);
  }

  void flush() {
    if (root_.size() > 0) {
      batches.push_back(finish_batch(root_, options_.as_column && !options_.keep_bad));
    }
    tally = {.dropped = tally.dropped};
    input_size_ = 0;
    unmeasured_ = 0;
  }

  std::deque<ArrowBatch> batches;
  Tally tally;
  std::optional<Error> error_after_rows;  ///< Of a scan. It is returned once the batches are taken.

 private:
  static std::size_t size_of(const std::string_view* bytes) {
    return bytes != nullptr ? bytes->size() : 0;
  }

  void put_selected(std::size_t row, MessageView message, const RecordOrigin& origin) {
    const Level& level = scope_.message;
    const ShownMessage::Options showing{level.hide.has_value(), level.hidden_paths(),
                                        level.decodings()};
    Subject subject(message, origin, showing);
    Column* column =
        &root_.children[root_.children.size() - selected_.size() - (options_.keep_bad ? 2 : 0)];
    for (std::size_t index = 0; index < selected_.size(); ++index, ++column) {
      const bool is_plural = column->form == Column::Form::List && column->field == nullptr;
      within(options_.select[index].name, [&] {
        subject.for_each_match(selected_[index], false, [&](const Match& match) {
          Column& target = is_plural ? column->children[0] : *column;
          const std::size_t at = is_plural ? target.size() : row;
          if (match.is_hidden) return true;
          level.hide ? put_without_marks(target, at, match, tally)
                     : target.put_match(at, match.value, tally);
          return true;
        });
      });
      if (is_plural) column->put_items(row, tally);
    }
  }

  void put_redacted(std::size_t row, MessageView message) {
    DynamicMessage shown(message);
    value_or_fail(remove_secrets(shown, scope_.message.hidden_paths()));
    root_.put_message(row, Access::node(shown), Access::type(shown), tally);
  }

  ANYMSG_INLINE void put_row(std::size_t row, const MessageView& message,
                             const RecordOrigin* origin) {
    if (!selected_.empty()) {
      put_selected(row, message,
                   origin != nullptr ? *origin : RecordOrigin{.record = row_count_ + 1});
    }
    if (!selected_.empty() && options_.columns.empty()) return root_.put_struct(row, tally);
    if (scope_.message.hide) return put_redacted(row, message);
    root_.put_message(row, Access::node(message), Access::type(message), tally);
  }

  /// False if the batch has no room. Then, as after a failure, the columns are as they were.
  ANYMSG_INLINE bool try_to_add(const MessageView& message, const RecordOrigin* origin) {
    const std::size_t rows = root_.size();
    const std::uint64_t dropped = tally.dropped;
    const auto undo = [&] {
      root_.truncate(rows);
      tally.dropped = dropped;
    };
    try {
      put_row(rows, message, origin);
      if (scope_.message.hide) {
        tally.dropped = dropped;  // The marks of a redaction are unknown fields.
      }
    } catch (const Column::Overflow&) {
      undo();
      return false;
    } catch (...) {
      undo();
      throw;
    }
    return true;
  }

  /// Returns false, and adds no row, if the row has a fault or may be the last of its batch.
  ANYMSG_INLINE bool add_if_usual(const MessageView& message, const RecordOrigin& origin) {
    const std::size_t size = origin.bytes->bytes.size();
    if (root_.size() + 1 >= options_.batch_rows || input_size_ + size >= options_.batch_bytes ||
        unmeasured_ + size + row_weight >= measuring_interval_) {
      return false;
    }
    const auto add_row = [&]() ANYMSG_INLINE_LAMBDA { return try_to_add(message, &origin); };
    if (!guarded(add_row).value_or(false)) return false;
    count_row(size);
    return true;
  }

  void count_row(std::size_t size) {
    ++row_count_;
    input_size_ += size;
    unmeasured_ += size + row_weight;
  }

  void end_row(std::size_t size) {
    count_row(size);
    if (root_.size() >= options_.batch_rows || input_size_ >= options_.batch_bytes) return flush();
    if (unmeasured_ < measuring_interval_) return;
    unmeasured_ = 0;
    tally.most_padding = options_.batch_bytes;
    if (batch_size(root_) >= options_.batch_bytes) flush();
  }

  Scope scope_;
  ArrowOptions options_;  ///< What it decodes is in `scope_`.
  std::vector<ScopedPath> selected_;
  DynamicMessage scratch_;
  std::shared_ptr<const ArrowField> type_;
  Column root_;
  std::optional<ParseMask> mask_;
  std::uint64_t row_count_ = 0;
  std::size_t input_size_ = 0;
  std::size_t unmeasured_ = 0;  ///< The weight of the rows since the columns were last measured.
  std::size_t measuring_interval_ = std::min(options_.batch_bytes / 64, 1024 * row_weight);
};

Result<ArrowWriter> ArrowWriter::create(const MessageType& type, const ArrowOptions& options) {
  return guarded([&] {
    Level level{type};
    if (options.decode != nullptr) level.decode = *options.decode;
    return ArrowWriter(std::make_unique<State>(Scope{level}, options));
  });
}

Result<ArrowWriter> ArrowWriter::create(Scan& scan, const ArrowOptions& options) {
  return guarded([&] {
    ScanState& reading = ScanState::of(scan);
    const Scope& scope = reading.plan().scope;
    if (scope.record.hide && (scope.record.decode || scope.message.decode)) {
      fail(ErrorCode::Unsupported,
           "columns cannot be both redacted and decoded; hide those bytes whole");
    }
    ArrowOptions chosen = options;
    if (reading.options.skip_bad) chosen.projection.reset();  // The rows would depend on it.
    auto state = std::make_unique<State>(scope, chosen);
    for (const ScopedPath& path : state->selected()) {
      if (path.start == ScopedPath::Start::Record) reading.record_paths.push_back(path.steps);
    }
    return ArrowWriter(std::move(state));
  });
}

ArrowWriter::ArrowWriter(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
ArrowWriter::ArrowWriter(ArrowWriter&& other) noexcept = default;
ArrowWriter& ArrowWriter::operator=(ArrowWriter&& other) noexcept = default;
ArrowWriter::~ArrowWriter() = default;

ArrowWriter::State& ArrowWriter::state() const {
  if (state_ == nullptr) misuse("this ArrowWriter was moved from");
  return *state_;
}

ArrowType ArrowWriter::type() const { return state().type(); }
Result<void> ArrowWriter::add(MessageArg message) { return state().add(message, nullptr, nullptr); }
Result<void> ArrowWriter::add(const Record& record, const RecordReadOptions& options) {
  return state().add(record, options);
}
Result<void> ArrowWriter::add_payload(std::string_view bytes, const RecordReadOptions& options) {
  return state().add_payload(bytes, options);
}
void ArrowWriter::add_null() { state().add_null(); }
void ArrowWriter::flush() { state().flush(); }
std::uint64_t ArrowWriter::dropped_bytes() const { return state().tally.dropped; }

Result<void> ArrowWriter::add_payloads(const ArrowSchema& schema, const ArrowArray& array,
                                       const RecordReadOptions& options) {
  return guarded([&] {
    const ForeignType type(schema);
    const ForeignType::Sort sort = type.decoded().sort;
    if (sort != ForeignType::Sort::Binary && sort != ForeignType::Sort::Null &&
        (sort != ForeignType::Sort::String || !state().takes_text())) {
      fail(ErrorCode::InvalidValue, "payloads must be a binary column, and this is one of ",
           type.decoded().words);
    }
    type.check(array);
    for (std::int64_t row = 0; row < array.length; ++row) {
      const ForeignValue payload(type, array, row);
      payload.is_null()
          ? add_null()
          : value_or_fail(add_payload(payload.scalar().as<std::string_view>(), options));
    }
  });
}

std::optional<ArrowBatch> ArrowWriter::take() {
  std::deque<ArrowBatch>& batches = state().batches;
  if (batches.empty()) return std::nullopt;
  ArrowBatch first = std::move(batches.front());
  batches.pop_front();
  return first;
}

Result<std::optional<ArrowBatch>> ArrowWriter::take_from(RecordReader& reader) {
  while (state().batches.empty() && !reader.at_end()) {
    const Result<Record> record = reader.read_raw();
    if (!record && reader.is_broken()) {
      // The number of records that are lost is unknown, so null rows cannot stand for them.
      return record.error();
    }
    const Result<void> added =
        record ? add(*record, reader.options()) : state().refuse(record.error());
    if (!added) return added.error();
  }
  if (state().batches.empty()) flush();
  return take();
}

Result<std::optional<ArrowBatch>> ArrowWriter::take_from(Scan& scan) {
  std::optional<Error>& error = state().error_after_rows;
  if (!error) {
    const Result<void> filled = guarded([&] { return state().fill_from(ScanState::of(scan)); });
    if (!filled) error = filled.error();
  }
  if (state().batches.empty()) flush();
  if (!state().batches.empty() || !error) return take();
  Error due = *error;
  error.reset();
  return due;
}

}  // namespace anymsg
