// How a format marks where its messages start and end. Each framing has a file of its own.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include <anymsg/envelope.hpp>
#include <anymsg/limits.hpp>
#include <anymsg/recording.hpp>

#include "stream/byte_source.hpp"

namespace anymsg::detail {

/// The bytes of one message, valid until the next call on the framer or its source.
struct Frame {
  std::string_view bytes;
  std::uint64_t offset = 0;
  std::uint64_t line = 0;  ///< Only text has lines and columns.
  std::uint64_t column = 1;
};

struct FrameLimits {
  std::size_t max_record_size;
  /// The limit for a file of one message. If that is compressed, both limits apply.
  std::size_t max_message_size;
};

/// What a framer reads from, and where it leaves what it learns.
struct FrameInput {
  ByteSource& source;
  FrameLimits limits;
  Envelope& envelope;
  const RecordingChoice& recording;
  /// Whether bytes could be one record of the format, as far as that shows without a type.
  std::function<bool(std::string_view bytes)> may_be_record;
};

class Framer {
 public:
  explicit Framer(const FrameInput& input)
      : source(input.source),
        limits(input.limits),
        envelope(input.envelope),
        may_be_record_(input.may_be_record) {}
  virtual ~Framer() = default;

  /// Whether input that starts with the magic number of a compression may be plain all the same.
  virtual bool may_be_plain() { return false; }
  /// Skips whatever stands before the next record. Returns false at the end of the input.
  virtual bool find() { return source.fill(1); }
  /// Takes the record that `find` found. If it fails without consuming anything, the rest of the
  /// input cannot be read.
  virtual Frame take() = 0;
  /// Whether the window holds all of the next record. It may be wrong about a damaged one.
  [[nodiscard]] virtual bool has_record() const = 0;

 protected:
  void check_size(std::uint64_t size) const {
    if (size > std::min(limits.max_record_size, size_ceiling)) reject_size();
  }
  [[noreturn]] void reject_size() const;
  /// Waits for a record of `size` bytes and the framing `before` and `after` it, and consumes them.
  ANYMSG_INLINE Frame take_framed(std::size_t before, std::uint64_t size, std::size_t after = 0) {
    check_size(size);
    if (source.window().size() < before + size + after) wait_for_record(before + size + after);
    const Frame frame{{source.window().data() + before, size}, source.offset() + before};
    source.consume(before + size + after);
    return frame;
  }
  /// Waits for the bytes that hold a record's length.
  std::string_view header(std::size_t size);
  /// Whether the input starts with `before` bytes of framing and a likely record of `size` bytes.
  bool starts_with_record(std::size_t before, std::uint64_t size);

  ByteSource& source;
  FrameLimits limits;
  Envelope& envelope;

 private:
  void wait_for_record(std::uint64_t size);

  std::function<bool(std::string_view bytes)> may_be_record_;
};

/// A framing, in both directions.
struct Framing {
  std::unique_ptr<Framer> (*make_reader)(const FrameInput& input);
  /// Frames the message that `out` holds from `start` on. Null if the framing adds no bytes.
  void (*enclose)(std::string& out, std::size_t start, const Envelope& envelope);
  /// For an envelope: returns the part of `bytes` that it holds, and fills in what it says. A
  /// failure's offset is into `bytes`.
  std::string_view (*open)(std::string_view bytes, Envelope& envelope) = nullptr;
};

template <class Reader>
std::unique_ptr<Framer> make_framer(const FrameInput& input) {
  return std::make_unique<Reader>(input);
}

extern const Framing whole_input_framing;
extern const Framing confluent_framing;
extern const Framing kubernetes_framing;
extern const Framing delimited_framing;
extern const Framing tfrecord_framing;
extern const Framing grpc_framing;
extern const Framing size_prefix_framing;
extern const Framing lines_framing;
extern const Framing json_lines_framing;
extern const Framing json_values_framing;
extern const Framing yaml_documents_framing;
extern const Framing mcap_framing;
extern const Framing u16be_framing;
extern const Framing u16le_framing;
extern const Framing u32be_framing;
extern const Framing u32le_framing;
extern const Framing u64be_framing;
extern const Framing u64le_framing;

/// Reads the elements of a list inside one binary message. `numbers` are those of the fields that
/// lead to it, and lastly its own.
std::unique_ptr<Framer> make_element_framer(const FrameInput& input,
                                            std::span<const std::uint32_t> numbers);

/// Reads on until a second document with contents shows, or the input ends, or a document has more
/// than `most` bytes. It consumes nothing.
bool has_second_yaml_document(ByteSource& source, std::size_t most);

inline constexpr std::string_view kubernetes_magic{"k8s\0", 4};

std::uint32_t load_big_endian(std::string_view four_bytes) noexcept;
void append_big_endian(std::string& out, std::uint32_t value);

}  // namespace anymsg::detail
