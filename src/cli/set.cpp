#include <atomic>
#include <deque>

#include <anymsg/field_path.hpp>

#include "commands.hpp"
#include "input.hpp"
#include "message_output.hpp"
#include "report.hpp"
#include "schemas.hpp"

namespace anymsg::cli {
namespace {

struct Edit {
  Edit(const FieldPath& path, std::optional<std::string> value)
      : path(path), value(std::move(value)) {}

  FieldPath path;
  std::optional<std::string> value;  ///< Nothing, to clear.
  std::atomic<bool> has_matched = false;
};

/// The first position of `wanted` that is outside quotes, and also outside brackets if so asked.
std::size_t find_bare(std::string_view text, char wanted, bool skips_brackets) {
  char closer = '\0';
  bool is_in_brackets = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (closer != '\0') {
      if (c == '\\') ++at;
      if (c == closer) closer = '\0';
    } else if (c == '"' || c == '\'') {
      closer = c;
    } else if (c == '[' || c == ']') {
      is_in_brackets = skips_brackets && c == '[';
    } else if (c == wanted && !is_in_brackets) {
      return at;
    }
  }
  return text.npos;
}

std::deque<Edit> compile_edits(const MessageType& type, const Arguments& arguments) {
  std::deque<Edit> edits;
  for (const std::string& path : arguments.clears) {
    edits.emplace_back(FieldPath::compile(type, path).value(), std::nullopt);
  }
  for (const std::string& assignment : arguments.assignments) {
    const std::size_t equals = find_bare(assignment, '=', true);
    if (equals == assignment.npos) throw CommandError("expected PATH=VALUE, found " + assignment);
    edits.emplace_back(FieldPath::compile(type, assignment.substr(0, equals)).value(),
                       assignment.substr(equals + 1));
  }
  if (edits.empty()) throw CommandError("give at least one PATH=VALUE or --clear PATH");
  return edits;
}

Result<void> apply(std::deque<Edit>& edits, DynamicMessage& message) {
  for (Edit& edit : edits) {
    const Result<std::size_t> count =
        edit.value ? edit.path.set_json(message, *edit.value) : edit.path.clear(message);
    if (!count) return count.error();
    if (*count > 0 && !edit.has_matched) edit.has_matched = true;
  }
  return {};
}

}  // namespace

ExitStatus run_set(const Arguments& arguments) {
  const MessageType type = load_type(arguments);
  std::deque<Edit> edits = compile_edits(type, arguments);
  const std::string& path = arguments.files.front();
  const auto check_matches = [&] {
    for (const Edit& edit : edits) {
      if (!edit.has_matched) throw CommandError(no_match(path, edit.path.text()));
    }
  };

  const Arguments lenient = arguments.allowing_partial();  // An edit may supply what is missing.
  MessageSource source(path, type, lenient);
  bool has_comments = false;
  source.inspect_bytes = [&](std::string_view bytes) {
    has_comments = input_format(path, type, arguments) == Format::Text &&
                   find_bare(bytes, '#', false) != bytes.npos;
  };
  MessageOutput output(type, arguments);
  output.write_all(source, [&](DynamicMessage& message) {
    Result<void> result = apply(edits, message);
    if (result && source.reader() == nullptr) check_matches();  // Before anything is written.
    return result;
  });
  check_matches();
  output.commit();
  if (has_comments) warn(display_name(path) + ": its comments are not in the output");
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
