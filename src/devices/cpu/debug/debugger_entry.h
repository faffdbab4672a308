#pragma once

#include <cstddef>
#include <string_view>

#include "abi/debug_tables.h"

namespace claro::cpu {

/// While it lives, debuggers know the code at `image`: those that are attached, those that attach later, and those
/// that read a core file.
class DebuggerEntry {
 public:
  /// Throws runtime::DeviceError.
  DebuggerEntry(const abi::DebugTables& tables, const std::byte* image, std::string_view kernel);
  ~DebuggerEntry();
  DebuggerEntry(const DebuggerEntry&) = delete;

  /// As gdb's interface has it.
  struct Node {
    Node *next = nullptr, *previous = nullptr;
    const char* object = nullptr;
    uint64_t bytes = 0;
  };

 private:
  Bytes object_;
  Node node_;
};

}  // namespace claro::cpu
