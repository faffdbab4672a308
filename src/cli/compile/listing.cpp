#include "cli/compile/listing.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "abi/gpu_kernel.h"
#include "abi/targets.h"
#include "support/text.h"

namespace claro::cli::compile {
namespace {

using Symbols = std::set<std::string, std::less<>>;

constexpr std::string_view kTitle = " kernel '";

bool is_in_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter >= 0x80 || std::string_view("_.$%").find(letter) != std::string_view::npos;
}

/// Adds what the line defines for its whole module, unless that is a GPU's kernel.
void add_definition(const std::string& line, bool is_ptx, Symbols& symbols) {
  const auto name_at = [&](size_t start) {
    return std::string(line.begin() + start, std::find_if_not(line.begin() + start, line.end(), is_in_name));
  };
  if (!is_ptx) {
    constexpr std::string_view kCommon = "\t.comm\t";
    if (line.starts_with(kCommon)) symbols.insert(name_at(kCommon.size()));
    if (const std::string label = name_at(0); line.starts_with(label + ':')) symbols.insert(label);
    return;
  }
  std::istringstream words(line);
  std::string word;
  if (!line.starts_with('.') || !(words >> word) || !has_word(".const .extern .func .global .shared", word)) return;
  // The name is the last word before a function's parameters, or a variable's extent or value.
  const size_t result = line.find(')');
  const size_t end = line.find_first_of("([=;", result == std::string::npos || line.ends_with("()") ? 0 : result);
  const std::string_view head = std::string_view(line).substr(0, end);
  symbols.insert(name_at(head.find_last_of(" \t", head.find_last_not_of(' ')) + 1));
}

std::string with_suffix(const std::string& line, const Symbols& symbols, std::string_view suffix) {
  std::string out;
  bool is_first = true;
  for (auto at = line.begin(); at != line.end();) {
    if (*at == '"') return out.append(at, line.end());  // only data and sections have quotes
    const auto end = std::find_if_not(at, line.end(), is_in_name);
    if (end == at) {
      out += *at++;
      continue;
    }
    const std::string_view name(at, end);
    const bool is_operation = std::exchange(is_first, false) && at != line.begin() && end != line.end() &&
                              std::isspace(static_cast<unsigned char>(*end)) != 0;
    out += cat(name, !is_operation && symbols.contains(name) ? suffix : "");
    at = end;
  }
  return out;
}

/// Each kernel has its own copy of the tables and functions that it uses, so they get its number.
std::string as_part(const std::string& module, size_t number, bool is_ptx) {
  std::vector<std::string> lines;
  Symbols symbols;
  std::istringstream text(module);
  for (std::string line; std::getline(text, line);) {
    const bool is_header =
        line.starts_with(".version") || line.starts_with(".target") || line.starts_with(".address_size");
    if (is_header && number > 1) continue;
    add_definition(line, is_ptx, symbols);
    lines.push_back(line);
  }
  std::string part;
  for (const std::string& line : lines) part += with_suffix(line, symbols, cat('$', number)) + '\n';
  return part;
}

}  // namespace

std::string join_listings(const std::vector<KernelListing>& listings, abi::Listing form, const std::string& target) {
  const bool is_ptx = abi::target_named(target).kind == abi::DeviceKind::gpu,
             is_merged = form == abi::Listing::assembly && listings.size() > 1;
  const char* comment = form == abi::Listing::llvm ? ";" : is_ptx ? "//" : "#";
  std::vector<std::string> parts;
  parts.reserve(listings.size());
  for (const auto& [kernel, text] : listings)
    parts.push_back(cat(comment, kTitle, kernel, "' for ", target, '\n',
                        is_merged ? as_part(text, parts.size() + 1, is_ptx) : text));
  return join(parts, "\n");
}

bool is_listing(std::string_view start) {
  return start.substr(std::min(start.find_first_not_of(";/#"), start.size())).starts_with(kTitle);
}

}  // namespace claro::cli::compile
