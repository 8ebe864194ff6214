// Edits that leave the rest of a file as it is: the records that are not chosen are copied, and
// the others are changed in place.
#include <anymsg/source_edit.hpp>

#include "edit/binary_patch.hpp"
#include "flatbuffers/codec.hpp"
#include "format/record_codec.hpp"
#include "scan/record_editor.hpp"
#include "select/find.hpp"

namespace anymsg::detail {
namespace {

/// Whether the record is binary, and serializing its message gives the same bytes. The end of
/// `scratch` is used for that, and left as it was.
bool is_as_written_anew(const Record& record, MessageView message, std::string& scratch) {
  if (codec_of(base_of(record), message.type()) != BaseFormat::Binary) return false;
  const std::size_t start = scratch.size();
  const bool is_same = append_binary(scratch, message, {.allow_partial = true}) &&
                       std::string_view(scratch).substr(start) == record.bytes;
  scratch.resize(start);
  return is_same;
}

/// Serializing would leave out a zero that was set, and change the rest of an Any's payload.
bool survives_rewriting(const PlainEdit& edit, MessageView edited) {
  const Steps steps = Access::compiled(edit.path).steps;
  if (may_enter_any(steps)) return false;
  bool has_match = false;
  const auto is_set = [&](const Match& match) { return has_match = match.is_set; };
  return !edit.value ||
         (for_each_match(Access::node(edited), Access::type(edited), steps, {}, is_set) &&
          has_match);
}

class FileEditor {
 public:
  FileEditor(Outlet& outlet, const std::vector<Edit>& edits, const EditChoice& choice)
      : outlet_(outlet),
        scan_(outlet.scan),
        editor_(outlet, edits, choice),
        edit_count_(edits.size()),
        is_stream_(outlet.input_format.is_stream()),
        is_document_(Format(outlet.input_format.codec()).is_text()) {
    if (scan_.sources.size() != 1) {
      fail(ErrorCode::Unsupported, "edits are made in one file, and there are ",
           scan_.sources.size());
    }
    scan_.accepts_partial = true;  // An edit may supply a required field.
    if (choice.limit || outlet.writes_text()) scan_.options.jobs = 1;
  }

  void run() {
    if (!keeps_input()) {
      outlet_.write_all([this](DynamicMessage& message, const RecordOrigin& origin) {
        return guarded([&] { edit(message, origin); });
      });
    } else if (is_stream_) {
      edit_stream();
    } else {
      edit_document();
    }
    editor_.check_matches();
  }

 private:
  /// Whether what is not edited is copied, since no option asks for it to be written anew.
  [[nodiscard]] bool keeps_input() const {
    const WriterOptions& options = outlet_.options;
    const ScanOptions& reading = scan_.options;
    const bool changes_form =
        outlet_.format.with_wrappers({}) != outlet_.input_format.with_wrappers({}) ||
        options.discard_unknown || options.envelope != Envelope();
    const bool gives_records_whole =
        reading.each.empty() && reading.decode.empty() && !reading.where && !reading.limit &&
        !reading.redacts() && options.log_time.empty() && (reading.read.keep_source || !is_stream_);
    if (changes_form || !gives_records_whole) return false;
    return is_document_ ? outlet_.writes_text() || !options.json : !options.deterministic;
  }

  std::vector<PlainEdit> edit(DynamicMessage& message, const RecordOrigin& origin,
                              const std::function<void()>& before_change = {}) {
    std::vector<PlainEdit> made = editor_.edit(message, origin, before_change);
    if (!is_stream_) editor_.check_matches();  // Before anything is written.
    return made;
  }

  void warn_of_rewriting(const Record& record, std::string_view cause) {
    if (has_warned_.exchange(true)) return;
    scan_.notifier->say(
        NoticeKind::Loss, scan_.sources.front().label(),
        record.number > 0 ? concat(": record ", record.number, " and any like it are") : ": it is",
        " written anew, since ", cause);
  }

