#pragma once

#include <gmock/gmock.h>

#include "common/opencl_fixture.h"
#include "spirv/modules.h"

namespace claro::test {

struct Spirv : testing::Test, Session {
  [[nodiscard]] Program load(std::string_view module) const {
    return create(clCreateProgramWithIL, context(), module.data(), module.size());
  }

  void rebuild(cl_program unbuilt, const char* options = "") const {
    const cl_int status = clBuildProgram(unbuilt, 0, nullptr, options, nullptr, nullptr);
    check(status, status == CL_SUCCESS ? "" : build_log(unbuilt));
  }

  [[nodiscard]] Program built(std::string_view module, const char* options = "") const {
    Program made = load(module);
    rebuild(made, options);
    return made;
  }

  /// What one group of `items` leaves in the buffer of the kernel `k`.
  std::vector<cl_uint> results(cl_program executable, size_t items = 1) {
    const auto out = buffer<cl_uint>(items);
    run(kernel(executable, "k"), {{items}, {items}}, out);
    return read(out);
  }
};

}  // namespace claro::test
