#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace claro::abi {

/// Which call the options were passed to; each accepts its own set.
enum class OptionsFor { build, compile, link };

constexpr std::string_view kLinesOption = "-claro-lines";

struct BuildOptions {
  std::vector<std::string> macros;  ///< "NAME" or "NAME=VALUE"; they follow any -U in `language_flags`
  std::vector<std::string> include_folders;
  std::vector<std::string> language_flags;   ///< those that mean the same to Clang, such as -cl-mad-enable or -w
  std::vector<std::string> foreign_options;  ///< those that only some vendors' compilers take
  int language_version = 120;                ///< as __OPENCL_C_VERSION__
  bool is_cxx = false;                       ///< C++ for OpenCL, on top of that version
  bool kernel_argument_info = false;
  bool debug = false;        ///< -g: enqueue_kernel returns the code of the cause
  bool keeps_lines = false;  ///< -g or -claro-lines: the bitcode has the source, and native code its lines
  bool optimizes = true;
  bool create_library = false, enables_link_options = false;
  bool flushes_subnormals = false;  ///< -cl-denorms-are-zero
  bool remarks = false;             ///< -claro-remarks: say in the log how each kernel was vectorised
  bool keeps_calls = false;         ///< -claro-keep-calls: no function of the program is inlined that can stay a call
  bool reports_resources = false;   ///< -cl-nv-verbose
  unsigned max_registers = 0;       ///< -cl-nv-maxrregcount
};

/// -g with -cl-opt-disable: a debugger sees the variables.
inline bool is_for_stepping(const BuildOptions& options) { return options.debug && !options.optimizes; }

struct BadOption {
  std::string option, problem;  ///< the problem continues a sentence that starts with the option: "needs a value"
};

/// Splits at white space outside quotes and checks each option.
std::variant<BuildOptions, BadOption> parse_build_options(std::string_view text, OptionsFor call);

}  // namespace claro::abi
