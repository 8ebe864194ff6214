#include "report.hpp"

#include <cstdio>

namespace anymsg::cli {
namespace {

void print_line(std::string_view level, std::string_view text) {
  const std::string line = std::string("anymsg: ").append(level).append(printable(text)) + '\n';
  static_cast<void>(std::fputs(line.c_str(), stderr));  // There is nowhere to report a failure.
}

}  // namespace

std::string printable(std::string_view text) {
  return Error{.message = std::string(text)}.to_string();
}

void warn(std::string_view text) { print_line("warning: ", text); }

void report_error(std::string_view text) { print_line("", text); }

}  // namespace anymsg::cli
