#pragma once

#include <string>

#include <anymsg/message.hpp>
#include <anymsg/result.hpp>

#include "arguments.hpp"

namespace anymsg::cli {

/// From `--to`, or else the extension of `-o`, or else like the first input.
Format output_format(const Arguments& arguments);

/// Appends one message.
Result<void> append_message(std::string& out, const MessageView& message, Format format,
                            const Arguments& arguments);

/// The size of the unknown fields, at every depth.
std::size_t unknown_size(const MessageView& message);

/// Writes the command's result, with a warning if the format cannot carry all of it.
void write_message(const MessageView& message, const Arguments& arguments);

}  // namespace anymsg::cli
