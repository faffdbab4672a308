#include "cli/replay/faults.h"

#include <sstream>

#include "support/text.h"

namespace claro::cli::replay {
namespace {

/// Follows the #line directives that stand where headers were put in.
std::string line_in(const std::string& source, const std::string& wanted_file, uint64_t wanted_line) {
  constexpr std::string_view kDirective = "#line ";
  std::istringstream lines(source);
  std::string file = "<source>";
  uint64_t number = 1;
  for (std::string text; std::getline(lines, text);) {
    const size_t quote = text.find(" \""), start = text.find_first_not_of(" \t\r");
    if (text.starts_with(kDirective) && quote != std::string::npos) {
      number = parse_number(text.substr(kDirective.size(), quote - kDirective.size())).value_or(0);
      file = text.substr(quote + 2, text.rfind('"') - quote - 2);
    } else if (number++ == wanted_line && file == wanted_file && start != std::string::npos) {
      return text.substr(start, text.find_last_not_of(" \t\r") + 1 - start);
    }
  }
  return "";
}

}  // namespace

std::string place_in_source(const capture::Launch& launch, const std::string& file, uint32_t line) {
  constexpr size_t kLongestQuoted = 160;
  const capture::Unit& unit = launch.program.units[launch.traits.unit];
  // In a linked program, several units may have a file of that name.
  const bool is_certain = unit.form == capture::Unit::Form::source && launch.program.units.size() == 1;
  const std::string text = is_certain ? line_in(unit.text, file, line) : "";
  return cat(file, ':', line, text.empty() || text.size() > kLongestQuoted ? "" : cat(" `", text, '`'));
}

std::string describe_fault(const capture::Launch& launch, const abi::FaultReport& report) {
  const abi::SourceLine& line = report.fault.action.line;
  return cat(place_in_source(launch, line.file, line.number), ": ", report.what, " [", report.rule, ']');
}

}  // namespace claro::cli::replay
