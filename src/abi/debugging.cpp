#include "abi/debugging.h"

#include <algorithm>

#include "support/text.h"

namespace claro::abi {

std::string path_placeholder(size_t file) {
  constexpr size_t kBytes = 1024;
  std::string text = cat("claro-source-", file);
  text.resize(kBytes, '_');
  return text;
}

std::string with_paths(std::string text, std::span<const std::string> paths) {
  for (size_t file = 0; file < paths.size(); ++file) {
    std::string path = paths[file];
    // NVIDIA's assembler takes only ASCII.
    std::ranges::replace_if(path, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
    const std::string placeholder = path_placeholder(file);
    for (size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos; at += path.size())
      text.replace(at, placeholder.size(), path);
  }
  return text;
}

std::string with_names(std::string text, std::span<const SourceFile> files) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const SourceFile& file : files) names.push_back(file.name);
  return with_paths(std::move(text), names);
}

std::optional<WatchedItem> WatchedItem::parse(std::string_view text) {
  WatchedItem item;
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    if (colon == 0) return std::nullopt;
    item.kernel = text.substr(0, colon);
    text.remove_prefix(colon + 1);
  }
  for (uint64_t& id : item.global_id) {
    const size_t comma = text.find(',');
    const std::optional<uint64_t> number = parse_number(text.substr(0, comma));
    if (!number) return std::nullopt;
    id = *number;
    if (comma == std::string_view::npos) return item;
    text.remove_prefix(comma + 1);
  }
  return std::nullopt;
}

}  // namespace claro::abi
