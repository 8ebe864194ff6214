#pragma once

#include <string>
#include <string_view>

#include <anymsg/dynamic_message.hpp>
#include <anymsg/result.hpp>

#include "arguments.hpp"

namespace anymsg::cli {

/// From `--from`, or else the extension, or else binary.
Format input_format(const std::string& path, const Arguments& arguments);

/// A whole file, or standard input for `-`.
std::string read_bytes(const std::string& path, const Limits& limits);

/// Parses one message into `target`.
Result<void> merge_bytes(MessageRef target, std::string_view bytes, Format format,
                         const Arguments& arguments);

DynamicMessage read_message(const std::string& path, const MessageType& type,
                            const Arguments& arguments);

}  // namespace anymsg::cli