  /// Makes the edits again, in the bytes of a message. It returns nothing if they cannot be made in
  /// place, or if `edited` cannot be written at all.
  std::optional<Pieces> edit_in_place(const Record& record, MessageView edited,
                                      const std::vector<PlainEdit>& edits) {
    if (!edits.empty() && !scan_.options.read.allow_partial && !edited.is_initialized()) {
      return std::nullopt;
    }
    const BaseFormat codec = codec_of(base_of(record), edited.type());
    if (codec == BaseFormat::Binary) return edit_wire(record, edited, edits);
    if (codec != BaseFormat::FlatBuffer) {
      std::optional<std::string> document = edit_source(record, codec, edits);
      return document ? std::optional(Pieces(*std::move(document))) : std::nullopt;
    }
    FlatBufferParseOptions options = flatbuffer_options(scan_.options.read);
    options.size_prefixed =
        options.size_prefixed || base_of(record) == BaseFormat::FlatBufferStream;
    options.ignore_identifier = options.ignore_identifier || record.publication.channel != nullptr;
    std::optional<std::string> buffer = patch_flatbuffer(record.bytes, edited, options);
    if (!buffer) return std::nullopt;
    const std::string_view rest = record.bytes.substr(buffer->size());
    Pieces pieces(*std::move(buffer));
    pieces.borrow(rest);
    return pieces;
  }

  std::optional<Pieces> edit_wire(const Record& record, MessageView edited,
                                  const std::vector<PlainEdit>& edits) {
    EditIntent intent;
    for (const PlainEdit& edit : edits) intent.add(edit.path, !edit.value);
    std::optional<Pieces> bytes =
        patch_binary(record.bytes, edited, intent, scan_.options.read.limits);
    if (!bytes) warn_of_rewriting(record, "the edit cannot be made without changing other bytes");
    return bytes;
  }

  /// Edits text, JSON or YAML. If that cannot be done in place, it warns and returns nothing.
  std::optional<std::string> edit_source(const Record& record, BaseFormat codec,
                                         const std::vector<PlainEdit>& edits) {
    constexpr std::size_t most_reread = std::size_t{64} << 20;  // Each edit parses the text again.
    const RecordReadOptions& read = scan_.options.read;
    if (edits.size() > edit_count_ && edits.size() * record.bytes.size() > most_reread) {
      warn_of_rewriting(record, "it has too many places to edit one by one");
      return std::nullopt;
    }
    const bool is_line = outlet_.format.base() == BaseFormat::Lines && record.is_verbatim;
    const std::string_view line_end = is_line && record.bytes.ends_with('\r') ? "\r" : "";
    std::string document(record.bytes.substr(0, record.bytes.size() - line_end.size()));
    const auto edit_syntax = codec == BaseFormat::Text   ? edit_text
                             : codec == BaseFormat::Yaml ? edit_yaml
                                                         : edit_json;
    for (const PlainEdit& edit : edits) {
      const Result<std::size_t> done = edit_syntax(document, edit.path, edit.value,
                                                   {.ignore_unknown = read.ignore_unknown,
                                                    .limits = read.limits,
                                                    .hex_fields = scan_.options.hex_fields});
      if (done) continue;
      warn_of_rewriting(record, done.error().message);
      return std::nullopt;
    }
    // The text becomes one line again, and then a comment would take in all that follows it.
    if (is_line && document.find('\n') != document.npos &&
        find_bare(document, '#') != document.npos) {
      warn_of_rewriting(record, "a field cannot be added after the comment in its line");
      return std::nullopt;
    }
    while (is_line && document.ends_with('\n')) document.pop_back();
    return document.append(line_end);
  }

  void edit_document() {
    Outlet::OnlyMessage only = outlet_.read_only();
    const std::vector<PlainEdit> made = edit(only.message, only.origin());
    const std::optional<Pieces> edited = edit_in_place(only.record, only.message, made);
    if (!edited) return outlet_.write(only.message, only.origin());
    outlet_.losses = {};
    outlet_.write_encoded(*edited, only);
  }

