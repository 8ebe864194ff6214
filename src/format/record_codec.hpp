#pragma once

#include <anymsg/binary.hpp>
#include <anymsg/flatbuffer.hpp>
#include <anymsg/stream.hpp>

#include "format/format_table.hpp"

namespace anymsg::detail {

BaseFormat base_of(StreamFormat format);
inline BaseFormat base_of(const Record& record) {
  return record.base ? *record.base : base_of(record.format);
}

/// The codec of the format's messages, if they are of this type.
BaseFormat codec_of(BaseFormat base, const MessageType& type);

/// The format of one message of the channel. It is `Mcap` if anymsg has no codec for it.
BaseFormat base_of(const Channel& channel);

/// Turns an error's position within the record into its position in the whole input.
Error placed_in_input(Error error, const Record& record);

/// As `parse_record_if`, where `passes()` tests the message, and needs only what `mask` has.
template <class Passes>
Result<bool> parse_if(DynamicMessage& message, const Record& record, const ParseMask* mask,
                      const RecordReadOptions& options, const Passes& passes) {
  const bool peeks =
      record.number > 0 && mask != nullptr && entry_of(base_of(record)).codec == &binary_codec;
  RecordReadOptions first = options;
  first.mask = peeks ? mask : nullptr;
  if (const Result<void> parsed = parse_record(message, record, first); !parsed) {
    return parsed.error();
  }
  if (!passes()) return false;
  if (!peeks) return true;
  const Result<void> parsed = parse_record(message, record, options);
  return parsed ? Result<bool>(true) : parsed.error();
}

/// Appends the message in the encoding of the channel, or throws `Failure`.
void append_published(std::string& out, MessageView message, const Channel& channel,
                      const RecordWriteOptions& options);

BinaryParseOptions binary_options(const RecordReadOptions& options);
FlatBufferParseOptions flatbuffer_options(const RecordReadOptions& options);

/// Returns `options.json`, with `allow_partial`, `redact` and `hide` applied from `options`.
JsonWriteOptions json_options(const RecordWriteOptions& options);

}  // namespace anymsg::detail
