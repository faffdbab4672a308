#pragma once

#include "cli/compile/program.h"

namespace claro::cli::compile {

struct DeviceCheck {
  std::string device;                       ///< its name, type and platform
  std::string errors;                       ///< in a compiler's form; empty if the kernels fit
  std::optional<abi::Interface> interface;  ///< as the source reads with that device's macros
};

/// Checks the file against the device of `options.device`. `on_claro` is the same file with all of Claro's features.
DeviceCheck check_for_device(const Options& options, const Program& on_claro);

}  // namespace claro::cli::compile
