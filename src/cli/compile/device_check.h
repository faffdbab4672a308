#pragma once

#include "cli/compile/program.h"

namespace claro::cli::compile {

struct DeviceCheck {
  std::string device;                       ///< its name, type and platform
  std::string language;                     ///< that the file was built with, if Claro chose one: "CL3.0"
  std::string errors;                       ///< in a compiler's form; empty if the kernels fit
  std::optional<abi::Interface> interface;  ///< as the source reads with that device's macros
};

/// Checks the file against the device of `options.device`. `on_claro` is the same file with all of Claro's features.
/// The version of OpenCL C is the user's; or else the newest if code is written, which carries it; or else the one that
/// clBuildProgram takes by default.
DeviceCheck check_for_device(const Options& options, const Program& on_claro);

}  // namespace claro::cli::compile
