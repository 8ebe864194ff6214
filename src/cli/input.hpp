// Reading a file that holds one message.
#pragma once

#include <string>
#include <string_view>

#include <anymsg/dynamic_message.hpp>
#include <anymsg/result.hpp>

#include "arguments.hpp"

namespace anymsg::cli {

/// From `--from`, or else the extension, or else the binary format of the type's family.
Format input_format(const std::string& path, const MessageType& type, const Arguments& arguments);

/// A whole file, or standard input for `-`.
std::string read_bytes(const std::string& path, const Limits& limits);

/// An error comes with a hint if the bytes look like another format.
Result<void> merge_bytes(MessageRef target, std::string_view bytes, Format format,
                         const Arguments& arguments);

/// Empty, or a sentence to append that names the `--from` that the bytes seem to need.
std::string format_hint(std::string_view bytes, const MessageType& type, Format tried);

}  // namespace anymsg::cli