  /// A record that is skipped could take a bracket of the array with it, so then none is kept.
  [[nodiscard]] bool keeps_gaps() const {
    return !scan_.options.skip_bad || outlet_.format.base() != BaseFormat::JsonStream;
  }

  /// Appends a record of a stream of bare JSON, with the white space and punctuation around it.
  void append_json_record(std::string& out, const Record& record, const std::string& json) const {
    if (keeps_gaps()) {
      out += std::string(record.source)
                 .replace(record.source.rfind(record.bytes), record.bytes.size(), json);
    } else {
      out += json.starts_with('[') ? '[' + json + "]\n" : json + '\n';
    }
  }

  void append_edited(std::string& out, DynamicMessage& message, const RecordOrigin& origin) {
    const Record& record = *origin.bytes;
    bool is_canonical = false;
    const auto check = [&] { is_canonical = is_as_written_anew(record, message, out); };
    const std::vector<PlainEdit> made = edit(message, origin, std::cref(check));
    const auto is_plain = [&](const PlainEdit& each) { return survives_rewriting(each, message); };
    // This gives the bytes that a patch would, at a fraction of the cost.
    if (is_canonical && std::ranges::all_of(made, is_plain)) {
      return value_or_fail(outlet_.append(out, message, origin));
    }
    const bool is_bare_json =
        outlet_.format.codec() == BaseFormat::Json && outlet_.format.contents() == nullptr;
    if (made.empty() && origin.publication != nullptr) {
      return value_or_fail(outlet_.append_encoded(out, record.bytes, message, origin));
    }
    if (made.empty() && !is_bare_json) return void(out += record.source);
    const std::optional<Pieces> edited = edit_in_place(record, message, made);
    if (is_bare_json) {
      const JsonWriteOptions anew{.allow_partial = scan_.options.read.allow_partial,
                                  .hex_fields = scan_.options.hex_fields};
      return append_json_record(out, record,
                                edited ? edited->joined() : value_or_fail(to_json(message, anew)));
    }
    if (!edited) return value_or_fail(outlet_.append(out, message, origin));
    // A YAML document has its own marker.
    if (outlet_.format.base() == BaseFormat::YamlStream) return void(out += edited->joined());
    value_or_fail(outlet_.append_encoded(out, edited->joined(), message, origin));
  }

  void edit_stream() {
    outlet_.write_transformed(
        [this](DynamicMessage& message, const RecordOrigin& origin, std::string& out) {
          return guarded([&] { append_edited(out, message, origin); });
        });
    if (keeps_gaps()) outlet_.write_records(scan_.input().reader().source_at_end());
    if (!has_warned_) outlet_.losses = {};
  }

  Outlet& outlet_;
  ScanState& scan_;
  RecordEditor editor_;
  std::size_t edit_count_;
  bool is_stream_;
  bool is_document_;  ///< The messages are text, JSON or YAML.
  std::atomic<bool> has_warned_ = false;
};

}  // namespace

void write_edited(Outlet& outlet, const std::vector<Edit>& edits, const EditChoice& choice) {
  FileEditor(outlet, edits, choice).run();
}

}  // namespace anymsg::detail

namespace anymsg {

EditChoice prepare_for_edits(ScanOptions& options, const std::vector<Edit>& edits) {
  EditChoice choice{std::exchange(options.each, {}), std::exchange(options.decode, {}),
                    std::exchange(options.where, {}), std::exchange(options.limit, {}),
                    std::exchange(options.read.recording.topics, {})};
  options.read.keep_source = true;
  const std::string start = choice.each.empty() ? "" : choice.each + '.';
  for (const Edit& edit : edits) options.uses.push_back({start + edit.path, edit.value});
  for (const std::string& text : choice.decode) {
    if (const auto sides = Assignment::parse(text)) {
      options.uses.push_back({start + sides->path, "hex:"});
    }
  }
  if (choice.where && start.empty()) options.uses.push_back({*choice.where});
  return choice;
}

}  // namespace anymsg
