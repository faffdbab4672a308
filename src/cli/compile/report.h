#pragma once

// Each kernel's needs and resources.

#include "cli/compile/program.h"

namespace claro::cli::compile {

struct Report {
  const Options& options;
  const abi::Interface& interface;
  const Program& program;
  std::span<const abi::NativeCode> code;
  std::optional<std::string> device;  ///< that the kernels were checked against
  std::vector<std::string> written;
};

std::string to_text(const Report& report);
std::string to_json(const Report& report);

}  // namespace claro::cli::compile
