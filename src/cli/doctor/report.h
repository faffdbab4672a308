#pragma once

#include "cli/doctor/driver.h"

namespace claro::cli::doctor {

struct Report {
  std::vector<std::string> program;  ///< empty unless the loader is the one that it was seen to load
  Loader loader;
  std::vector<Examination> drivers;
  std::vector<Platform> platforms;  ///< in the loader's order
  Findings findings;                ///< the gravest first

  [[nodiscard]] size_t count(Severity severity) const {
    return std::ranges::count(findings, severity, &Finding::severity);
  }
};

std::string to_text(const Report& report);
std::string to_json(const Report& report);

}  // namespace claro::cli::doctor
