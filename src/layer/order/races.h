#pragma once

// Finds commands that touch the same memory with no order between them.

#include "layer/order/storage.h"

namespace claro::layer {

/// Two accesses with no order, which race unless a kernel's source says otherwise.
struct Suspicion {
  std::shared_ptr<Storage> storage;
  PastAccess earlier, later;
};

/// Enters the accesses of a command that has just been placed into their storages' histories. False if one may
/// conflict with an access that was forgotten.
bool enter_accesses(const Command& command, const Timeline& timeline, std::vector<Suspicion>& suspicions);

/// Reports the races among them, and says which it cannot tell. Hold no lock.
void judge(const std::vector<Suspicion>& suspicions);

/// "kernel 'blur' on queue 2", "clEnqueueReadBuffer on queue 1".
std::string command_name(const Origin& origin, const KernelFacts* kernel);

}  // namespace claro::layer
