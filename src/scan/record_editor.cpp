#include "scan/record_editor.hpp"

#include <algorithm>

#include "path/editor.hpp"

namespace anymsg::detail {
namespace {

ScanPlan plan_of(const MessageType& type, ScanState& scan, const EditChoice& choice) {
  const ScanOptions options{.each = choice.each,
                            .decode = choice.decode,
                            .where = choice.where,
                            .read = scan.options.read};
  ScanPlan plan = compile_plan(type, options, scan.schemas, scan.notifier);
  // What encloses the elements would be unpacked and packed again for each of them.
  const auto is_plain = [](const PathStep& step) {
    return step.routes == nullptr && step.payload_type == nullptr && step.decoded_type == nullptr;
  };
  if (!std::ranges::all_of(plan.scope.each, is_plain)) {
    fail(ErrorCode::Unsupported, "path ", excerpt(choice.each),
         ": the elements to edit cannot lie in an Any or in decoded bytes, nor be sought with "
         "\"..\"");
  }
  return plan;
}

}  // namespace

RecordEditor::RecordEditor(Outlet& outlet, const std::vector<Edit>& edits, const EditChoice& choice)
    : outlet_(outlet),
      edits_(edits),
      choice_(choice),
      tallies_(edits.size()),
      first_(&typed_for(outlet.scan.plan().scope.message.type)) {
  if (outlet.input_format.base() == BaseFormat::Mcap) return;
  if (!choice.topics.empty() && outlet.format.base() != BaseFormat::Mcap) {
    fail(ErrorCode::InvalidValue, "the input is no recording, so it has no topics");
  }
  for (const Tally& tally : tallies_) {
    if (tally.first_fault) throw Failure(*tally.first_fault);
  }
}

const RecordEditor::Typed& RecordEditor::typed_for(const MessageType& type) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = by_type_.find(type); known != by_type_.end()) return known->second;
  Typed& typed =
      by_type_.emplace(type, Typed{guarded([&] { return plan_of(type, outlet_.scan, choice_); })})
          .first->second;
  for (std::size_t index = 0; index < edits_.size(); ++index) {
    const auto compile = [&] { return ScopedEdit(typed.plan->scope, edits_[index]); };
    const Result<ScopedEdit>& edit =
        typed.edits.emplace_back(typed.plan ? guarded(compile) : typed.plan.error());
    Tally& tally = tallies_[index];
    tally.is_compiled = tally.is_compiled || edit.has_value();
    if (!edit && !tally.first_fault) tally.first_fault = edit.error();
  }
  return typed;
}

bool RecordEditor::is_chosen(const ScanPlan& plan, MessageView message,
                             const RecordOrigin& origin) {
  if (chosen_count_ == choice_.limit ||
      (plan.filter != nullptr && !plan.filter->matches(message, origin))) {
    return false;
  }
  if (choice_.limit) ++chosen_count_;
  if (!has_chosen_) has_chosen_ = true;
  return true;
}

std::vector<std::vector<PathStep>> RecordEditor::choose(const ScanPlan& plan, MessageView record,
                                                        const RecordOrigin& origin) {
  std::vector<std::vector<PathStep>> ways;
  if (plan.scope.each.empty()) {
    ways.resize(is_chosen(plan, record, origin) ? 1 : 0);
    return ways;
  }
  EnclosingRecord enclosing(plan.scope, record);
  for (std::size_t index = 0; index < enclosing.size(); ++index) {
    if (!is_chosen(plan, enclosing.go_to(index), enclosing.origin_within(origin))) continue;
    std::vector<PathStep>& way = ways.emplace_back(plan.scope.each);
    for (std::size_t at = 0; at < way.size(); ++at) {
      if (way[at].selector != Selector::None) {
        way[at] = exact_step({.field = way[at].field}, enclosing.positions()[at]);
      }
    }
  }
  return ways;
}

/// JSON spells bytes in base64, which a word in quotes may well be by accident.
void RecordEditor::warn_of_base64(const PlainEdit& edit, MessageView record) const {
  const std::string value = edit.value.value_or("");
  if (value.size() < 3 || !value.starts_with('"') || !value.ends_with('"')) return;
  const std::string word = value.substr(1, value.size() - 2);
  if (!std::ranges::all_of(word, [](char c) { return is_word(c) || c == '-'; })) return;
  const std::vector<PathMatch> matches = edit.path.find(record);
  if (matches.empty() || matches[0].field.kind() != Kind::Bytes) return;
  outlet_.scan.notifier->warn(edit.path.text(), ": ", value,
                              " was read as base64; write text:", word,
                              " for that very text, or base64:", word);
}

std::size_t RecordEditor::make(const PlainEdit& edit, DynamicMessage& record) {
  if (!outlet_.writes_text()) return make_edit(edit, record, nullptr);
  for (const PathMatch& match : edit.path.find(record)) outlet_.losses.forget(match.path);
  std::vector<DroppedValue> dropped;
  const std::size_t count = make_edit(edit, record, &dropped);
  outlet_.losses.add(dropped);
  return count;
}

std::vector<PlainEdit> RecordEditor::edit(DynamicMessage& record, const RecordOrigin& origin,
                                          const std::function<void()>& before_change) {
  std::vector<PlainEdit> made;
  const Publication* const published = origin.publication;
  // Any path fits JSON, so one that is meant for another topic would add a key to it.
  const bool adds_no_key =
      published != nullptr && choice_.topics.empty() && published->channel->encoding == "json";
  const auto make_and_note = [&](const PlainEdit& edit) -> std::size_t {
    if (adds_no_key && edit.path.find(record).empty()) return 0;
    if (made.empty() && before_change) before_change();
    return make(made.emplace_back(edit), record);
  };
  if (published != nullptr && !choice_.topics.empty() &&
      std::ranges::count(choice_.topics, published->channel->topic) == 0) {
    return made;
  }
  const Typed& typed = published != nullptr ? typed_for(record.type()) : *first_;
  if (std::ranges::none_of(typed.edits, &Result<ScopedEdit>::has_value)) return made;
  for (const std::vector<PathStep>& way : choose(*typed.plan, record, origin)) {
    for (std::size_t index = 0; index < edits_.size(); ++index) {
      if (!typed.edits[index] || typed.edits[index]->apply(record, way, make_and_note) == 0) {
        continue;
      }
      std::atomic<bool>& has_matched = tallies_[index].has_matched;
      if (!has_matched && !has_matched.exchange(true)) warn_of_base64(made.back(), record);
    }
  }
  return made;
}

void RecordEditor::check_matches() const {
  const auto refuse = [&](const auto&... parts) {
    throw Failure({.code = ErrorCode::InvalidValue,
                   .message = concat(parts...),
                   .origin = outlet_.scan.sources.front().label()});
  };
  for (const Tally& tally : tallies_) {
    if (!tally.is_compiled && tally.first_fault) throw Failure(*tally.first_fault);
  }
  if (!has_chosen_ && choice_.limit == 0U) {
    refuse(outlet_.scan.notifier->option("limit", "0"), " leaves no record to edit");
  }
  if (!has_chosen_ && choice_.where) refuse("no record passes the filter ", *choice_.where);
  for (std::size_t index = 0; index < edits_.size(); ++index) {
    if (!tallies_[index].has_matched) refuse("nothing matches ", edits_[index].path);
  }
}

}  // namespace anymsg::detail
