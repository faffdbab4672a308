#include "cli/run/suppressions.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/command.h"
#include "cli/files/text_file.h"
#include "layer/patterns.h"
#include "rules/catalogue.h"
#include "support/words.h"

namespace claro::cli {
namespace {

using Field = Suppression::Field;

constexpr std::string_view kFieldNames[] = {"kernel", "text", "call", "function", "file"};

/// Only `*` is special, since code is full of brackets.
bool fits(std::string_view pattern, std::string_view text) {
  std::string escaped;
  for (const char character : pattern) escaped += character == '*' ? "*" : cat('\\', character);
  return layer::matches(escaped, text);
}

bool fits_path(const std::string& pattern, const std::string& path) {
  return !path.empty() && (fits(pattern, path) || fits("*/" + pattern, path));
}

std::vector<const abi::SourceLine*> lines_of(const layer::Finding& finding) {
  if (!finding.fault) return {};
  if (!finding.fault->other) return {&finding.fault->action.line};
  return {&finding.fault->action.line, &finding.fault->other->line};
}

bool holds(const Suppression::Condition& condition, const layer::Finding& finding, const Callers& frames) {
  const std::string& pattern = condition.pattern;
  switch (condition.field) {
    case Field::kernel:
      if (finding.kind == layer::Kind::bad_result)
        return names_kernel(pattern, nlohmann::json::parse(finding.result).value("kernel", ""));
      return finding.fault && names_kernel(pattern, finding.fault->kernel);
    case Field::text:
      return std::ranges::any_of(lines_of(finding),
                                 [&](auto* line) { return fits(cat('*', pattern, '*'), line->text); });
    case Field::call:
      return !finding.fault && fits(pattern, finding.call);
    case Field::function:
      return std::ranges::any_of(frames, [&](const Caller& frame) {
        return !frame.function.empty() && (fits(pattern, frame.function) || fits(pattern + "(*", frame.function));
      });
    case Field::file:
      return std::ranges::any_of(lines_of(finding), [&](auto* line) { return fits_path(pattern, line->file); }) ||
             std::ranges::any_of(frames, [&](const Caller& frame) {
               return fits_path(pattern, frame.source) || fits_path(pattern, frame.address.file);
             });
  }
  return false;
}

Suppression parse(const std::string& line, const std::string& place) {
  const auto mistake = [&](const auto&... cause) { return UsageError(printable(cat(place, ": ", cause...))); };
  const SplitText split = split_words(line);
  if (!split.unclosed.empty()) throw mistake("a quote is left open");
  Suppression suppression{.rule = split.words.front(), .place = place};
  if (std::ranges::none_of(rules::kCatalogue, [&](const rules::Rule& rule) { return fits(suppression.rule, rule.id); }))
    throw mistake("no rule matches '", suppression.rule, "'; a finding shows its rule in brackets");
  for (const std::string& word : std::span(split.words).subspan(1)) {
    const size_t equals = word.find('=');
    const auto* name = std::ranges::find(kFieldNames, word.substr(0, equals));
    if (name == std::end(kFieldNames) || equals == std::string::npos || equals + 1 == word.size())
      throw mistake('\'', word, "' is not KEY=PATTERN, where KEY is one of ", join(kFieldNames, ", "));
    suppression.conditions.push_back({static_cast<Field>(name - kFieldNames), word.substr(equals + 1)});
  }
  return suppression;
}

std::string read_option_file(const std::string& path) {
  try {
    return read_text(path);
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace

bool Suppression::matches(const layer::Finding& finding, const Callers& frames) const {
  return fits(rule, finding.rule) &&
         std::ranges::all_of(conditions, [&](const Condition& each) { return holds(each, finding, frames); });
}

std::vector<Suppression> read_suppressions(const std::string& path) {
  constexpr const char* kBlanks = " \t\r\f\v";
  std::vector<Suppression> all;
  std::istringstream lines(read_option_file(path));
  std::vector<std::string> comment;
  bool is_comment_used = false;
  size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line.erase(line.find_last_not_of(kBlanks) + 1).erase(0, line.find_first_not_of(kBlanks));
    if (line.empty() || (line[0] == '#' && is_comment_used)) comment.clear();
    is_comment_used = !line.empty() && line[0] != '#';
    if (is_comment_used) {
      all.push_back(parse(line, cat(path, ':', number)));
      all.back().reason = join(comment, " ");
    } else if (const size_t start = line.find_first_not_of("# \t"); start != std::string::npos) {
      comment.push_back(line.substr(start));
    }
  }
  return all;
}

std::string shipped_suppressions_path() { return install_prefix() + "/share/claro/suppressions.txt"; }

bool names_kernel(const std::string& pattern, const std::string& kernel) {
  return layer::matches(pattern, kernel) || layer::matches(cat("__", pattern, "_block_invoke*"), kernel);
}

}  // namespace claro::cli
