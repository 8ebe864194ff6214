#include "schema/proto_source.hpp"

#ifdef ANYMSG_HAS_PROTO_PARSER

#include <algorithm>
#include <map>
#include <set>

#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "base/file.hpp"
#include "base/raw_field.hpp"
#include "base/source_text.hpp"
#include "schema/proto_file.hpp"

namespace anymsg::detail {
namespace {

namespace fs = std::filesystem;

#if GOOGLE_PROTOBUF_VERSION >= 4022000
using Name = absl::string_view;
#define ANYMSG_RECORD_ERROR RecordError
#else
using Name = const std::string&;
#define ANYMSG_RECORD_ERROR AddError
#endif

constexpr bool parser_knows_editions = GOOGLE_PROTOBUF_VERSION >= 5027000;
/// libprotobuf follows imports by recursion, and so does its parser with nested blocks.
constexpr std::size_t max_import_depth = 200;
constexpr std::ptrdiff_t max_block_depth = 100;
constexpr std::string_view implied_syntax = R"(syntax="proto2";)";

/// The first word of a source, its imports, and how deep its blocks go.
struct Outline {
  std::string_view first_word;
  std::vector<std::string_view> imports;
  std::ptrdiff_t depth = 0;
};

Outline outline_of(std::string_view text) {
  Outline outline;
  bool is_in_import = false;
  for (std::ptrdiff_t depth = 0; !text.empty();) {
    std::size_t size = 1;
    if (text.starts_with("//")) {
      size = text.find('\n');
    } else if (text.starts_with("/*")) {
      size = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (text[0] == '"' || text[0] == '\'') {
      while (size < text.size() && text[size] != text[0] && text[size] != '\n')
        size += text[size] == '\\' ? 2U : 1U;
      if (std::exchange(is_in_import, false)) outline.imports.push_back(text.substr(1, size - 1));
      ++size;
    } else if (std::string_view("{<}>").find(text[0]) != text.npos) {
      depth = std::max<std::ptrdiff_t>(depth + (text[0] == '{' || text[0] == '<' ? 1 : -1), 0);
      outline.depth = std::max(outline.depth, depth);
    } else if (is_word(text[0])) {
      const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word));
      if (outline.first_word.empty()) outline.first_word = word;
      is_in_import |= depth == 0 && word == "import";
      size = word.size();
    }
    text.remove_prefix(std::min(size, text.size()));
  }
  return outline;
}

class Compiler : pb::compiler::SourceTree, pb::compiler::MultiFileErrorCollector {
 public:
  explicit Compiler(const SchemaSources& sources) {
    for (const fs::path& path : sources.import_paths) roots_.push_back(absolute(path));
    for (const auto* const blobs : {&sources.descriptors, &built_in_blobs()}) {
      for (const SchemaBlob& blob : *blobs) {
        const auto name = find_raw_field(blob.bytes, 1, WireType::LengthDelimited);
        if (name) descriptors_.try_emplace(std::string(name->contents), &blob);
      }
    }
    for (const ProtoSource& source : sources.proto_sources) add_implied_root(source);
    for (const ProtoSource& source : sources.proto_sources) add_root(absolute(source.root));
    parser_.RecordErrorsTo(this);
  }

  void compile(const ProtoSource& source) {
    const std::string name = name_of(absolute(source.file));
    const Source* const opened = find(name);
    if (opened != nullptr && opened->path != absolute(source.file)) {
      fail(ErrorCode::ConflictingSchema, opened->path.string(), " is also named ", name,
           "; give the folder that holds both");
    }
    first_error_.reset();
    const pb::FileDescriptor* const file = load(name, 0);
    if (file == nullptr) {
      throw Failure(first_error_.value_or(
          Error{.code = ErrorCode::InvalidSchema, .message = "an import did not compile"}));
    }
  }

  std::vector<SchemaBlob> compiled;

 private:
  struct Source {
    fs::path path;
    std::string text;
    bool has_implied_syntax = false;
  };

  static fs::path absolute(const fs::path& path) {
    std::error_code ignored;
    return fs::absolute(path.empty() ? "." : path, ignored).lexically_normal();
  }

  void add_root(const fs::path& root) {
    if (std::ranges::count(roots_, root) == 0) roots_.push_back(root);
  }

  /// People give the folder that the files are in, though their names start elsewhere. That shows
  /// in a descriptor of the same file, or in an import that only another folder above it has.
  void add_implied_root(const ProtoSource& source) {
    const fs::path file = absolute(source.file);
    const auto is_under = [](const fs::path& root, std::string_view name) {
      std::error_code ignored;
      return fs::is_regular_file(root / name, ignored);
    };
    const Result<std::string> text = guarded([&] { return read_file(file); });
    if (!text) return;  // Compiling it will say why.
    std::vector<std::string_view> unfound = outline_of(*text).imports;
    std::erase_if(unfound, [&](std::string_view name) {
      return descriptors_.contains(std::string(name)) || is_under(source.root, name) ||
             std::ranges::any_of(roots_,
                                 [&](const fs::path& root) { return is_under(root, name); });
    });
    for (fs::path folder = file; folder != folder.parent_path();) {
      folder = folder.parent_path();
      if (descriptors_.contains(file.lexically_relative(folder).generic_string()) ||
          std::ranges::any_of(unfound,
                              [&](std::string_view name) { return is_under(folder, name); })) {
        return add_root(folder);
      }
    }
  }

