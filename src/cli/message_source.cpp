#include "message_source.hpp"

#include <iostream>

#include "input.hpp"
#include "report.hpp"

namespace anymsg::cli {

MessageSource::MessageSource(std::string path, const MessageType& type, const Arguments& arguments)
    : path_(std::move(path)),
      format_(input_format(path_, type, arguments)),
      arguments_(arguments),
      options_{arguments.allow_partial, arguments.ignore_unknown, arguments.max_record_size,
               arguments.limits} {
  if (const auto format = stream_format(format_)) {
    reader_ = path_ == "-" ? RecordReader(std::cin, *format, options_)
                           : RecordReader::open(path_, *format, options_).value();
  }
}

bool MessageSource::next(DynamicMessage& message) {
  if (!reader_) {
    if (std::exchange(was_read_, true)) return false;
    const std::string bytes = read_bytes(path_, arguments_.limits);
    message.clear();
    value_for(path_, merge_bytes(message, bytes, format_, arguments_));
    if (inspect_bytes) inspect_bytes(bytes);
    ++delivered_;
    return true;
  }
  while (!reader_->at_end()) {
    const Result<void> read = reader_->read(message);
    if (read) {
      ++delivered_;
      return true;
    }
    skip_or_throw(read.error(), !reader_->is_broken());
  }
  if (!std::exchange(was_read_, true)) report_skipped();
  return false;
}

void MessageSource::skip_or_throw(Error error, bool can_go_on) {
  constexpr std::uint64_t most_shown = 10;
  error.origin = display_name(path_);
  if (!arguments_.skip_bad || !can_go_on) {
    report_skipped();
    throw Exception(std::move(error));
  }
  if (++skipped_ <= most_shown) warn(error.to_string());
}

void MessageSource::report_skipped() const {
  if (skipped_ == 0) return;
  warn(display_name(path_) + ": skipped " + std::to_string(skipped_) +
       (skipped_ == 1 ? " bad record" : " bad records"));
}

}  // namespace anymsg::cli
