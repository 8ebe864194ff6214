#pragma once

#include <cstdint>
#include <string>

#include <anymsg/message.hpp>

namespace anymsg::cli {

/// Count them only in a message that `to_json` accepts, which bounds their nesting.
enum class AnyPayloads : std::uint8_t { Skip, Count };

/// The size of the unknown fields, at every depth.
std::size_t unknown_size(MessageView message, AnyPayloads payloads = AnyPayloads::Skip);

/// Warns if a FlatBuffers message had data that its schema does not describe.
void warn_of_unseen_data(MessageView message, const std::string& place);

}  // namespace anymsg::cli
