#include <algorithm>
#include <atomic>
#include <cctype>
#include <deque>

#include <anymsg/field_path.hpp>
#include <anymsg/source_edit.hpp>

#include "commands.hpp"
#include "conversion.hpp"
#include "report.hpp"
#include "splitting.hpp"

namespace anymsg::cli {
namespace {

struct Edit {
  Edit(const FieldPath& path, std::optional<std::string> value)
      : path(path), value(std::move(value)) {}

  FieldPath path;
  std::optional<std::string> value;  ///< Absent if the edit clears the path.
  std::atomic<bool> has_matched = false;
};

std::deque<Edit> compile_edits(const MessageType& type, const SetCommand& command) {
  std::deque<Edit> edits;
  for (const std::string& path : command.clears) {
    edits.emplace_back(FieldPath::compile(type, path).value(), std::nullopt);
  }
  for (const std::string& assignment : command.assignments) {
    const auto [path, value] = split_assignment(assignment, "expected PATH=VALUE, found ");
    edits.emplace_back(FieldPath::compile(type, path).value(), value);
  }
  if (edits.empty()) throw CommandError("give at least one PATH=VALUE or --clear PATH");
  return edits;
}

/// JSON spells bytes in base64, which a word in quotes may well be by accident.
void warn_of_base64(const Edit& edit, MessageView message) {
  const std::string value = edit.value.value_or("");
  if (value.size() < 3 || !value.starts_with('"') || !value.ends_with('"')) return;
  const std::string word = value.substr(1, value.size() - 2);
  if (!std::ranges::all_of(
          word, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; })) {
    return;
  }
  const std::vector<PathMatch> matches = edit.path.find(message);
  if (matches.empty() || matches[0].field.kind() != Kind::Bytes) return;
  warn(std::string(edit.path.text())
           .append(": ")
           .append(value)
           .append(" was read as base64; write text:")
           .append(word)
           .append(" for that very text, or base64:")
           .append(word));
}

Result<void> apply(std::deque<Edit>& edits, DynamicMessage& message, TextLosses* losses) {
  for (Edit& edit : edits) {
    std::vector<DroppedValue> dropped;
    if (losses != nullptr) {
      for (const PathMatch& match : edit.path.find(message)) losses->forget(match.path);
    }
    const Result<std::size_t> count =
        edit.value
            ? edit.path.set_json(message, *edit.value, losses != nullptr ? &dropped : nullptr)
            : edit.path.clear(message);
    if (!count) return count.error();
    if (losses != nullptr) losses->add(dropped);
    if (*count > 0 && !edit.has_matched && !edit.has_matched.exchange(true)) {
      warn_of_base64(edit, message);
    }
  }
  return {};
}

/// Returns the edited document. If the edits cannot be made in place, it warns and returns nothing.
std::optional<std::string> edit_in_place(Input& input, const std::deque<Edit>& edits) {
  std::string document(input.reader().first_bytes());
  const RecordReadOptions& read = input.reader().options();
  const auto edit_document =
      input.reader().format().base() == BaseFormat::Json ? edit_json : edit_text;
  for (const Edit& edit : edits) {
    const Result<std::size_t> done = edit_document(document, edit.path, edit.value,
                                                   {.ignore_unknown = read.ignore_unknown,
                                                    .limits = read.limits,
                                                    .hex_fields = read.hex_fields});
    if (done) continue;
    warn(input.name() + ": it is written anew, since " + done.error().message);
    return std::nullopt;
  }
  return document;
}

bool keeps_layout(const SetCommand& command, std::optional<BaseFormat> format) {
  return !command.discard_unknown &&
         (format == BaseFormat::Text || (format == BaseFormat::Json && !command.has_json_style));
}

/// `set` reads every record, and accepts missing required fields, since an edit may supply them.
InputFlags flags_for(const SetCommand& command) {
  InputFlags flags = command.input.allowing_partial();
  flags.where.reset();
  flags.limit.reset();
  if (command.input.limit) flags.jobs = 1;
  return flags;
}

}  // namespace

ExitStatus run(const SetCommand& command) {
  Conversion conversion(command, flags_for(command));
  std::deque<Edit> edits = compile_edits(conversion.type(), command);
  Selection selection(conversion.type(), command.input);
  const auto check_matches = [&] {
    for (const Edit& edit : edits) {
      if (!edit.has_matched) {
        throw CommandError(no_match(command.input.files.front(), edit.path.text()));
      }
    }
  };

  const bool is_stream = conversion.inputs().first().reader().format().is_stream();
  const auto edit_message = [&](DynamicMessage& message) {
    Result<void> result;
    if (selection.left > 0 && (!selection.filter || selection.filter->matches(message))) {
      if (command.input.limit) --selection.left;
      result = apply(edits, message, conversion.writes_text() ? &conversion.losses() : nullptr);
    }
    if (result && !is_stream) check_matches();  // Before anything is written.
    return result;
  };
  if (keeps_layout(command, conversion.shared_format())) {
    DynamicMessage message(conversion.type());
    const std::unique_ptr<Input> input = conversion.read_only(message);
    edit_message(message).value();
    const bool is_whole = command.input.read.allow_partial || message.is_initialized();
    const std::optional<std::string> document =
        is_whole ? edit_in_place(*input, edits) : std::nullopt;
    document ? conversion.write_document(*document) : conversion.write_one(message, input->name());
  } else {
    conversion.write_all(edit_message);
  }
  check_matches();
  conversion.commit();
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
