#include <algorithm>

#include <anymsg/field_path.hpp>

#include "scan/outlet.hpp"

namespace anymsg::detail {
namespace {

/// Whether a field outside any list or map holds something else than its default.
bool is_set(MessageView message, const std::string& path) {
  if (path.find('[') != path.npos) return false;  // Elements are added, not merged.
  const Result<FieldPath> compiled = FieldPath::compile(message.type(), path);
  return compiled && std::ranges::any_of(compiled->find(message), [](const PathMatch& match) {
           return match.value != match.field.default_value();
         });
}

}  // namespace

void write_merged(Outlet& outlet, const MergeOptions& options) {
  ScanState& scan = outlet.scan;
  scan.accepts_partial = true;
  scan.losses = &outlet.losses;
  DynamicMessage merged(scan.plan().scope.message.type);
  DynamicMessage next(merged.type());
  std::optional<Record> first;
  std::set<std::string> defaults;
  std::set<std::string> overruled;
  // The first message is kept rather than copied, so it cannot borrow. A FlatBuffer must, since
  // copies of its shared strings could exceed the memory budget of a parse.
  bool keeps_next = merged.type().family() == Family::Protobuf;
  while (const RecordOrigin* const origin =
             value_or_fail(scan.next(next, {.borrow = !keeps_next}))) {
    if (std::exchange(keeps_next, false)) {
      std::swap(merged, next);
    } else {
      first ? merge(merged, next, options) : merged.merge_from(next);
    }
    if (!first) first = {.envelope = origin->bytes != nullptr ? origin->bytes->envelope : nullptr};
    for (const std::string& field : std::exchange(outlet.losses.defaults, {})) {
      if (!is_set(merged, field)) {
        defaults.insert(field);
      } else if (!options.mask && overruled.insert(field).second) {
        scan.notifier->say(
            NoticeKind::Loss, scan.input().source().label(), ": ", field,
            ": it does not replace the earlier value, since this schema cannot tell its "
            "default value from absence");
      }
    }
  }
  std::erase_if(defaults, [&](const std::string& field) { return is_set(merged, field); });
  outlet.losses.defaults = std::move(defaults);
  outlet.write(merged, {.bytes = first ? &*first : nullptr});
}

}  // namespace anymsg::detail
