#include "splitting.hpp"

#include <sstream>

#include "report.hpp"

namespace anymsg::cli {

std::size_t find_bare(std::string_view text, char wanted, Brackets brackets) {
  char closer = '\0';
  std::size_t open_brackets = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (closer != '\0') {
      if (c == '\\') ++at;
      if (c == closer) closer = '\0';
    } else if (c == '"' || c == '\'') {
      closer = c;
    } else if (c == wanted && open_brackets == 0) {
      return at;
    } else if (c == '[' && brackets == Brackets::Skip) {
      ++open_brackets;
    } else if (c == ']' && open_brackets > 0) {
      --open_brackets;
    }
  }
  return text.npos;
}

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     const std::string& usage) {
  const std::size_t equals = find_bare(text, '=', Brackets::Skip);
  if (equals == text.npos) throw CommandError(usage + text);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<std::string> split_list(const std::string& list, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(list);
  for (std::string part; std::getline(in, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

}  // namespace anymsg::cli
