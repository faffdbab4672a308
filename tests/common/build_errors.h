#pragma once

#include <gtest/gtest.h>

#include "common/opencl_fixture.h"

namespace claro::test {

/// The log of a build that must fail.
inline std::string errors_of(const Session& session, std::string_view source, const std::string& options = {}) {
  const Program refused = session.program(source);
  EXPECT_EQ(clBuildProgram(refused, 0, nullptr, options.c_str(), nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  return session.build_log(refused);
}

}  // namespace claro::test
