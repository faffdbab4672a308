#include "layer/order/traps.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "layer/explain/signals.h"
#include "layer/explain/vendor.h"
#include "layer/order/host_findings.h"
#include "layer/order/watchpoints.h"
#include "support/loaded_object.h"
#include "support/text.h"
#include "support/threads.h"
#include "support/waiting.h"

namespace claro::layer {
namespace {

constexpr uint32_t kWatchedForEachSite = 32, kMostHitsOfDriver = 16;
/// The C library's string functions read this far beyond their own data.
constexpr uint64_t kOverreachBytes = 256;

struct Hit {
  Trap::Cause cause;
  Origin origin;
  uint64_t offset;
  RawStack stack;
};

enum class Slot : uint8_t { free, in_use, full };
constinit std::atomic<Slot> deferred_slot = Slot::free;
Hit deferred_hit;
constinit thread_local bool is_drivers_thread = false;

void report_hit(const Hit& hit, CallSite site) {
  const std::string_view call = hit.origin.call->name;
  static constexpr CallInfo kNoCall{"load or store"};
  const Origin user{&kNoCall, site};
  if (hit.cause == Trap::Cause::unmapped)
    return report_host_fault({"used-after-unmap", cat("the host uses a mapped pointer after its ", call),
                              "move the access before the unmap, or map the buffer again and use the new pointer"},
                             user, {"it was unmapped", hit.origin.site});
  report_host_fault(
      {"pending-result-used",
       cat("the host uses byte ", hit.offset, " of the result of a non-blocking ", call, " that it has not waited for"),
       "make the call blocking, or first wait with clWaitForEvents or clFinish"},
      user, {"the command was enqueued", hit.origin.site});
}

/// There, a thread may hold locks that reporting needs.
bool is_in_c_library(const void* instruction) {
  const LoadedObject file(instruction);
  const auto holds = [&](auto* function) { return file == LoadedObject(reinterpret_cast<uintptr_t>(function)); };
  return holds(&malloc) || holds(&fputs) || holds(&getpid);
}

/// A watchpoint may lie on the stack of a function that has returned, and so be hit by the lock's own holder.
class HandlerLock {
 public:
  void lock() {
    is_held_here_ = true;
    lock_.lock();
  }
  void unlock() {
    lock_.unlock();
    is_held_here_ = false;
  }
  static bool is_held_here() { return is_held_here_; }

 private:
  SpinLock lock_;
  static constinit inline thread_local std::atomic<bool> is_held_here_ = false;
};

void protect(const Region& pages, int access) {
  mprotect(reinterpret_cast<void*>(pages.start), pages.row_bytes, access);
}

}  // namespace

/// Nothing allocates under its lock, which the signal handlers take.
class TrapList {
 public:
  static inline HandlerLock lock;
  static inline IntrusiveList<Trap, &Trap::link_> traps;

  static void unwatch(Trap& trap, size_t from = 0) {
    for (Trap::Watchpoint& watchpoint : std::span(trap.watchpoints_).subspan(from))
      if (void* mapping = std::exchange(watchpoint, {}).mapping) close_watchpoint(mapping);
    trap.is_wholly_watched_ = false;
  }

  /// True if the calling thread still has watchpoints.
  static bool review_own(bool may_keep) {
    const uint64_t thread = this_thread_number();
    const std::scoped_lock held(lock);
    for (Trap* trap = traps.front(); trap; trap = traps.next(*trap)) {
      if (trap->thread_ != thread || !trap->watchpoints_[0].mapping) continue;
      if (may_keep) return true;
      unwatch(*trap);
    }
    return false;
  }

  static void unguard(Trap& trap) {
    if (trap.is_guarded_.exchange(false)) protect(trap.pages_, PROT_READ | PROT_WRITE);
  }

  /// A thread has only four watchpoints. Older traps keep their first, unless `is_urgent` and they are for an unmap.
  static bool free_a_watchpoint(const Trap& needy, bool is_urgent) {
    const std::scoped_lock held(lock);
    for (size_t index = needy.watchpoints_.size(); index-- > (is_urgent ? 0 : 1);) {
      for (Trap* trap = traps.front(); trap; trap = traps.next(*trap)) {
        if (trap == &needy || trap->thread_ != needy.thread_ || !trap->watchpoints_[index].mapping ||
            (index == 0 && trap->cause_ != Trap::Cause::unmapped))
          continue;
        unwatch(*trap, index);
        return true;
      }
    }
    return false;
  }

  static bool on_watchpoint(const siginfo_t& info, const void* instruction) {
    if (!is_from_watchpoint(info)) return false;
    if (was_held_up(info) || HandlerLock::is_held_here()) return true;
    const auto address = reinterpret_cast<uintptr_t>(info.si_addr);
    const bool is_in_library = is_in_c_library(instruction);
    std::unique_lock held(lock);
    for (Trap* trap = traps.front(); trap; trap = traps.next(*trap)) {
      if (std::ranges::count(trap->watchpoints_, address, &Trap::Watchpoint::address) == 0) continue;
      if (InsideCall::active()) {
        if (++trap->hits_of_driver_ < kMostHitsOfDriver) continue;
        trap->was_overrun_ = true;
        unwatch(*trap);
      } else if (!is_in_library ||
                 trap->addresses_.covers(Region::line(address - kOverreachBytes, 2 * kOverreachBytes))) {
        spring(*trap, address, instruction, held);
        break;
      }
    }
    return true;
  }

