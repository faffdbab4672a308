#pragma once

#include <string>

#include "abi/job.h"

namespace claro::compiler {

inline const abi::Target kTarget{"x86-64", {"cl_khr_fp64", "__opencl_c_fp64"}};

/// Has a new claro-compiler answer the job. Throws if it gives no answer.
abi::Answer ask(const abi::Job& job);

inline abi::Answer build(const std::string& source, const std::string& options = "") {
  return ask({abi::CompileJob{.target = kTarget, .source = source, .options = options}});
}

}  // namespace claro::compiler
