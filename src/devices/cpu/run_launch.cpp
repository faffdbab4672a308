#include "devices/cpu/run_launch.h"

#include <algorithm>
#include <cmath>

#include "devices/cpu/checks/thread_check.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/recursion_limit.h"
#include "devices/cpu/stack_use.h"
#include "devices/cpu/thread_sums.h"
#include "devices/cpu/workspace.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cpu {
namespace {

/// The inputs need room too. Many threads may have several last-level caches between them.
bool outgrows_caches(uint64_t output_bytes, unsigned threads) {
  constexpr uint64_t kCachePerThread = 2 * kMiB;
  return output_bytes > threads * kCachePerThread && output_bytes >= largest_cache_bytes() / 2;
}

/// A launch while it runs. Each thread's scratch memory holds the argument block (the owner's only), the group's
/// local memory and the arena, in that order, with margins around the last two.
class RunningLaunch {
 public:
  RunningLaunch(const LaunchView& launch, void* printf_buffer, unsigned threads)
      : range_(turned(launch.range, launch.code.variant.axis)),
        code_(launch.code),
        facts_(launch.facts),
        grid_(make_grid(range_, code_.runs_groups() || must_keep_groups(range_, code_.layout), code_.variant.lanes,
                        code_.layout)),
        check_(launch.checking ? std::make_unique<LaunchCheck>(launch, range_) : nullptr),
        arguments_(check_ ? check_->argument_block() : launch.arguments),
        local_offset_(round_up(arguments_.size(), abi::kMaxAlignment) + abi::kScratchMargin),
        arena_offset_(local_offset_ +
                      round_up(check_ ? check_->local_bytes() : launch.local_bytes, abi::kMaxAlignment) +
                      abi::kScratchMargin),
        scratch_bytes_(saturating_add(arena_offset_ + abi::kScratchMargin,
                                      code_.layout.arena_bytes(code_.variant.lanes, grid_.cell))),
        workspace_(Workspace::of_this_thread()),
        scratch_(workspace_.scratch(scratch_bytes_)) {
    std::ranges::copy(arguments_, scratch_);
    shared_ = {.dimensions = range_.dimensions,
               .streams = outgrows_caches(volume(range_.global) * code_.layout.streamed_bytes, threads),
               .arguments = scratch_,
               .printf_buffer = printf_buffer,
               .program_variables = launch.program_variables,
               .local_bytes = launch.local_bytes,
               .outbox = launch.outbox};
    if (launch.summed_bytes > 0 && grid_.cell_count() > 1) {
      const double forecast =
          code_.item_nanoseconds.load(std::memory_order_relaxed) * static_cast<double>(volume(range_.global)) / threads;
      shared_.sum_bytes = choose_sum_bytes(launch.summed_bytes, code_.layout.sums.size(), forecast);
      sums_ = sums_in(workspace_);
    }
    for (size_t axis = 0; axis < 3; ++axis) {
      shared_.global_size[axis] = range_.global[axis];
      shared_.global_offset[axis] = range_.offset[axis];
      shared_.local_size[axis] = range_.local[axis];
      shared_.group_count[axis] = grid_.counts[axis];
    }
  }
  RunningLaunch(const RunningLaunch&) = delete;
  ~RunningLaunch() { workspace_.trim(); }

  void run(const CommandThread& caller) const {
    const uint64_t cells = grid_.cell_count();
    if (facts_) describe(caller.board.threads());
    if (cells == 1)
      return enter(workspace_, scratch_, [this](ThreadCheck* check) { run_cells({0, 1}, scratch_, nullptr, check); });
    const double forecast = code_.item_nanoseconds.load(std::memory_order_relaxed) * cell_items();
    caller.share(cells, choose_pace(cells, forecast, caller.board.threads(), code_.layout.may_wait),
                 [this](Share& share) { share.is_owners() ? lead(share) : join(share); });
  }

  void note_printed(size_t bytes) const {
    if (check_) check_->check_printed_bytes(bytes);
  }
  [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }

 private:
  void describe(unsigned workers) const {
    facts_->vector_width = code_.layout.width;
    facts_->lane_use = static_cast<float>(lane_use(range_, grid_, code_.variant.lanes, code_.layout.width));
    facts_->busy_workers = grid_.cell_count() == 1 ? 1 : 0;  // otherwise the threads count themselves
    facts_->workers = workers;
    facts_->ignores_groups = !code_.runs_groups();
  }

  [[nodiscard]] double cell_items() const { return static_cast<double>(volume(grid_.cell)); }

  /// Null if the launch has none.
  std::byte* sums_in(Workspace& workspace) const {
    return shared_.sum_bytes > 0 ? workspace.sums(shared_.sum_bytes * code_.layout.sums.size()) : nullptr;
  }

