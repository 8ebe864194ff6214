// Each message after its size as a varint.
#include "base/failure.hpp"
#include "base/varint.hpp"
#include "stream/framer.hpp"

namespace anymsg::detail {
namespace {

class DelimitedFramer final : public Framer {
 public:
  using Framer::Framer;

  /// Each magic number is also the start of a length.
  bool may_be_plain() override {
    const std::string_view window = source.window();
    const Varint length = read_varint(window.data(), window.data() + window.size());
    return length.next != nullptr &&
           starts_with_record(static_cast<std::size_t>(length.next - window.data()), length.value);
  }

  Frame take() override {
    while (true) {
      const std::string_view window = source.window();
      const Varint length = read_varint(window.data(), window.data() + window.size());
      if (length.next != nullptr) {
        return take_framed(static_cast<std::size_t>(length.next - window.data()), length.value);
      }
      if (window.size() >= max_varint_size) {
        fail(ErrorCode::Malformed, "the record's length has more than ten bytes");
      }
      if (!source.fill(window.size() + 1)) {
        fail(ErrorCode::Truncated, "the stream ends inside the record's length");
      }
    }
  }

  [[nodiscard]] bool has_record() const override {
    const std::string_view window = source.window();
    const Varint length = read_varint(window.data(), window.data() + window.size());
    return length.next != nullptr &&
           length.value <= std::string_view(length.next, window.end()).size();
  }
};

void put_size_first(std::string& out, std::size_t start, const Envelope& /*envelope*/) {
  std::string length;  // Short enough to need no allocation.
  append_varint(length, out.size() - start);
  out.insert(start, length);
}

}  // namespace

const Framing delimited_framing{make_framer<DelimitedFramer>, put_size_first};

}  // namespace anymsg::detail
