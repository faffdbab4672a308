#include "compiler/frontend/clang_arguments.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/frontend/source_files.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using Arguments = std::vector<std::string>;

constexpr const char* kFixedArguments[] = {
    "-triple=spir64", "-fdeclare-opencl-builtins", "-nostdsysteminc", "-nobuiltininc", "-disable-free",
    // No pass runs here; the level only makes Clang write lifetimes and `inline` functions.
    "-O2", "-relaxed-aliasing",
    // Passing on an uninitialised variable is common and harmless; `noundef` would let LLVM delete the caller.
    "-no-enable-noundef-analysis",
    // Otherwise products and quotients of _Complex numbers call a support library.
    "-complex-range=improved",
    // Explanations name arguments whether or not the program asked for their names.
    "-cl-kernel-arg-info", "-fdebug-compilation-dir=.",
    // Sources are often pasted together from headers, with their terminating null, or in an 8-bit encoding.
    "-Wno-pragma-once-outside-header", "-Wno-null-character", "-Wno-invalid-source-encoding",
    "-Wno-unknown-warning-option", "-Wno-stack-exhausted", "-ferror-limit", "20",
    // Infinities and NaNs keep their meaning under fast maths.
    "-Wno-nan-infinity-disabled",
    // SPIR is how Claro stores programs, not what they run on.
    "-U__SPIR", "-U__SPIR__", "-U__SPIR64", "-U__SPIR64__", "-D__OPENCL_VERSION__=310", "-DCL_VERSION_3_1=310"};

/// Other OpenCL compilers only warn of these, and programs rely on that.
constexpr const char* kToleratedErrors[] = {"incompatible-pointer-types", "int-conversion", "implicit-int"};

void add_language(Arguments& arguments, const abi::BuildOptions& options) {
  const int version = options.language_version;
  if (version == 310) {  // Clang stops at 3.0, and 3.1 adds only what the extensions have
    arguments.insert(arguments.end(),
                     {"-xcl", "-cl-std=CL3.0", "-U__OPENCL_C_VERSION__", "-D__OPENCL_C_VERSION__=310"});
    return;
  }
  if (!options.is_cxx) {
    arguments.insert(arguments.end(), {"-xcl", cat("-cl-std=CL", version / 100, '.', version / 10 % 10)});
    return;
  }
  // As in C, a loop may run for ever and a function may end without a value. No code runs after the last kernel.
  arguments.insert(arguments.end(), {"-xclcpp", version == 300 ? "-cl-std=CLC++2021" : "-cl-std=CLC++1.0",
                                     "-fno-finite-loops", "-fno-strict-return", "-fc++-static-destructors=none"});
}

/// Clang knows the optional feature only from OpenCL C 3.0 on.
void add_early_sub_groups(Arguments& arguments, const abi::Target& target, int version) {
  if (version < 200) arguments.emplace_back("-D__opencl_subgroup_builtins");
  if (version != 200) return;
  arguments.emplace_back("-D__opencl_c_subgroups");
  // The sub-group functions for pipes and blocks ask for the extension itself, whose macro would promise more.
  if (!llvm::is_contained(target.features, "cl_khr_subgroups"))
    arguments.insert(arguments.end(), {"-cl-ext=+cl_khr_subgroups", "-Ucl_khr_subgroups"});
}

void add_features(Arguments& arguments, const abi::Target& target) {
  std::string extensions = "-cl-ext=-all";
  for (const std::string& feature : target.features) {
    extensions += ",+" + feature;
    // Clang defines a macro only for the extensions that it knows, and some of those only from OpenCL C 2.0 on.
    if (feature.starts_with("cl_") || feature.starts_with("__opencl_c_integer_dot_product"))
      arguments.push_back("-D" + feature);
  }
  arguments.push_back(extensions);
  if (!llvm::is_contained(target.features, "__opencl_c_images")) arguments.emplace_back("-U__IMAGE_SUPPORT__");
}

/// The job's headers appear in the working directory, and they come before any -I folder.
void add_include_folders(Arguments& arguments, const abi::CompileJob& job, Arguments folders) {
  folders.insert(job.headers.empty() ? folders.end() : folders.begin(), ".");
  for (const std::string& folder : folders) arguments.insert(arguments.end(), {"-I", folder});
}

}  // namespace

Arguments clang_arguments(const abi::CompileJob& job, const abi::BuildOptions& options) {
  Arguments arguments(std::begin(kFixedArguments), std::end(kFixedArguments));
  if (!job.for_checks) arguments.emplace_back("-discard-value-names");
  const int version = options.language_version;
  add_language(arguments, options);
  add_features(arguments, job.target);
  if (llvm::is_contained(job.target.features, "__opencl_c_subgroups"))
    add_early_sub_groups(arguments, job.target, version);
  if (!llvm::is_contained(options.language_flags, "-Werror"))
    for (const char* warning : kToleratedErrors) arguments.push_back(cat("-Wno-error=", warning));
  arguments.insert(arguments.end(), options.language_flags.begin(), options.language_flags.end());
  for (const std::string& macro : options.macros) arguments.insert(arguments.end(), {"-D", macro});
  add_include_folders(arguments, job, options.include_folders);
  arguments.insert(arguments.end(), {"-include", kBaseHeaderName, job.file.empty() ? kSourceName : job.file});
  return arguments;
}

}  // namespace claro::compiler
