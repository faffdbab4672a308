#pragma once

// Each kernel's needs and resources.

#include "cli/compile/device_check.h"

namespace claro::cli::compile {

struct Report {
  const Options& options;
  const abi::Interface& interface;
  const Program& program;
  std::span<const abi::NativeCode> code;
  const DeviceCheck* check;  ///< null without --for
  std::vector<std::string> written;
};

std::string to_text(const Report& report);
std::string to_json(const Report& report);

}  // namespace claro::cli::compile
