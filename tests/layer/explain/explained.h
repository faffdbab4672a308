#pragma once

#include <gtest/gtest.h>

#include "api/rule_cases.h"
#include "layer/explain/rig.h"

namespace claro::test {

struct Explained : testing::Test {
  Explained() { reset_rig(); }
};

/// The last finding has this rule, a fix, and each of `parts` in its text.
inline testing::AssertionResult found(std::string_view rule, std::initializer_list<std::string_view> parts = {}) {
  if (rig().findings.empty()) return testing::AssertionFailure() << "no finding";
  const layer::Finding& last = rig().findings.back();
  const std::string text = last.what + '\n' + last.build_log + '\n' + last.fix;
  bool right = last.rule == rule && !last.fix.empty();
  for (const std::string_view part : parts) right &= text.find(part) != std::string::npos;
  return testing::AssertionResult(right) << last.call << ' ' << last.code << " [" << last.rule << "] " << text;
}

}  // namespace claro::test
