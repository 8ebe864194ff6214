#include "unknown_data.hpp"

#include <anymsg/any.hpp>

#include "report.hpp"

namespace anymsg::cli {
namespace {

std::size_t unknown_size_of_payload(MessageView any) try {
  const Result<DynamicMessage> payload = unpack_any(any, {.allow_partial = true});
  return payload ? unknown_size(*payload, AnyPayloads::Count) : 0;
} catch (const UsageError&) {
  return 0;  // The user's own Any, with other fields.
}

}  // namespace

std::size_t unknown_size(MessageView message, AnyPayloads payloads) {
  std::size_t size = message.unknown_fields().bytes().size();
  const auto add = [&](const Value& child) {
    size += unknown_size(child.as<MessageView>(), payloads);
  };
  for (const auto [field, value] : message.present_fields()) {
    if (payloads == AnyPayloads::Count && field.full_name() == "google.protobuf.Any.value") {
      size += unknown_size_of_payload(message);
    }
    if (field.kind() != Kind::Message) continue;
    if (field.is_map()) {
      for (const MapEntry entry : value.as<MapView>()) add(entry.value);
    } else if (field.is_list()) {
      for (const Value element : value.as<ListView>()) add(element);
    } else {
      add(value);
    }
  }
  return size;
}

void warn_of_unseen_data(MessageView message, const std::string& place) {
  if (message.type().family() != Family::FlatBuffers || unknown_size(message) == 0) return;
  warn(place +
       ": it has data that the schema does not describe, which `anymsg dump` notes under "
       "\"@unknown\"");
}

}  // namespace anymsg::cli
