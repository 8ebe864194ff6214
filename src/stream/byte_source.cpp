#include "stream/byte_source.hpp"

#include <cerrno>
#include <cstring>
#include <tuple>

#include "base/failure.hpp"
#include "base/file.hpp"
#include "base/huge_pages.hpp"
#include "wrap/table.hpp"

namespace anymsg::detail {
namespace {

constexpr std::size_t first_size = std::size_t{128} << 10;

std::size_t read_available(std::istream& in, std::span<char> out) {
  errno = 0;
  // Only the first byte may have to be waited for.
  std::streamsize count = in.readsome(out.data(), std::ssize(out));
  if (count == 0 && in.read(out.data(), 1).gcount() == 1) {
    count = 1 + in.readsome(out.data() + 1, std::ssize(out) - 1);
  }
  if (count == 0 && (in.bad() || !in.eof())) throw Failure(io_error());
  return static_cast<std::size_t>(count);
}

}  // namespace

ByteSource::ByteSource(std::istream& in)
    : in_(&in), read_([&in](std::span<char> out) { return read_available(in, out); }) {
  grow_to(first_size);
}

ByteSource::ByteSource(std::string_view bytes) : data_(bytes.data()), end_(bytes.size()) {}

void ByteSource::grow_to(std::size_t capacity) {
  auto* const grown = static_cast<char*>(std::realloc(buffer_.get(), capacity));
  if (grown == nullptr) throw std::bad_alloc();
  std::ignore = buffer_.release();
  buffer_.reset(grown);
  data_ = grown;
  capacity_ = capacity;
}

void ByteSource::reserve_rest() {
  const std::size_t rest = known_rest();
  if (rest < huge_page_size || end_ + rest < capacity_) return;
  // The extra byte lets a read find the end.
  const std::size_t capacity = align_up(std::max(end_ + rest + 1, 2 * capacity_), huge_page_size);
  std::unique_ptr<char, Free> larger(
      static_cast<char*>(std::aligned_alloc(huge_page_size, capacity)));
  if (larger == nullptr) throw std::bad_alloc();
  prefer_huge_pages({larger.get(), capacity});
  std::memcpy(larger.get(), data_, end_);
  buffer_ = std::move(larger);
  data_ = buffer_.get();
  capacity_ = capacity;
}

void ByteSource::unwrap(Wrapper wrapper, UnwrapOptions options, std::string* wrapped_start) {
  const std::string_view first_bytes = read_ ? window() : "";
  ReadSome wrapped = read_ ? read_ : read_from_memory(window());
  if (wrapped_start != nullptr) {
    *wrapped_start = first_bytes.substr(0, start_size);
    wrapped = [wrapped, wrapped_start](std::span<char> out) {
      const std::size_t count = wrapped(out);
      wrapped_start->append(out.data(), std::min(count, start_size - wrapped_start->size()));
      return count;
    };
  }
  read_ = make_unwrapper(wrapper, options, first_bytes, std::move(wrapped));
  begin_ = end_ = 0;
  grow_to(first_size);
  is_wrapped_ = true;
  is_compressed_ = is_compressed_ || entry_of(wrapper).compresses();
}

std::size_t ByteSource::known_rest() const {
  if (is_wrapped_ || in_ == nullptr || !in_->good()) return 0;
  return static_cast<std::size_t>(std::max<std::streamsize>(in_->rdbuf()->in_avail(), 0));
}

bool ByteSource::map_file() {
  if (is_wrapped_ || offset_ != 0 || file_.empty()) return false;
  mapped_ = MappedFile::open(file_);
  if (!mapped_) return false;
  in_ = nullptr;
  read_ = nullptr;
  data_ = mapped_->bytes().data();
  end_ = mapped_->bytes().size();
  return true;
}

std::optional<std::uint64_t> ByteSource::seekable_size() {
  if (is_wrapped_) return std::nullopt;
  if (in_ == nullptr) return end_;
  std::streambuf& buffer = *in_->rdbuf();
  const std::streamoff here = buffer.pubseekoff(0, std::ios::cur, std::ios::in);
  const std::streamoff end =
      here < 0 ? here : std::streamoff(buffer.pubseekoff(0, std::ios::end, std::ios::in));
  if (end < 0) return std::nullopt;
  buffer.pubseekpos(here, std::ios::in);
  stream_start_ = here - static_cast<std::streamoff>(offset_ + window().size());
  return end - stream_start_;
}

void ByteSource::seek(std::uint64_t offset) {
  if (offset + begin_ >= offset_ && offset <= offset_ + window().size()) {
    begin_ = begin_ + offset - offset_;
  } else {
    in_->clear();
    if (!in_->seekg(stream_start_ + static_cast<std::streamoff>(offset))) throw Failure(io_error());
    begin_ = end_ = 0;
  }
  offset_ = offset;
}

bool ByteSource::starts_with(std::string_view magic) {
  for (std::size_t i = 0; i < magic.size(); ++i) {
    if (!fill(i + 1) || window()[i] != magic[i]) return false;
  }
  return true;
}

bool ByteSource::take_ready() {
  const std::size_t size = window().size();
  const auto is_ready = [&] {
    return in_ == nullptr || (in_->good() && in_->rdbuf()->in_avail() > 0);
  };
  while (window().size() <= 2 * size && is_ready() && read_more()) {
  }
  return window().size() > size;
}

bool ByteSource::read_more() {
  if (!read_) return false;
  if (end_ == capacity_) {
    if (begin_ > 0) std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    if (end_ > capacity_ / 2) grow_to(end_ * 2);
  }
  const std::size_t count = read_({buffer_.get() + end_, capacity_ - end_});
  end_ += count;
  return count > 0;
}

}  // namespace anymsg::detail
