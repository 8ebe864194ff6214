#include "schema/proto_source.hpp"

#include <algorithm>
#include <map>

#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "base/file.hpp"
#include "base/raw_field.hpp"
#include "schema/import_paths.hpp"
#include "schema/imports.hpp"
#include "schema/proto_limits.hpp"
#include "schema/proto_scan.hpp"

namespace anymsg::detail {
namespace {

using BlobsByName = std::map<std::string, const SchemaBlob*>;

BlobsByName descriptors_of(const SchemaSources& sources) {
  BlobsByName by_name;
  for (const auto* const blobs : {&sources.descriptors, &built_in_blobs()}) {
    for (const SchemaBlob& blob : *blobs) {
      const auto name = find_raw_field(blob.bytes, pb::FileDescriptorProto::kNameFieldNumber,
                                       WireType::LengthDelimited);
      if (name) by_name.try_emplace(std::string(name->contents), &blob);
    }
  }
  return by_name;
}

/// They are text of any depth, which libprotobuf would parse by recursion. protoc leaves none.
void drop_uninterpreted_options(pb::Message& element) {
  const pb::Reflection& reflection = *element.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(element, &fields);
  for (const pb::FieldDescriptor* const field : fields) {
    if (field->message_type() == nullptr) continue;
    if (field->message_type() == pb::UninterpretedOption::descriptor()) {
      reflection.ClearField(&element, field);
    } else if (!field->is_repeated()) {
      drop_uninterpreted_options(*reflection.MutableMessage(&element, field));
    } else {
      for (int i = 0; i < reflection.FieldSize(element, field); ++i) {
        drop_uninterpreted_options(*reflection.MutableRepeatedMessage(&element, field, i));
      }
    }
  }
}

class Compiler : pb::compiler::SourceTree, pb::compiler::MultiFileErrorCollector {
 public:
  Compiler(const SchemaSources& sources, std::vector<Error>& errors)
      : errors_(errors),
        descriptors_(descriptors_of(sources)),
        paths_(sources, [this](const std::string& name) { return descriptors_.contains(name); }) {
    parser_.RecordErrorsTo(this);
    for (const ProtoSource& source : sources.proto_sources) add_given(source);
  }

  std::vector<SchemaBlob> run() {
    for (std::size_t parsed = 0; parsed < files_.size();) parse(files_[parsed++]);  // It adds more.
    std::vector<SchemaBlob> compiled;
    for (ProtoFile* const file : order_by_imports(files_)) {
      if (!file->error) build(*file);
      if (file->error) errors_.push_back(*file->error);
      if (file->descriptor == nullptr || unit_of(*file).source == nullptr) continue;
      pb::FileDescriptorProto resolved;
      file->descriptor->CopyTo(&resolved);
      compiled.push_back({file->blob->origin, resolved.SerializePartialAsString()});
    }
    return compiled;
  }

 private:
  struct Unit {
    ProtoFile* file = nullptr;
    const ProtoSource* source = nullptr;  ///< Null for a descriptor.
    pb::FileDescriptorProto proto;        ///< The parser remembers places by its address.
  };

  Unit& unit_of(const ProtoFile& file) { return units_.at(std::string(file.proto->name())); }

  ProtoFile& add(const std::string& name, const SchemaBlob& blob, const ProtoSource* source) {
    Unit& unit = units_[name];
    unit.file = &files_.emplace_back();
    unit.source = source;
    unit.proto.set_name(name);
    unit.file->blob = &blob;
    unit.file->proto = &unit.proto;
    return *unit.file;
  }

  void add_given(const ProtoSource& source) {
    const std::string name = paths_.name_of(source);
    const auto namesake = units_.find(name);
    if (namesake == units_.end()) {
      add(name, source.blob, &source);
    } else if (const SchemaBlob& other = namesake->second.source->blob;
               other.bytes != source.blob.bytes) {
      errors_.push_back({.code = ErrorCode::ConflictingSchema,
                         .message = concat(other.origin, " is also named ", name,
                                           source.root ? "; give the folder that holds both" : ""),
                         .origin = source.blob.origin});
    }
  }

