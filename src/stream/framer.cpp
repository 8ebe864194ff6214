#include "stream/framer.hpp"

#include "base/failure.hpp"

namespace anymsg::detail {

void Framer::reject_size() const {
  fail(ErrorCode::LimitExceeded, "the record is past the size limit of ",
       std::min(limits.max_record_size, size_ceiling), " bytes (max_record_size)");
}

void Framer::wait_for_record(std::uint64_t size) {
  if (!source.fill(size)) {
    fail(ErrorCode::Truncated, "the record takes ", counted(size, "byte"),
         ", but the stream ends after ", source.window().size());
  }
}

std::string_view Framer::header(std::size_t size) {
  if (!source.fill(size)) fail(ErrorCode::Truncated, "the stream ends inside the record's header");
  return source.window().substr(0, size);
}

bool Framer::starts_with_record(std::size_t before, std::uint64_t size) {
  return size <= std::min(limits.max_record_size, size_ceiling) && source.fill(before + size) &&
         may_be_record_(source.window().substr(before, size));
}

std::uint32_t load_big_endian(std::string_view four_bytes) noexcept {
  std::uint32_t value = 0;
  for (const char byte : four_bytes.substr(0, 4)) {
    value = value << 8 | static_cast<std::uint8_t>(byte);
  }
  return value;
}

void append_big_endian(std::string& out, std::uint32_t value) {
  for (const int shift : {24, 16, 8, 0}) out += static_cast<char>(value >> shift);
}

}  // namespace anymsg::detail
