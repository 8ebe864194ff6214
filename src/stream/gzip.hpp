// Compression for streams. In a build without zlib, making either of these fails.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace anymsg::detail {

/// Fills the start of the span and says how much. It gives 0 only at the end, or throws `Failure`.
using ReadSome = std::function<std::size_t(std::span<char>)>;

/// Reads what `first_bytes`, and `compressed` after them, hold. Damage fails only once all that
/// came before it has been read.
ReadSome make_gzip_reader(std::string_view first_bytes, ReadSome compressed);

/// Appends the compressed form of its input. It may hold some back, except when `is_last`.
using Compress = std::function<void(std::string& out, std::string_view input, bool is_last)>;

Compress make_gzip_writer();

}  // namespace anymsg::detail
