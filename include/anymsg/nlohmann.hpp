// An opt-in bridge to nlohmann/json, in ProtoJSON's shape. It passes through text, so it works with
// whichever version of nlohmann/json the program has, and with `nlohmann::ordered_json`.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include <anymsg/json.hpp>

namespace anymsg {

template <class Json = nlohmann::json>
Result<Json> to_nlohmann(MessageArg message, const JsonWriteOptions& options = {}) {
  const Result<std::string> text = to_json(message, options);
  if (!text) return text.error();
  return Json::parse(*text);
}

/// Errors give a path, but no line or column.
template <class Json = nlohmann::json>
Result<DynamicMessage> from_nlohmann(const MessageType& type, const Json& json,
                                     const JsonParseOptions& options = {}) {
  std::string text;
  try {
    text = json.dump();
  } catch (const typename Json::type_error& error) {
    return Error{.code = ErrorCode::InvalidUtf8, .message = error.what()};
  }
  Result<DynamicMessage> message = parse_json(type, text, options);
  if (message) return message;
  Error error = message.error();
  error.line = error.column = std::nullopt;
  return error;
}

}  // namespace anymsg
