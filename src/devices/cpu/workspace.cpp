#include "devices/cpu/workspace.h"

#include <pthread.h>

#include <atomic>
#include <memory>

#include "abi/cpu_kernel.h"
#include "support/arithmetic.h"

namespace claro::cpu {
namespace {

constexpr size_t kKeptScratchBytes = 8 * kMiB;

/// Set once the key is made.
constinit std::atomic<const pthread_key_t*> workspace_key = nullptr;

std::byte* at_least(Pages& pages, size_t bytes) {
  if (bytes > pages.size()) {
    pages = {};  // first, so that the two never need room at once
    pages = Pages(saturating_add(bytes, kPageBytes));
  }
  return pages.data();
}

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

std::byte* Workspace::scratch(size_t bytes) { return at_least(scratch_, bytes); }

void Workspace::trim() {
  if (scratch_.size() > kKeptScratchBytes) scratch_ = {};
}

std::byte* Workspace::sums(size_t bytes) {
  return at_least(sums_, bytes + 2 * abi::kScratchMargin) + abi::kScratchMargin;
}

std::byte* Workspace::outbox(size_t bytes) { return at_least(outbox_, bytes); }

void Workspace::trim_outbox(size_t used) {
  if (used > kKeptScratchBytes) outbox_ = {};
}

}  // namespace claro::cpu
