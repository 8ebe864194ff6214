#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "path/subject.hpp"
#include "scan/plan.hpp"

namespace anymsg::detail {

/// How the records of one file become messages.
struct Extraction {
  const ScanPlan& plan;
  std::string_view file;
  RecordReadOptions reading;
  /// False if there is no `each`, or if the reader gives the elements as its records.
  bool finds_elements = false;
  std::optional<ParseMask> record_mask{};  ///< For the records in which elements are found.
  bool keeps_damaged = false;
  bool skips_parsing = false;
};

/// Takes the chosen messages out of one record after another. Each thread has its own.
class Extractor {
 public:
  /// `how` must outlive this.
  explicit Extractor(const Extraction& how) : how_(how), reading_(how.reading) {}

  /// The record must stay as it is until `next` has given null or an error.
  void load(const Record& record) {
    record_ = &record;
    is_parsed_ = false;
  }
  [[nodiscard]] bool is_loaded() const { return record_ != nullptr; }
  [[nodiscard]] bool finds_elements() const { return how_.finds_elements; }
  /// As `Scan::next`, but null at the end of the record.
  Result<const RecordOrigin*> next(DynamicMessage& message, const ParseNeeds& needs);

  /// The origin of the record as a whole. It is valid until the next call on this.
  const RecordOrigin& origin_of(const Record& record);

  /// Under `keeps_damaged`, the error that is to follow the record's messages.
  std::optional<Error> late_error;

 private:
  [[nodiscard]] Result<void> check_envelope(const Record& record) const;
  Result<void> parse(DynamicMessage& message, const Record& record);
  void parse_despite_damage(DynamicMessage& message, const Record& record);
  Result<const RecordOrigin*> take_if_passes(DynamicMessage& message, const Record& record);
  Result<const RecordOrigin*> next_element(DynamicMessage& message, const ParseNeeds& needs);
  Result<const RecordOrigin*> take_element(DynamicMessage& message, const ParseNeeds& needs);
  /// Finds where the elements of a file's only message lie, so that they have the same origins as
  /// if it had been split.
  void locate_elements(const Record& record);

  const Extraction& how_;
  RecordReadOptions reading_;
  const Record* record_ = nullptr;  ///< Null once it has no more messages.
  bool is_parsed_ = false;
  RecordOrigin origin_;

  std::optional<DynamicMessage> whole_;
  std::optional<EnclosingRecord> enclosing_;
  std::size_t next_element_ = 0;
  std::vector<std::string_view> element_bytes_;
  Record element_;
};

// These are inline, since a small record takes less time to parse than to pass through many calls.

ANYMSG_INLINE const RecordOrigin& Extractor::origin_of(const Record& record) {
  origin_.file = how_.file;
  origin_.record = record.number;
  origin_.offset.emplace(record.offset);
  origin_.bytes = &record;
  origin_.publication = record.publication.channel != nullptr ? &record.publication : nullptr;
  origin_.enclosing = nullptr;
  origin_.plan = &how_.plan;
  return origin_;
}

ANYMSG_INLINE Result<void> Extractor::parse(DynamicMessage& message, const Record& record) {
  if (how_.plan.is_opaque || how_.skips_parsing) return {};
  if (!how_.keeps_damaged || record.number > 0) return parse_record(message, record, reading_);
  parse_despite_damage(message, record);
  return {};
}

ANYMSG_INLINE Result<const RecordOrigin*> Extractor::next(DynamicMessage& message,
                                                          const ParseNeeds& needs) {
  if (record_ == nullptr) return nullptr;
  if (how_.finds_elements) return next_element(message, needs);
  const Record& record = *std::exchange(record_, nullptr);
  if (record.envelope != nullptr) {
    if (const Result<void> named = check_envelope(record); !named) return named.error();
  }
  const RecordOrigin& origin = origin_of(record);
  reading_.mask = record.number > 0 || needs.always_masks ? needs.mask : nullptr;
  reading_.borrow = needs.borrow;
  if (how_.plan.filter != nullptr) return take_if_passes(message, record);
  if (const Result<void> parsed = parse(message, record); !parsed) return parsed.error();
  return &origin;
}

}  // namespace anymsg::detail
