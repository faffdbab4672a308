#include "layer/explain/source_text.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "support/text.h"

namespace claro::layer {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

using Tokens = std::vector<std::string_view>;

/// The tokens of each macro, and of each function or block at program scope, by its name.
std::multimap<std::string_view, Tokens> definitions_in(const Tokens& tokens) {
  std::multimap<std::string_view, Tokens> definitions;
  Tokens names, body;
  int braces = 0, parentheses = 0;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (*token == "#") {
      const auto end = std::find(token, tokens.end(), "\n");
      if (end - token > 2 && token[1] == "define") definitions.emplace(token[2], Tokens(token + 3, end));
      token = end - 1;
      continue;
    }
    if (*token == "\n") continue;
    if (braces == 0 && !body.empty()) {
      if (*token == "(" && parentheses == 0 && body.back() != "__attribute__") names.push_back(body.back());
      if (body.back() == "^" || (body.back() == "const" && body.size() > 1 && body.end()[-2] == "^"))
        names.push_back(*token);
    }
    body.push_back(*token);
    braces += (*token == "{") - (*token == "}");
    parentheses += (*token == "(") - (*token == ")");
    if (braces > 0 || (*token != "}" && *token != ";")) continue;
    for (const std::string_view name : names)
      if (is_word_character(name[0]) && name != "void" && name != "const") definitions.emplace(name, body);
    names.clear();
    body.clear();
    braces = parentheses = 0;
  }
  return definitions;
}

}  // namespace

Tokens tokens_of(std::string_view rest) {
  Tokens tokens;
  while (!rest.empty()) {
    size_t length = 1;
    if (rest.starts_with("//")) {
      length = rest.find('\n');
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if ((rest[0] == '"' || rest[0] == '\'') && literal_length(rest) != kNowhere) {
      length = literal_length(rest);
    } else if (rest[0] > ' ' || rest[0] == '\n') {
      length = std::max<size_t>(std::ranges::find_if_not(rest, is_word_character) - rest.begin(), 1);
      tokens.push_back(rest.substr(0, length));
    }
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return tokens;
}

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

std::string splice_lines(std::string_view text) {
  std::string spliced;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t end = text[at] == '\\' ? text.find_first_not_of(" \t\f\v", at + 1) : kNowhere;
    if (end == kNowhere || (text[end] != '\n' && text[end] != '\r'))
      spliced += text[at];
    else
      at = text.substr(end, 2) == "\r\n" || text.substr(end, 2) == "\n\r" ? end + 1 : end;
  }
  return spliced;
}

size_t literal_length(std::string_view text) {
  for (size_t at = 1; at < text.size() && text[at] != '\n' && text[at] != '\r'; at += text[at] == '\\' ? 2 : 1)
    if (text[at] == text[0]) return at + 1;
  return kNowhere;
}

uint32_t bytes_of_type(std::string_view name) {
  constexpr std::pair<std::string_view, uint32_t> kScalars[] = {{"char", 1}, {"short", 2}, {"int", 4},   {"long", 8},
                                                                {"half", 2}, {"float", 4}, {"double", 8}};
  for (const std::string_view sign : {"unsigned ", "u"})
    if (name.starts_with(sign)) name.remove_prefix(sign.size());
  for (const auto& [scalar, bytes] : kScalars) {
    if (!name.starts_with(scalar)) continue;
    if (name == scalar) return bytes;
    for (const uint32_t lanes : {2, 3, 4, 8, 16})
      if (name == cat(scalar, lanes)) return bytes * (lanes == 3 ? 4 : lanes);
  }
  return 0;
}

bool mentions(std::string_view source, std::string_view word) {
  return source.find(word) != kNowhere && std::ranges::count(tokens_of(splice_lines(source)), word) > 0;
}

bool leads_to(std::string_view source, std::string_view function, std::string_view word) {
  if (source.find(word) == kNowhere) return false;
  const std::string spliced = splice_lines(source);
  const auto definitions = definitions_in(tokens_of(spliced));
  std::set reached{function};
  for (Tokens pending{function}; !pending.empty();) {
    const auto [first, last] = definitions.equal_range(pending.back());
    pending.pop_back();
    for (auto definition = first; definition != last; ++definition)
      for (const std::string_view token : definition->second)
        if (reached.insert(token).second) pending.push_back(token);
  }
  return reached.contains(word);
}

bool seems_to_take_pointer(std::string_view source, std::string_view function, size_t parameter) {
  for (size_t at = source.find(function); at < source.size(); at = source.find(function, at + 1)) {
    const size_t open = source.find_first_not_of(" \t\r\n", at + function.size());
    if (open == kNowhere || source[open] != '(' || (at > 0 && is_word_character(source[at - 1]))) continue;
    size_t depth = 0, commas = 0;
    for (const std::string_view token : tokens_of(source.substr(open, source.find_first_of("{;#", open) - open))) {
      if (token == "(") ++depth;
      if (token == ")" && --depth == 0) break;
      if (depth == 1 && token == ",") ++commas;
      if (depth == 1 && token == "*" && commas == parameter) return true;
    }
  }
  return false;
}

}  // namespace claro::layer
