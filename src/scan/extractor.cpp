#include "scan/extractor.hpp"

#include <tuple>

#include "format/record_codec.hpp"

namespace anymsg::detail {

Result<void> Extractor::check_envelope(const Record& record) const {
  const Envelope* const first = how_.plan.named_by.get();
  if (first == nullptr || record.envelope == nullptr ||
      (record.envelope->message_indexes == first->message_indexes &&
       record.envelope->kind == first->kind)) {
    return {};
  }
  return placed_in_input(
      {.code = ErrorCode::UnknownType,
       .message = concat("its envelope names another type than the first record's, ",
                         how_.plan.scope.record.type.full_name())},
      record);
}

void Extractor::parse_despite_damage(DynamicMessage& message, const Record& record) {
  RecordReadOptions strict = reading_;
  strict.keep_invalid_utf8 = false;
  if (const Result<void> parsed = parse_record(message, record, strict); !parsed) {
    late_error = parsed.error();
    std::ignore = parse_record(message, record, reading_);
  }
}

Result<const RecordOrigin*> Extractor::take_if_passes(DynamicMessage& message,
                                                      const Record& record) {
  const CompiledFilter& filter = *how_.plan.filter;
  const auto matches = [&] { return filter.matches(message, origin_); };
  if (record.number == 0 || how_.plan.is_opaque) {
    reading_.mask = nullptr;
    if (const Result<void> parsed = parse(message, record); !parsed) return parsed.error();
    return matches() ? &origin_ : nullptr;
  }
  const Result<bool> passes =
      parse_if(message, record, filter.mask ? &*filter.mask : nullptr, reading_, matches);
  if (!passes) return passes.error();
  return *passes ? &origin_ : nullptr;
}

Result<const RecordOrigin*> Extractor::next_element(DynamicMessage& message,
                                                    const ParseNeeds& needs) {
  Result<const RecordOrigin*> origin = take_element(message, needs);
  // The elements of a file's only message are records, so a bad one does not hide the others.
  const bool has_more =
      origin ? *origin != nullptr : record_->number == 0 && origin.error().record.has_value();
  if (!has_more) record_ = nullptr;
  return origin;
}

void Extractor::locate_elements(const Record& record) {
  element_bytes_.clear();
  const std::vector<std::uint32_t> numbers = how_.plan.scope.splitting_numbers();
  if (numbers.empty() || record.number > 0 || !record.is_verbatim ||
      entry_of(base_of(record)).codec != &binary_codec) {
    return;
  }
  RecordReader reader = RecordReader::from_memory(record.bytes, BaseFormat::Binary,
                                                  {.max_record_size = size_ceiling});
  if (!reader.split_into_elements(numbers) || reader.format() != BaseFormat::Binary) return;
  while (!reader.at_end()) {
    if (const Result<Record> element = reader.read_raw()) element_bytes_.push_back(element->bytes);
  }
}

Result<const RecordOrigin*> Extractor::take_element(DynamicMessage& message,
                                                    const ParseNeeds& needs) {
  const Record& record = *record_;
  if (!std::exchange(is_parsed_, true) || !enclosing_) {
    if (const Result<void> named = check_envelope(record); !named) return named.error();
    enclosing_.reset();
    DynamicMessage& whole = whole_ ? *whole_ : whole_.emplace(how_.plan.scope.record.type);
    reading_.mask = how_.record_mask ? &*how_.record_mask : nullptr;
    reading_.borrow = true;
    if (const Result<void> parsed = parse(whole, record); !parsed) return parsed.error();
    enclosing_.emplace(how_.plan.scope, whole);
    next_element_ = 0;
    locate_elements(record);
  }
  while (next_element_ < enclosing_->size()) {
    const std::size_t index = next_element_++;
    const MessageView element = enclosing_->go_to(index);
    origin_ = enclosing_->origin_within(origin_of(record));
    if (index < element_bytes_.size()) {
      const std::string_view bytes = element_bytes_[index];
      element_ = {
          .bytes = bytes,
          .number = origin_.record,
          .offset = record.offset + static_cast<std::uint64_t>(bytes.data() - record.bytes.data()),
          .base = BaseFormat::Binary};
      origin_.offset = element_.offset;
      origin_.bytes = &element_;
    }
    if (how_.plan.filter != nullptr && !how_.plan.filter->matches(element, origin_)) continue;
    // A masked parse has checked no required fields.
    if (!reading_.allow_partial && needs.mask == nullptr && !element.is_initialized()) {
      Error error = element.check_initialized().error();
      error.record = origin_.record;
      error.offset = origin_.offset;
      return error;
    }
    message.clear();
    message.merge_from(element);
    return &origin_;
  }
  return nullptr;
}

}  // namespace anymsg::detail
