#include "cli/help.h"

#include <CLI/CLI.hpp>
#include <numeric>

#include "support/text.h"

namespace claro::cli {
namespace {

class PlainFormatter : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* app, std::string name) const override {
    const bool runs_program = app->get_option_no_throw("PROGRAM") != nullptr;
    return runs_program ? cat("Usage: ", name, " [OPTIONS] -- PROGRAM...\n")
                        : Formatter::make_usage(app, std::move(name));
  }

  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    return is_positional ? option->get_name(true) : spelling_of(*option);
  }

  std::string make_option_opts(const CLI::Option*) const override { return ""; }

  std::string make_option_desc(const CLI::Option* option) const override {
    const bool has_default = option->get_expected_min() > 0 && !option->get_default_str().empty();
    return option->get_description() + (has_default ? cat(" (default ", option->get_default_str(), ')') : "");
  }
};

/// The letters that must be added, dropped or changed.
size_t distance_between(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i)
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != b[i - 1])}));
  }
  return row.back();
}

}  // namespace

std::string spelling_of(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back('-' + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  if (const std::string& text = option.get_option_text(); !text.empty())
    return cat(join(names, ", "), text.starts_with("[=") ? "" : " ", text);
  std::string value = option.get_expected_min() > 0 ? option.get_type_name() : "";
  value = value.substr(0, value.find(':'));
  return cat(join(names, ", "), value.empty() ? "" : " ", value.ends_with("INT") ? "N" : value);
}

void use_plain_help(CLI::App& app) { app.formatter(std::make_shared<PlainFormatter>()); }

void check_subcommand(const CLI::App& app, std::vector<std::string>& words) {
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words.empty() || words.front().starts_with('-')) return;
  const auto distance = [&](const CLI::App* command) { return distance_between(words.front(), command->get_name()); };
  const CLI::App* nearest = std::ranges::min(app.get_subcommands({}), {}, distance);
  if (distance(nearest) == 0) return;
  throw UsageError(
      cat("there is no subcommand '", printable(words.front()), "'; ",
          distance(nearest) <= 2 ? cat("did you mean '", nearest->get_name(), "'?") : "`claro --help` lists them"));
}

}  // namespace claro::cli
