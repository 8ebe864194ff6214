#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "message_source.hpp"

namespace anymsg::cli {

/// Appends what a message becomes. `record` is 0 outside a stream. It may run on several threads.
using Transform =
    std::function<Result<void>(DynamicMessage& message, std::uint64_t record, std::string& out)>;
using Sink = std::function<void(std::string_view)>;

/// Passes the results to `sink` in order, using `--jobs` threads on a stream.
void transform_all(MessageSource& source, const MessageType& type, const Arguments& arguments,
                   const Transform& transform, const Sink& sink);

}  // namespace anymsg::cli
