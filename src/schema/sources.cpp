#include "schema/sources.hpp"

#include <algorithm>
#include <array>

#include "base/base64.hpp"
#include "base/file.hpp"
#include "base/raw_field.hpp"
#include "base/source_text.hpp"

namespace anymsg::detail {
namespace {

namespace fs = std::filesystem;

void check_framing(std::string_view bytes) {
  if (bytes.empty()) fail(ErrorCode::InvalidSchema, "the schema is empty");
  const std::size_t good = well_formed_size(bytes);
  if (good != bytes.size()) {
    fail_at(good, ErrorCode::InvalidSchema, "this is no descriptor, or it is cut short or damaged");
  }
}

bool is_set_member(const RawField& field) {
  return field.number == 1 && field.wire_type == WireType::LengthDelimited;
}

/// Field 1 of a set is a file, which begins with a tag; field 1 of a file is its name.
bool looks_like_set(std::string_view bytes) {
  const auto first = take_raw_field(bytes);
  return first && is_set_member(*first) && first->contents.starts_with('\n');
}

bool is_separator(char c) { return is_space(c) || c == '"' || c == ','; }

std::string decode_pasted_base64(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, is_separator);
  try {
    std::string bytes;
    decode_base64(digits, bytes);
    return bytes;
  } catch (Failure& failure) {
    std::size_t offset = 0;
    for (auto left = failure.error.offset.value_or(0); left > 0 || is_separator(text[offset]);) {
      if (!is_separator(text[offset++])) --left;
    }
    failure.error.offset = offset;
    throw;
  }
}

using Reader = void (SchemaSources::*)(std::string_view, const std::string&);

struct FileKind {
  std::string_view extension;
  Reader read;
};

constexpr auto file_kinds = std::to_array<FileKind>({
    {".b64", &SchemaSources::add_base64},
    {".binpb", &SchemaSources::add_binary},
    {".desc", &SchemaSources::add_binary},
    {".protoset", &SchemaSources::add_binary},
});

const FileKind* kind_of_file(const fs::path& path) {
  const auto* const kind =
      std::ranges::find(file_kinds, lower_case(path.extension().string()), &FileKind::extension);
  return kind == file_kinds.end() ? nullptr : kind;
}

/// Sorted, so that errors come in the same order on every machine. Hidden entries hold backups and
/// version control, never the schemas that are meant.
std::vector<fs::path> schema_files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                         error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored) && kind_of_file(entry->path()) != nullptr) {
      files.push_back(entry->path());
    }
  }
  if (error) fail(ErrorCode::Io, error.message());
  std::ranges::sort(files);
  return files;
}

}  // namespace

void SchemaSources::add_file_descriptor(std::string_view bytes, const std::string& origin) {
  check_framing(bytes);
  descriptors.push_back({origin, std::string(bytes)});
}

void SchemaSources::add_descriptor_set(std::string_view bytes, const std::string& origin) {
  check_framing(bytes);
  while (const auto field = take_raw_field(bytes)) {
    if (is_set_member(*field)) descriptors.push_back({origin, std::string(field->contents)});
  }
}

void SchemaSources::add_binary(std::string_view bytes, const std::string& origin) {
  if (looks_like_set(bytes)) {
    add_descriptor_set(bytes, origin);
  } else {
    add_file_descriptor(bytes, origin);
  }
}

void SchemaSources::add_base64(std::string_view text, const std::string& origin) {
  add_binary(read_source_text(text, decode_pasted_base64), origin);
}

void SchemaSources::add_path(const fs::path& path) {
  const auto add_file = [&](const fs::path& file) {
    attempt(file.string(), [&] {
      const FileKind* const kind = kind_of_file(file);
      (this->*(kind != nullptr ? kind->read : &SchemaSources::add_binary))(read_file(file),
                                                                           file.string());
    });
  };

  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return add_file(path);
  attempt(path.string(), [&] {
    const std::vector<fs::path> files = schema_files_below(path);
    if (files.empty()) fail(ErrorCode::InvalidSchema, "the folder holds no schema");
    std::ranges::for_each(files, add_file);
  });
}

}  // namespace anymsg::detail
