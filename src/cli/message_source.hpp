// The messages of an input, whether it holds one or is a stream.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <anymsg/stream.hpp>

#include "arguments.hpp"

namespace anymsg::cli {

class MessageSource {
 public:
  MessageSource(std::string path, const MessageType& type, const Arguments& arguments);

  /// False at the end.
  bool next(DynamicMessage& message);

  /// Of the last record read, skipped ones counted.
  [[nodiscard]] std::uint64_t number() const { return delivered_ + skipped_; }

  /// Null for a file of one message.
  [[nodiscard]] RecordReader* reader() { return reader_ ? &*reader_ : nullptr; }
  [[nodiscard]] const RecordReadOptions& options() const { return options_; }

  /// Throws the error, unless `--skip-bad` applies: then it is counted.
  void skip_or_throw(Error error, bool can_go_on);
  void report_skipped() const;

  /// Sees the bytes of a file of one message, once they have parsed.
  std::function<void(std::string_view)> inspect_bytes;

 private:
  std::string path_;
  Format format_;
  const Arguments& arguments_;
  RecordReadOptions options_;
  std::optional<RecordReader> reader_;
  bool was_read_ = false;
  std::uint64_t delivered_ = 0;
  std::uint64_t skipped_ = 0;
};

}  // namespace anymsg::cli