  void enter(Workspace& workspace, std::byte* scratch, const auto& work) const {
    workspace.enter(code_.kernel.name.c_str(), code_.layout.flushes_subnormals, [&] {
      const Sampling sampling(code_.line_counts.get());
      if (!check_) return work(nullptr);
      ThreadCheck check(*check_, scratch + local_offset_);
      work(&check);
    });
  }

  void run_cells(Chunk chunk, std::byte* scratch, std::byte* sums, ThreadCheck* check) const {
    while (chunk.begin < chunk.end) {
      Slice slice = first_task(range_, grid_, chunk.begin, chunk.end);
      slice.task.sums = sums;
      if (check) check->begin(slice.task);
      const auto run = [&](uint64_t stack_limit) {
        slice.task.stack_limit = stack_limit;
        run_task(slice.task, scratch);
      };
      if (!code_.layout.is_recursive)
        run(0);
      else if (has_overflowed_ || !run_within_stack(code_, std::ref(run)))
        has_overflowed_ = true;
      chunk.begin += slice.cells;
    }
  }

  /// UBSan would look for a signature in front of the code, where nothing is mapped.
  __attribute__((no_sanitize("function"))) void run_task(const abi::CpuTask& task, std::byte* scratch) const {
    code_.image.entry()(&shared_, &task, scratch + local_offset_, scratch + arena_offset_);
  }

  /// Returns the number of cells that this thread ran.
  uint64_t run_share(Share& share, std::optional<Chunk> chunk, Workspace& workspace, std::byte* scratch,
                     std::byte* sums) const {
    uint64_t cells = 0;
    enter(workspace, scratch, [&](ThreadCheck* check) {
      for (; chunk; chunk = share.next()) {
        run_cells(*chunk, scratch, sums, check);
        cells += chunk->end - chunk->begin;
      }
    });
    if (sums && cells > 0) hand_over_sums(sums, shared_, code_.layout.sums);
    if (facts_ && cells > 0) std::atomic_ref(facts_->busy_workers).fetch_add(1, std::memory_order_relaxed);
    return cells;
  }

  void lead(Share& share) const {
    const std::optional<Chunk> first = share.next();  // this calls the other threads, which is not to be timed
    const auto start = Clock::now();
    const uint64_t cells = run_share(share, first, workspace_, scratch_, sums_);
    const std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
    if (cells == 0) return;
    // Threads that run small children of one kernel would fight over this word, so small changes are not stored.
    const double measured = elapsed.count() / (static_cast<double>(cells) * cell_items());
    const double forecast = code_.item_nanoseconds.load(std::memory_order_relaxed);
    if (std::abs(measured - forecast) > forecast / 4) code_.item_nanoseconds.store(measured, std::memory_order_relaxed);
  }

  void join(Share& share) const {
    if (!fits_this_stack(code_.stack_bytes())) return;
    try {
      Workspace& workspace = Workspace::of_this_thread();
      std::byte* scratch = workspace.scratch(scratch_bytes_);
      std::byte* sums = sums_in(workspace);
      run_share(share, share.next(), workspace, scratch, sums);
      workspace.trim();
    } catch (const std::bad_alloc&) {
      return;  // the threads that have memory do the work
    }
  }

  runtime::NdRange range_;
  Code& code_;
  abi::LaunchFacts* facts_;
  Grid grid_;
  std::unique_ptr<LaunchCheck> check_;
  std::span<const std::byte> arguments_;
  size_t local_offset_, arena_offset_, scratch_bytes_;
  Workspace& workspace_;
  std::byte *scratch_, *sums_ = nullptr;
  abi::CpuLaunch shared_;
  mutable std::atomic<bool> has_overflowed_ = false;
};

}  // namespace

LaunchView view_of(const runtime::Launch& launch) {
  Code& code = *static_cast<Code*>(launch.binding.code);
  return {launch.range,
          code,
          {launch.arguments.data(), launch.arguments.size()},
          launch.local_bytes,
          launch.program_variables,
          nullptr,
          launch.observed ? &launch.observed->facts : nullptr,
          launch.checking.get(),
          summed_bytes(launch, code.kernel, code.layout)};
}

void run_launch(const CommandThread& caller, const LaunchView& launch, PrintfBuffer& printed) {
  const abi::KernelInfo& kernel = launch.code.kernel;
  if (!fits_this_stack(launch.code.stack_bytes()))
    throw runtime::DeviceError(cat("kernel '", kernel.name, "' needs ", launch.code.stack_bytes(),
                                   " bytes of stack, and the thread that runs it has ", free_stack_bytes(), " left"));
  const RunningLaunch running(launch, kernel.uses_printf ? printed.open() : nullptr, caller.board.threads());
  running.run(caller);
  if (kernel.uses_printf) running.note_printed(printed.print(kernel.name));
  if (running.has_overflowed())
    throw runtime::DeviceError(
        cat("kernel '", kernel.name, "' recursed deeper than a stack of ", kWorkerStackBytes / kMiB, " MiB allows"));
}

}  // namespace claro::cpu
