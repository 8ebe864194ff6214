// Paths and the JSON values set through them: a path, a line feed, and a value.
#include <anymsg/diff.hpp>
#include <anymsg/field_path.hpp>
#include <anymsg/merge.hpp>

#include "fuzz/fuzz.hpp"

namespace anymsg::test {

void fuzz(std::string_view input) {
  static const std::array samples{
      modern(read_file(SOURCE_ROOT "/tests/fuzz/seeds/Modern.txtpb")),
      make("Legacy", read_file(SOURCE_ROOT "/tests/fuzz/seeds/Legacy.txtpb")),
      make("Known", read_file(SOURCE_ROOT "/tests/fuzz/seeds/Known.txtpb"))};
  const DynamicMessage& sample = samples.at(take_choice(input, samples.size()));
  const std::string text(input.substr(0, input.find('\n')));
  const std::string value(input.substr(std::min(text.size() + 1, input.size())));
  DynamicMessage message = sample;
  if (const auto mask = FieldMask::compile(sample.type(), {text})) {
    merge(message, sample, {.mask = *mask});
  }
  static_cast<void>(diff(sample, message, {.keys = {{text, value}}}));

  const auto path = FieldPath::compile(sample.type(), text);
  if (!path) return;
  const Result<std::size_t> count = path->set_json(message, value);
  for (const PathMatch& match : path->find(message)) {
    require(FieldPath::compile(sample.type(), match.path).value().find(message).size() == 1,
            "a match names itself");
  }
  static_cast<void>(
      diff(sample, message, {.ignore = {text}, .tolerance = 1, .inside_any = true}).value());
  if (count) path->clear(message);
  check_laws(message);
}

}  // namespace anymsg::test