  static bool on_fault(const siginfo_t& info, const void* instruction) {
    static constinit thread_local const void* retried = nullptr;
    if (info.si_code != SEGV_ACCERR || HandlerLock::is_held_here()) return false;
    const Region touched = Region::at(info.si_addr, 1);
    std::unique_lock held(lock);
    bool was_guarded = false;
    for (Trap* trap = traps.front(); trap; trap = traps.next(*trap)) {
      if (!trap->pages_.covers(touched)) continue;
      was_guarded = true;
      if (!trap->is_guarded_) continue;
      if (InsideCall::active())
        unguard(*trap);
      else  // as if it were a return address
        spring(*trap, touched.start, static_cast<const char*>(instruction) + 1, held);
      return true;
    }
    // Another thread may have just lifted the guard.
    return was_guarded && std::exchange(retried, info.si_addr) != info.si_addr;
  }

 private:
  static void spring(Trap& trap, uint64_t address, const void* instruction, std::unique_lock<HandlerLock>& held) {
    trap.has_sprung_ = true;
    unwatch(trap);
    unguard(trap);
    Hit hit{trap.cause_, trap.origin_, address - trap.addresses_.start};
    held.unlock();
    hit.stack = RawStack::of_interrupted(instruction);
    if (!is_in_c_library(instruction))
      return on_the_side([&] { report_hit(hit, CallSite::of(hit.stack).with_script()); });
    if (Slot expected = Slot::free; deferred_slot.compare_exchange_strong(expected, Slot::in_use)) {
      deferred_hit = hit;
      deferred_slot = Slot::full;
    }
  }
};

void InsideCall::review_watchpoints() {
  const OwnCalls own;
  has_watchpoints_ = TrapList::review_own(is_heard_first(SIGTRAP));
}

void note_callback_thread() { is_drivers_thread |= !InsideCall::active(); }

Trap::Trap(const Region& addresses, Cause cause, const Origin& origin)
    : addresses_(addresses), cause_(cause), origin_(origin) {
  const std::scoped_lock held(TrapList::lock);
  TrapList::traps.push_back(*this);
}

Trap::~Trap() {
  const std::scoped_lock held(TrapList::lock);
  TrapList::unwatch(*this);
  TrapList::unguard(*this);
  TrapList::traps.remove(*this);
}

bool Trap::watch_words() {
  static auto& times_watched = *new std::map<CallSite, uint32_t>;
  static bool is_refused = false;
  was_overrun_ = false;
  uint32_t& times = times_watched[origin_.site];
  if (times == kWatchedForEachSite) return true;
  if (is_refused || is_drivers_thread) return false;
  is_refused = is_debugged();
  if (is_refused || !listen_for(SIGTRAP, TrapList::on_watchpoint) || !is_heard_first(SIGTRAP)) return false;
  InsideCall::has_watchpoints_ = true;
  thread_ = this_thread_number();
  hits_of_driver_ = 0;
  size_t count = 0;
  uint64_t bytes = 0;
  for (const Region& word : words_to_watch(addresses_, times++)) {
    void* mapping = open_watchpoint(word);
    is_refused = !mapping && (errno == EACCES || errno == EPERM || errno == ENOSYS || errno == ENOENT);
    if (!mapping && errno == ENOSPC && TrapList::free_a_watchpoint(*this, count == 0)) mapping = open_watchpoint(word);
    if (!mapping) break;
    const std::scoped_lock held(TrapList::lock);
    watchpoints_[count++] = {word.start, mapping};
    bytes += word.row_bytes;
    is_wholly_watched_ = bytes == addresses_.row_bytes * addresses_.row_count();
  }
  return count != 0;
}

void Trap::guard(const Region& pages) {
  if (pages.empty() || !listen_for(SIGSEGV, TrapList::on_fault)) return;
  const std::scoped_lock held(TrapList::lock);
  if (has_sprung_ || is_guarded_.exchange(true)) return;
  pages_ = pages;
  protect(pages, PROT_NONE);
}

void Trap::lift_guard() {
  const std::scoped_lock held(TrapList::lock);
  TrapList::unguard(*this);
}

void report_deferred_access() noexcept {
  Slot expected = Slot::full;
  if (deferred_slot.load(std::memory_order_relaxed) != expected ||
      !deferred_slot.compare_exchange_strong(expected, Slot::in_use))
    return;
  on_the_side([] { report_hit(deferred_hit, CallSite::of(deferred_hit.stack)); });
  deferred_slot = Slot::free;
}

void lift_traps_in_child() {
  TrapList::lock.unlock();
  deferred_slot = Slot::free;
  while (Trap* trap = TrapList::traps.pop_front()) TrapList::unguard(*trap);
}

}  // namespace claro::layer
