#include "layer/report/call_site.h"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

#include "layer/report/python_frames.h"
#include "support/stack_bounds.h"

namespace claro::layer {

/// A node in the tree of all stacks seen so far. Nodes are only ever added, so reading needs no lock.
struct CallSite::Frame {
  uintptr_t return_address = 0;
  size_t words_to_next = 0;  // from this return address to the caller's on the stack; 0 in the last frame
  const Frame* callee = nullptr;
  Frame* sibling = nullptr;
  const ScriptFrame* script = nullptr;  // in place of an address; those frames come last
  mutable std::atomic<Frame*> callers = nullptr;
};

namespace {

using Frame = CallSite::Frame;
using Slot = const uintptr_t*;  // where the stack holds a return address

constexpr size_t kMostFrames = RawStack::kMostFrames, kMostScriptFrames = 16;

/// The second is for stacks whose layout is unknown.
Frame root, root_of_raw;

Frame* find_caller(const Frame& callee, uintptr_t return_address, const ScriptFrame* script = nullptr) {
  Frame* caller = callee.callers.load(std::memory_order_acquire);
  while (caller && (caller->return_address != return_address || caller->script != script)) caller = caller->sibling;
  return caller;
}

/// `callee` itself if there is no memory.
const Frame* find_or_add_caller(const Frame* callee, uintptr_t return_address, size_t words_to_next,
                                const ScriptFrame* script = nullptr) {
  if (const Frame* known = find_caller(*callee, return_address, script)) return known;
  auto* caller = new (std::nothrow) Frame{return_address, words_to_next, callee, callee->callers.load(), script};
  if (!caller) return callee;
  while (!callee->callers.compare_exchange_weak(caller->sibling, caller)) {
  }
  return caller;
}

/// Null if this stack is new, or one of its frames has changed in size.
const Frame* recognise(Slot slot) {
  thread_local const StackBounds stack = find_stack().value_or(StackBounds());
  for (const Frame* frame = &root; stack.holds(slot); slot += frame->words_to_next) {
    frame = find_caller(*frame, *slot);
    if (!frame || frame->words_to_next == 0) return frame;
  }
  return nullptr;
}

struct Walk {
  Slot first;
  std::array<Slot, kMostFrames> slots{};
  size_t count = 0;
};

_Unwind_Reason_Code visit(_Unwind_Context* context, void* state) {
  Walk& walk = *static_cast<Walk*>(state);
  const Slot slot = reinterpret_cast<Slot>(_Unwind_GetCFA(context)) - 1;
  if (slot < walk.first && walk.count == 0) return _URC_NO_REASON;
  const uintptr_t address = _Unwind_GetIP(context);
  const bool outward = walk.count == 0 || slot > walk.slots[walk.count - 1];
  if (address == 0 || !outward || *slot != address) return _URC_END_OF_STACK;
  walk.slots[walk.count++] = slot;
  return walk.count < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

const Frame* learn(Slot first) {
  Walk walk{first};
  _Unwind_Backtrace(visit, &walk);
  const Frame* frame = &root;
  for (size_t depth = 0; depth < walk.count; ++depth) {
    const Slot slot = walk.slots[depth];
    frame = find_or_add_caller(frame, *slot, depth + 1 < walk.count ? walk.slots[depth + 1] - slot : 0);
  }
  return frame;
}

}  // namespace

[[gnu::noinline]] CallSite CallSite::native() noexcept {
  const Slot first = static_cast<Slot>(__builtin_frame_address(0)) + 1;
  const Frame* known = recognise(first);
  return CallSite(known ? known : learn(first));
}

CallSite CallSite::of(const RawStack& stack) noexcept {
  const Frame* frame = &root_of_raw;
  for (const uintptr_t address : std::span(stack.addresses).first(stack.count))
    frame = find_or_add_caller(frame, address, 0);
  return CallSite(frame);
}

CallSite CallSite::with_script() const noexcept {
  std::array<const ScriptFrame*, kMostScriptFrames> lines;
  const Frame* frame = outermost_ ? outermost_ : &root_of_raw;
  for (const ScriptFrame* line : std::span(lines).first(read_python_frames(lines, *this)))
    frame = find_or_add_caller(frame, 0, 0, line);
  return CallSite(frame);
}

RawStack RawStack::of_interrupted(const void* innermost) noexcept {
  struct Search {
    RawStack stack;
    bool is_past_handler = false;
  } search{{{reinterpret_cast<uintptr_t>(innermost)}, 1}};
  const auto visit = [](_Unwind_Context* context, void* state) {
    auto& [stack, is_past_handler] = *static_cast<Search*>(state);
    int is_interrupted = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    if (is_past_handler && address != 0) stack.addresses[stack.count++] = address;
    is_past_handler |= is_interrupted != 0;
    return stack.count < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &search);
  return search.stack;
}

std::vector<const ScriptFrame*> CallSite::script_frames() const {
  std::vector<const ScriptFrame*> lines;
  for (const Frame* frame = outermost_; frame && frame->script; frame = frame->callee) lines.push_back(frame->script);
  std::ranges::reverse(lines);
  return lines;
}

std::vector<uintptr_t> CallSite::return_addresses() const {
  std::vector<uintptr_t> addresses;
  for (const Frame* frame = outermost_; frame && frame->callee; frame = frame->callee)
    if (!frame->script) addresses.push_back(frame->return_address);
  std::ranges::reverse(addresses);
  return addresses;
}

}  // namespace claro::layer
