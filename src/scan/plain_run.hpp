// A shortcut through a stream of small binary records, which take less time to parse than to pass
// through `ScanState::next`. As with the decoder's handlers, anything unusual is left to that.
#pragma once

#include "format/record_codec.hpp"
#include "scan/state.hpp"
#include "wire/merge_wire.hpp"

namespace anymsg::detail {

template <class Take>
Result<const RecordOrigin*> ScanState::next_not_taken(DynamicMessage& message,
                                                      const ParseNeeds& needs, const Take& take) {
  if (input_ != nullptr && input_->is_plain()) {
    if (Result<void> run = input_->run_plain(message, needs, take); !run) return run.error();
  }
  return next(message, needs);
}

template <class Take>
Result<void> Input::run_plain(DynamicMessage& message, const ParseNeeds& needs, const Take& take) {
  const MessageRef target = message;
  check_same_type(Access::def(scan_.plan().scope.message.type), Access::type(target));
  BinaryParseOptions options = binary_options(reading());
  options.mask = needs.mask;
  const Strings strings = needs.borrow ? Strings::Borrow : Strings::Copy;
  is_record_bad_ = false;
  for (; scan_.left > 0; --scan_.left) {
    const Result<bool> is_read = reader_.read_next(record_);
    if (!is_read && !skip(is_read.error(), reader_.is_broken())) return end_with(is_read.error());
    if (!is_read.value_or(false)) break;
    Access::context(target).arena->reset();
    if (!merge_wire(target, record_.bytes, options, strings) ||
        !take(target, extractor_->origin_of(record_))) {
      load_record();
      break;
    }
  }
  return {};
}

}  // namespace anymsg::detail
