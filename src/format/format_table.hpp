// The tables of codecs and of base formats. A base format is a framing around messages in a codec.
#pragma once

#include <span>

#include <anymsg/stream.hpp>

#include "stream/framer.hpp"

namespace anymsg::detail {

/// How a message becomes bytes.
struct Codec {
  BaseFormat base;  ///< The format that is this codec alone.
  bool is_text;
  Result<void> (*decode)(const MessageRef& message, std::string_view bytes,
                         const RecordReadOptions& options);
  Result<void> (*encode)(std::string& out, MessageView message, const RecordWriteOptions& options);
};

extern const Codec binary_codec;
extern const Codec json_codec;
extern const Codec text_codec;
extern const Codec flatbuffer_codec;
extern const Codec yaml_codec;
/// For the channels of a recording that anymsg cannot read. It always fails.
extern const Codec foreign_codec;
extern const Codec json_line_codec;
extern const Codec sized_flatbuffer_codec;

enum class FormatRole : std::uint8_t {
  Codec,
  Envelope,    ///< Holds one message in any format.
  Framing,     ///< Holds any number of records in any format.
  OwnRecords,  ///< Holds any number of records in its own codec.
};

struct FormatEntry {
  BaseFormat base;
  std::string_view name;
  FormatRole role;
  const Codec* codec;  ///< For an envelope or a framing, the one that applies if none is named.
  const Framing* framing;
  /// File extensions, separated by spaces. A stream's extension may have a shard number after it,
  /// as in `.tfrecord-00001-of-00008`.
  std::string_view extensions{};
  /// What it counts for, in a guess of the format, that one record has this framing. It is about
  /// the number of bytes that had to be right, or `proof`.
  std::uint8_t evidence = 0;

  static constexpr std::uint8_t proof = 100;

  [[nodiscard]] bool is_stream() const noexcept {
    return role == FormatRole::Framing || role == FormatRole::OwnRecords;
  }
  [[nodiscard]] bool takes_contents() const noexcept {
    return role == FormatRole::Envelope || role == FormatRole::Framing;
  }
};

std::span<const FormatEntry> format_table() noexcept;

/// A value outside the enum is misuse.
const FormatEntry& entry_of(BaseFormat base);

/// The most wrappers and envelopes in a format.
inline constexpr std::size_t most_wrappers = 8;

}  // namespace anymsg::detail