  /// Relative to the first root that it lies under.
  [[nodiscard]] std::string name_of(const fs::path& file) const {
    for (const fs::path& root : roots_) {
      const fs::path relative = file.lexically_relative(root);
      if (!relative.empty() && *relative.begin() != "..") return relative.generic_string();
    }
    return file.filename().string();
  }

  const Source* find(const std::string& name) {
    if (const auto known = sources_.find(name); known != sources_.end()) return &known->second;
    const fs::path relative(name);
    if (relative.is_absolute() || std::ranges::count(relative, "..") > 0) return nullptr;
    for (const fs::path& root : roots_) {
      std::error_code ignored;
      if (fs::is_regular_file(root / relative, ignored))
        return &(sources_[name] = read(root / relative));
    }
    return nullptr;
  }

  static Source read(const fs::path& path) try {
    Source source{path, std::string(without_byte_order_mark(read_file(path)))};
    const Outline outline = outline_of(source.text);
    if (outline.depth > max_block_depth) {
      fail(ErrorCode::LimitExceeded, "blocks are nested past the limit of ", max_block_depth);
    }
    if (outline.first_word == "edition" && !parser_knows_editions) {
      fail(ErrorCode::Unsupported,
           "the linked libprotobuf is too old to parse editions; compile the file with a current "
           "`protoc --include_imports -o schema.binpb`, and load that instead");
    }
    // Without one the parser prints a warning of its own.
    source.has_implied_syntax = outline.first_word != "syntax" && outline.first_word != "edition";
    if (source.has_implied_syntax) source.text.insert(0, implied_syntax);
    return source;
  } catch (Failure& failure) {
    failure.error.origin = path.string();
    throw;
  }

  /// Builds the file after its imports. Null if the parser or the builder has recorded an error.
  const pb::FileDescriptor* load(const std::string& name, std::size_t depth) {
    if (const auto* const built = pool_.FindFileByName(name)) return built;
    if (depth > max_import_depth) {
      fail(ErrorCode::LimitExceeded, "imports are circular, or chained past the limit of ",
           max_import_depth, ", at ", name);
    }
    pb::FileDescriptorProto& proto = protos_[name];  // The parser remembers places by address.
    const Source* const source = find(name);
    if (proto.name().empty()) {
      const bool is_parsed = source != nullptr
                                 ? parser_.FindFileByName(name, &proto)
                                 : proto.ParsePartialFromString(descriptors_.at(name)->bytes);
      if (!is_parsed) {
        proto.Clear();
        return nullptr;
      }
    }
    for (const auto& import : proto.dependency()) {
      if (find(import) == nullptr && !descriptors_.contains(import)) {
        fail(ErrorCode::MissingImport, name, " imports ", import,
             ", which is under no import path");
      }
      if (load(import, depth + 1) == nullptr) return nullptr;
    }
    const auto* const file = pool_.BuildFileCollectingErrors(proto, build_errors_);
    if (file != nullptr && source != nullptr) {
      pb::FileDescriptorProto resolved;
      file->CopyTo(&resolved);
      compiled.push_back({source->path.string(), resolved.SerializePartialAsString()});
    }
    return file;
  }

  pb::io::ZeroCopyInputStream* Open(Name name) override {
    const std::string& text = sources_.at(std::string(name)).text;
    return new pb::io::ArrayInputStream(text.data(), static_cast<int>(text.size()));
  }

  void ANYMSG_RECORD_ERROR(Name name, int line, int column, Name message) override {
    if (first_error_) return;
    Error& error = first_error_.emplace(
        Error{.code = ErrorCode::InvalidSchema, .message = std::string(message)});
    const auto source = sources_.find(std::string(name));
    error.origin = source != sources_.end() ? source->second.path.string() : std::string(name);
    if (line < 0 || source == sources_.end()) return;
    const bool is_shifted = line == 0 && source->second.has_implied_syntax;
    error.line = line + 1;
    error.column =
        std::max<std::ptrdiff_t>(column + 1 - (is_shifted ? std::ssize(implied_syntax) : 0), 1);
  }

  std::vector<fs::path> roots_;
  std::map<std::string, const SchemaBlob*> descriptors_;
  std::map<std::string, Source> sources_;
  std::map<std::string, pb::FileDescriptorProto> protos_;
  pb::compiler::SourceTreeDescriptorDatabase parser_{this};
  pb::DescriptorPool::ErrorCollector* build_errors_ = parser_.GetValidationErrorCollector();
  pb::DescriptorPool pool_;
  std::optional<Error> first_error_;
};

}  // namespace

std::vector<SchemaBlob> compile_proto_sources(const SchemaSources& sources,
                                              std::vector<Error>& errors) {
  if (sources.proto_sources.empty()) return {};
  Compiler compiler(sources);
  std::set<std::string> reported;  // A broken file fails each of its importers too.
  for (const ProtoSource& source : sources.proto_sources) {
    const Result<void> result = guarded([&] { compiler.compile(source); });
    if (result) continue;
    Error error = result.error();
    if (error.origin.empty()) error.origin = source.file.string();
    if (reported.insert(error.to_string()).second) errors.push_back(std::move(error));
  }
  return std::move(compiler.compiled);
}

}  // namespace anymsg::detail

#else

std::vector<anymsg::detail::SchemaBlob> anymsg::detail::compile_proto_sources(
    const SchemaSources& sources, std::vector<Error>& errors) {
  for (const ProtoSource& source : sources.proto_sources) {
    errors.push_back(
        {.code = ErrorCode::Unsupported,
         .message =
             "this build of anymsg cannot read .proto source; enable the Meson option proto_source",
         .origin = source.file.string()});
  }
  return {};
}

#endif
