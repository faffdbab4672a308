#pragma once

#include <cstdint>

namespace claro::compiler {

/// What follows for a kernel from calling a built-in. The packer works it out from the primitives that the built-in
/// leads to, so no list of names has to be kept.
struct BuiltinProperties {
  bool observes_groups = false;  ///< its result or effect depends on the work-group
  bool cooperates = false;       ///< work-items do it together
  bool uses_sub_groups = false;
  bool needs_group_scratch = false;
  bool is_for_some_lanes = false;  ///< a part of a sub-group may call it
  bool uses_device_enqueue = false;
};

}  // namespace claro::compiler
