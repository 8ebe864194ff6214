#include "scan/scoped_edit.hpp"

#include "base/file.hpp"
#include "base/hex.hpp"
#include "edit/binary_patch.hpp"
#include "message/access.hpp"
#include "path/editor.hpp"
#include "select/find.hpp"

namespace anymsg::detail {
namespace {

FieldPath path_of(CompiledPath path) {
  return Access::handle<FieldPath>(std::make_shared<const CompiledPath>(std::move(path)));
}

bool is_decoded(const PathStep& step) { return step.decoded_type != nullptr; }

/// Spells out the bytes that `file:NAME` stands for, where the path leads to bytes.
void read_named_file(PlainEdit& edit) {
  constexpr std::string_view prefix = "file:";
  const auto takes_bytes = [](const PathStep& last) {
    return last.payload_type == nullptr &&
           HeldValue::takes_bytes(*last.field, last.selector != Selector::None);
  };
  if (!edit.value || !edit.value->starts_with(prefix) ||
      !always_ends_in(Access::compiled(edit.path).steps, takes_bytes)) {
    return;
  }
  const std::string bytes = read_file(edit.value->substr(prefix.size()));
  edit.value = "hex:";
  append_hex(*edit.value, bytes);
}

/// Reads the value once for all records. Null if each edit must do so itself: because the value
/// depends on the place, or because there is a fault or a loss to report.
std::unique_ptr<const HeldValue> read_value_of(const PlainEdit& edit) {
  const PathStep& last = Access::compiled(edit.path).steps.back();
  if (!edit.value || last.routes != nullptr) return nullptr;
  std::vector<DroppedValue> dropped;
  Result<HeldValue> value = guarded([&] { return value_in_json(*edit.value, &dropped)(last); });
  return value && dropped.empty() ? std::make_unique<HeldValue>(*std::move(value)) : nullptr;
}

}  // namespace

ScopedEdit::ScopedEdit(const Scope& scope, const Edit& edit)
    : scope_(scope),
      whole_{path_of(compile_path(scope.message.type, edit.path, Subscripts::Needed,
                                  scope.message.decodings())),
             edit.value} {
  if (scope.message.decode && Access::compiled(whole_.path).steps.back().routes != nullptr) {
    fail(ErrorCode::Unsupported, "path ", excerpt(edit.path),
         ": an edit cannot seek with \"..\" where bytes are decoded; spell out the way");
  }
  read_named_file(whole_);
  value_ = read_value_of(whole_);
  whole_.known = value_.get();
}

std::size_t ScopedEdit::apply(MessageView record, Steps element,
                              const std::function<std::size_t(const PlainEdit&)>& make) const {
  const std::vector<PathStep>& own = Access::compiled(whole_.path).steps;
  if (element.empty() && std::ranges::none_of(own, is_decoded)) return make(whole_);
  std::vector<PathStep> steps(element.begin(), element.end());
  steps.insert(steps.end(), own.begin(), own.end());
  return apply_from(record, steps, 0, make);
}

std::size_t ScopedEdit::apply_from(MessageView message, Steps steps, std::size_t start,
                                   const std::function<std::size_t(const PlainEdit&)>& make) const {
  const auto from_here = [&](std::vector<PathStep> rest) {
    return path_of({message.type(), std::string(text()), std::move(rest)});
  };
  const Steps rest = steps.subspan(start);
  const auto into = std::ranges::find_if(rest, is_decoded);
  if (into == rest.end()) {
    return make({from_here({rest.begin(), rest.end()}), whole_.value, whole_.known});
  }

  std::vector<PathStep> to_bytes(rest.begin(), into + 1);
  to_bytes.back().decoded_type = nullptr;
  const std::size_t inside = start + to_bytes.size();
  const DecodedPath* const decoding = decoding_at(scope_.record.decodings(), steps.first(inside));
  if (decoding == nullptr || &Access::def(decoding->type) != into->decoded_type) return 0;
  std::vector<PlainEdit> edits;
  std::size_t count = 0;
  const auto edit_value = [&](const Match& match) {
    DynamicMessage payload = within(match.place.path(), [&] {
      return value_or_fail(decoding->read(match.value.as<std::string_view>()));
    });
    EditIntent intent;
    const std::size_t found = apply_from(payload, steps, inside, [&](const PlainEdit& edit) {
      intent.add(edit.path, !edit.value);
      return make_edit(edit, payload, nullptr);
    });
    if (found == 0) return true;
    count += found;
    std::string value = "hex:";
    const std::optional<Pieces> patched =
        decoding->is_plain_binary
            ? patch_binary(match.value.as<std::string_view>(), payload, intent, {})
            : std::nullopt;
    append_hex(value, patched ? patched->joined() : value_or_fail(decoding->write(payload)));
    edits.push_back({from_here(exact_path(match.place)), value});
    return true;
  };
  for_each_match(Access::node(message), Access::type(message), to_bytes,
                 {.takes_absent = whole_.value.has_value()}, edit_value);
  for (const PlainEdit& edit : edits) make(edit);
  return count;
}

std::size_t make_edit(const PlainEdit& edit, MessageRef message,
                      std::vector<DroppedValue>* dropped) {
  if (edit.known != nullptr) {
    return edit_from_input(message, Access::compiled(edit.path), nullptr, {.value = edit.known});
  }
  return edit.value ? value_or_fail(edit.path.set_json(message, *edit.value, dropped))
                    : edit.path.clear(message);
}

}  // namespace anymsg::detail
