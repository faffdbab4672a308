#pragma once

#include "compiler/spirv/operation.h"

namespace claro::compiler::spirv {

enum class Group : uint8_t { work_group, sub_group };

/// Reads an execution scope.
inline Group read_group_scope(Operation& in) {
  const uint64_t scope = in.constant();
  if (scope == static_cast<uint32_t>(spv::Scope::Workgroup)) return Group::work_group;
  if (scope == static_cast<uint32_t>(spv::Scope::Subgroup)) return Group::sub_group;
  fail("its execution scope should be Workgroup or Subgroup");
}

/// What starts the names of its built-ins.
inline const char* prefix_of(Group group) { return group == Group::work_group ? "work_group_" : "sub_group_"; }

}  // namespace claro::compiler::spirv
