#include "devices/cpu/workspace.h"

#include <pthread.h>

#include <atomic>
#include <memory>

#include "abi/cpu_kernel.h"
#include "support/arch/instructions.h"
#include "support/arithmetic.h"

namespace claro::cpu {
namespace {

constexpr size_t kKeptScratchBytes = 8 * kMiB;

/// Set once the key is made.
constinit std::atomic<const pthread_key_t*> workspace_key = nullptr;

}  // namespace

Workspace& Workspace::of_this_thread() {
  // Not a thread_local object: that would be gone before the main thread's exit handlers, which may still call us.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    if (pthread_key_create(&made, [](void* workspace) { delete static_cast<Workspace*>(workspace); }) != 0)
      throw std::bad_alloc();
    return made;
  }();
  if (void* existing = pthread_getspecific(key)) return *static_cast<Workspace*>(existing);
  std::unique_ptr<Workspace> workspace(new Workspace);
  if (pthread_setspecific(key, workspace.get()) != 0) throw std::bad_alloc();
  workspace_key = &key;
  return *workspace.release();
}

const char* Workspace::running_kernel() noexcept {
  const pthread_key_t* key = workspace_key;
  const auto* workspace = key ? static_cast<const Workspace*>(pthread_getspecific(*key)) : nullptr;
  return workspace ? workspace->kernel_ : nullptr;
}

std::byte* Workspace::scratch(size_t bytes) {
  if (bytes > scratch_.size()) {
    scratch_ = {};
    scratch_ = Pages(saturating_add(bytes, kPageBytes));
  }
  return scratch_.data();
}

void Workspace::trim() {
  if (scratch_.size() > kKeptScratchBytes) scratch_ = {};
}

std::byte* Workspace::sums(size_t bytes) {
  if (bytes + 2 * abi::kScratchMargin > sums_.size()) {
    sums_ = {};
    sums_ = Pages(bytes + 2 * abi::kScratchMargin);
  }
  return sums_.data() + abi::kScratchMargin;
}

std::byte* Workspace::outbox(size_t bytes) {
  if (bytes > outbox_.size()) {
    outbox_ = {};
    outbox_ = Pages(bytes);
  }
  return outbox_.data();
}

void Workspace::trim_outbox(size_t used) {
  if (used > kKeptScratchBytes) outbox_ = {};
}

void Workspace::enter(bool flushes_subnormals, void (*function)(void*), void* context) {
  const arch::StandardFloatMode mode(flushes_subnormals);
  function(context);
}

}  // namespace claro::cpu