  void add_import(const std::string& name) {
    if (units_.contains(name)) return;
    if (const auto path = paths_.find(name)) {
      ProtoSource& source = found_.emplace_back(ProtoSource{{path->string(), ""}});
      run_on(add(name, source.blob, &source),
             [&] { source = scan_proto_source(read_file(*path), path->string()); });
    } else if (const auto descriptor = descriptors_.find(name); descriptor != descriptors_.end()) {
      add(name, *descriptor->second, nullptr);
    }
  }

  /// Makes a failure of `work` the file's error.
  template <class Work>
  static void run_on(ProtoFile& file, const Work& work) {
    const Result<void> result = guarded(work);
    if (!result && !file.error) file.error.emplace(result.error()).origin = file.blob->origin;
  }

  void parse(ProtoFile& file) {
    if (file.error) return;
    const std::string name(file.proto->name());
    run_on(file, [&] {
      if (unit_of(file).source == nullptr) {
        parse_descriptor(*file.blob, *file.proto);
        return drop_uninterpreted_options(*file.proto);
      }
      if (!parser_.FindFileByName(name, file.proto)) {
        fail(ErrorCode::InvalidSchema, "it does not parse");
      }
      check_descriptor_size(*file.proto);
    });
    if (file.error) file.proto->Clear();
    file.proto->set_name(name);
    for (const auto& import : file.proto->dependency()) add_import(import);
  }

  /// A file whose import is broken stays unbuilt, and needs no error of its own.
  void build(ProtoFile& file) {
    if (!file.missing_imports.empty()) {
      file.error = {.code = ErrorCode::MissingImport,
                    .message = concat(file.proto->name(), " imports ", file.missing_imports.front(),
                                      ", which is under no import path"),
                    .origin = file.blob->origin};
    } else if (std::ranges::all_of(file.imports, &ProtoFile::descriptor)) {
      file.descriptor = pool_.BuildFileCollectingErrors(*file.proto, build_errors_);
    }
  }

  pb::io::ZeroCopyInputStream* Open(PbText name) override {
    const std::string& text = units_.at(std::string(name)).source->blob.bytes;
    return new pb::io::ArrayInputStream(text.data(), static_cast<int>(text.size()));
  }

  void ANYMSG_RECORD_ERROR(PbText name, int line, int column, PbText message) override {
    const Unit& unit = units_.at(std::string(name));
    if (unit.file->error) return;
    Error& error = unit.file->error.emplace(Error{.code = ErrorCode::InvalidSchema,
                                                  .message = std::string(message),
                                                  .origin = unit.file->blob->origin});
    if (line < 0 || unit.source == nullptr) return;
    const std::size_t shift = line == 0 ? unit.source->added_columns : 0;
    error.line = line + 1;
    error.column = std::max(static_cast<std::size_t>(column), shift) - shift + 1;
  }

  std::vector<Error>& errors_;
  BlobsByName descriptors_;
  ImportPaths paths_;
  std::deque<ProtoSource> found_;  // Those that were not given, only imported.
  std::deque<ProtoFile> files_;
  std::map<std::string, Unit> units_;
  pb::compiler::SourceTreeDescriptorDatabase parser_{this};
  // Asking for it before parsing is what makes the parser remember places.
  pb::DescriptorPool::ErrorCollector* build_errors_ = parser_.GetValidationErrorCollector();
  pb::DescriptorPool pool_;
};

}  // namespace

std::vector<SchemaBlob> compile_proto_sources(const SchemaSources& sources,
                                              std::vector<Error>& errors) {
  if (sources.proto_sources.empty()) return {};
  return Compiler(sources, errors).run();
}

}  // namespace anymsg::detail
