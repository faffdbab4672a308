#pragma once

#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <vector>

#include "runtime/program.h"

namespace claro::api {

/// As Program::executables, but throws if there is none.
std::vector<std::shared_ptr<runtime::Module>> require_executables(const runtime::Program& program);
const runtime::Module& first_of(const std::vector<std::shared_ptr<runtime::Module>>& executables);

/// As CL_PROGRAM_KERNEL_NAMES lists them.
std::string kernel_names(const runtime::Module& module);

cl_program_binary_type binary_type(const runtime::Build& build);

clCreateProgramWithILKHR_fn create_with_il_extension();

}  // namespace claro::api
