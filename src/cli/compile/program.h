#pragma once

// The compiler's work for one file.

#include "abi/interface.h"
#include "abi/program_binary.h"
#include "cli/compile/options.h"

namespace claro::cli::compile {

/// A file after the front end.
struct Program {
  std::string build_options;
  abi::Answer answer;
  std::optional<abi::Interface> interface;  ///< there whenever Clang found no error

  /// Null if the program did not build.
  [[nodiscard]] const abi::KernelInfo* find_kernel(std::string_view name) const;
};

/// What Claro's own device of that name offers.
abi::Target claro_target(const std::string& name);

bool holds_spirv(const std::string& file);

Program run_front_end(const std::string& file, const abi::Target& target, const std::string& build_options,
                      abi::ProgramKind output);

/// These throw std::runtime_error with the compiler's log.
std::vector<abi::NativeCode> make_native_code(const Program& program, const std::string& target);
std::string make_listing(const Program& program, const Options& options, abi::Listing form);

/// The extensions and optional features that a kernel relies on, sorted.
std::vector<std::string> needs_of(const abi::KernelSignature& kernel);

}  // namespace claro::cli::compile
