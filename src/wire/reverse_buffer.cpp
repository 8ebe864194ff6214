#include "wire/reverse_buffer.hpp"

#include <algorithm>
#include <cstring>

namespace anymsg::detail {
namespace {

constexpr std::size_t first_capacity = 4096;
constexpr std::size_t most_kept = std::size_t{16} << 20;

}  // namespace

ReverseBuffer::Storage* ReverseBuffer::thread_storage() noexcept {
  // Static destructors run after those of the main thread's own objects, and may still write.
  thread_local bool is_destroyed = false;
  struct Holder : Storage {
    ~Holder() { is_destroyed = true; }
  };
  if (is_destroyed) return nullptr;
  thread_local Holder holder;
  return &holder;
}

ReverseBuffer::ReverseBuffer() : storage_(thread_storage()) {
  if (storage_ == nullptr) storage_ = &own_storage_;
  if (storage_->capacity == 0) {
    storage_->bytes = std::make_unique_for_overwrite<char[]>(first_capacity);
    storage_->capacity = first_capacity;
  }
  storage_->splices.clear();
  point_at_storage(0);
}

ReverseBuffer::~ReverseBuffer() {
  if (storage_->capacity > most_kept) *storage_ = {};
}

void ReverseBuffer::point_at_storage(std::size_t spliced) noexcept {
  floor_ = storage_->bytes.get() + slack;
  end_ = storage_->bytes.get() + storage_->capacity;
  origin_ = std::bit_cast<std::uintptr_t>(end_) + spliced;
}

char* ReverseBuffer::grow(char* cursor, std::size_t size) {
  const auto used = static_cast<std::size_t>(end_ - cursor);
  const std::size_t capacity = std::max(storage_->capacity * 2, used + size + slack);
  auto bytes = std::make_unique_for_overwrite<char[]>(capacity);
  std::memcpy(bytes.get() + capacity - used, cursor, used);
  const std::size_t spliced = this->size(end_);
  storage_->bytes = std::move(bytes);
  storage_->capacity = capacity;
  point_at_storage(spliced);
  return end_ - used;
}

void ReverseBuffer::splice(const char* cursor, std::string_view blob) {
  storage_->splices.push_back({static_cast<std::size_t>(end_ - cursor), blob});
  origin_ += blob.size();
}

void ReverseBuffer::append_to(std::string& out, const char* cursor) const {
  const std::vector<Splice>& splices = storage_->splices;
  if (!splices.empty() && out.capacity() - out.size() < size(cursor)) {
    out.reserve(out.size() + size(cursor));
  }
  for (auto splice = splices.rbegin(); splice != splices.rend(); ++splice) {
    const char* const stop = end_ - splice->bytes_after;
    out.append(cursor, static_cast<std::size_t>(stop - cursor)).append(splice->blob);
    cursor = stop;
  }
  out.append(cursor, static_cast<std::size_t>(end_ - cursor));
}

}  // namespace anymsg::detail
