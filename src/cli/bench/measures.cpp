#include "cli/bench/measures.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <memory>

#include "bench/catalog.h"
#include "cli/bench/call_cost.h"
#include "cli/bench/peaks.h"
#include "cli/bench/scaling.h"
#include "cli/bench/session.h"
#include "cli/bench/source_shapes.h"
#include "support/hash.h"
#include "support/text.h"

namespace claro::cli {
namespace {

constexpr int kLaunchesPerBatch = 1000;

double resident_bytes() {
  double total_pages = 0, resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> total_pages >> resident_pages))
    throw std::runtime_error("cannot read /proc/self/statm");
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

bench::Benchmark benchmark_named(std::string_view name) {
  const std::vector<bench::Benchmark> all = bench::all_benchmarks();
  return *std::ranges::find(all, name, &bench::Benchmark::name);
}

bench::Workload workload_of(const bench::Benchmark& benchmark, const Task& task) {
  bench::Workload workload(task.effort.doublings);
  benchmark.describe(workload);
  return workload;
}

/// The first run is not timed, since drivers compile and allocate during it.
std::shared_ptr<Session> warmed_up(const bench::Benchmark& benchmark, const Task& task) {
  auto session = std::make_shared<Session>(task.address);
  session->load(std::string(benchmark.source()), workload_of(benchmark, task));
  session->enqueue();
  session->verify();
  return session;
}

void run_back_to_back(Session& session, int runs) {
  for (int i = 0; i < runs; ++i) session.enqueue();
  session.finish();
}

/// The best of as many attempts as fit in a sample.
Probe fastest(const Task& task, const Probe& attempt) {
  return [attempt, duration = task.effort.sample_seconds] {
    double best = std::numeric_limits<double>::infinity();
    const Stopwatch sample;
    do best = std::min(best, attempt());
    while (sample.seconds() < duration);
    return best;
  };
}

Probe timed_and_verified(const std::shared_ptr<Session>& session, const Task& task, const auto& attempt) {
  return [session, sample = fastest(task, [session, attempt] { return attempt(*session); })] {
    const double seconds = sample();
    session->verify();
    return seconds;
  };
}

double time_one_run(Session& session) {
  session.reset();
  const Stopwatch watch;
  run_back_to_back(session, 1);
  return watch.seconds();
}

Probe kernel_time(const bench::Benchmark& benchmark, const Task& task) {
  return timed_and_verified(warmed_up(benchmark, task), task, &time_one_run);
}

Probe replay_time(const Task& task) {
  const std::shared_ptr<Session> session = warmed_up(bench::kChain, task);
  session->record();
  time_one_run(*session);
  return timed_and_verified(session, task, &time_one_run);
}

/// Averages within a batch, because a single launch can be lucky enough to find the driver's threads awake.
Probe launch_time(const Task& task, int launches_per_wait) {
  return fastest(task, [session = warmed_up(bench::kEmptyKernel, task), launches_per_wait] {
    const Stopwatch watch;
    for (int done = 0; done < kLaunchesPerBatch; done += launches_per_wait)
      run_back_to_back(*session, launches_per_wait);
    return watch.seconds() / kLaunchesPerBatch;
  });
}

Probe child_launch_time(const Task& task) {
  return [sample = kernel_time(bench::kChildren, task)] { return sample() / bench::kChildCount; };
}

/// `transfer` moves a large buffer from or to ordinary host memory, and blocks.
Probe transfer_time(const Task& task, void (Session::*transfer)()) {
  return timed_and_verified(warmed_up(bench::kLargeBuffer, task), task, [transfer](Session& session) {
    const Stopwatch watch;
    (session.*transfer)();
    return watch.seconds();
  });
}

Probe small_read_time(const Task& task) {
  return timed_and_verified(warmed_up(bench::kSmallBuffer, task), task, [](Session& session) {
    const Stopwatch watch;
    for (int done = 0; done < kLaunchesPerBatch; ++done) session.fetch();
    return watch.seconds() / kLaunchesPerBatch;
  });
}

/// A kernel's time over that of `native`, which does the same work as fast as the machine can. They take turns.
Probe time_over_native(std::string_view kernel, const Task& task, const std::function<void()>& native) {
  const Probe host = fastest(task, [native] {
    const Stopwatch watch;
    native();
    return watch.seconds();
  });
  return [host, device = kernel_time(benchmark_named(kernel), task)] {
    constexpr int kTurns = 6;
    double best_device = device(), best_host = host();
    for (int turn = 1; turn < kTurns; ++turn) {
      best_device = std::min(best_device, device());
      best_host = std::min(best_host, host());
    }
    return best_device / best_host;
  };
}

Probe time_over_bandwidth(const Task& task) {
  const auto triad =
      std::make_shared<NativeTriad>(bench::Workload(task.effort.doublings).scaled(bench::kTriadElements));
  return time_over_native("triad", task, [triad] { triad->run(); });
}

Probe time_over_peak(const Task& task) {
  const double items = bench::Workload(task.effort.doublings).scaled(bench::kChainItems);
  return time_over_native("fma_chain", task, [items] {
    if (!run_multiply_adds(items * bench::kChainLength)) throw Unsupported("the processor has no fused multiply-add");
  });
}

Probe startup_time(const Task& task) {
  return [task] {
    const Stopwatch watch;
    const Session session(task.address);
    return watch.seconds();
  };
}

/// So little work that the time is the compiler's.
SizedProgram small_run_of(const bench::Benchmark& benchmark) {
  SizedProgram program{std::string(benchmark.source()), bench::Workload(-6)};
  benchmark.describe(program.workload);
  return program;
}

/// Runs from source text to a verified result, and returns what `read` then makes of the time taken.
Probe first_result(const std::function<SizedProgram()>& make, double (*read)(double seconds), const Task& task) {
  return [task, make, read] {
    SizedProgram program = make();
    // The folder's name makes the source as new as its caches, even to a cache that is kept somewhere else.
    const std::string source = cat("typedef int unique_", digest_of(task.folder).hex(), ";\n", program.source);
    Session session(task.address);
    const Stopwatch watch;
    session.load(source, std::move(program.workload));
    session.enqueue();
    session.verify();
    return read(watch.seconds());
  };
}

Probe memory_growth(const Task& task) {
  return [session = warmed_up(bench::kEmptyKernel, task), launches = task.effort.endurance_launches] {
    const auto resident_after = [&](int count) {
      for (int done = 0; done < count; done += kLaunchesPerBatch) run_back_to_back(*session, kLaunchesPerBatch);
      return resident_bytes();
    };
    const double settled = resident_after(launches / 20);
    return resident_after(launches) - settled;
  };
}

/// In times the size of the buffer. Its last launch needs the most.
Probe memory_of_checks(const Task& task) {
  return [task] {
    // A small run first, so that the driver's threads and code do not count.
    const std::shared_ptr<Session> earlier = warmed_up(bench::kCheckMemory, {task.address, "", "", {.doublings = -6}});
    bench::Workload workload = workload_of(bench::kCheckMemory, task);
    const size_t bytes = workload.buffers()[0].initial.size() + workload.buffers()[0].unwritten_bytes;
    Session session(task.address);
    session.load(std::string(bench::kCheckMemory.source()), std::move(workload));
    const double before = resident_bytes();
    run_back_to_back(session, 1);
    const double added = resident_bytes() - before;
    session.verify();
    return added / static_cast<double>(bytes);
  };
}

}  // namespace

std::vector<Measure> all_measures() {
  using enum Measure::Group;
  using enum Measure::Unit;
  using enum Measure::Process;
  const auto time_of = [](const auto& make) {
    return std::bind_front(first_result, make, [](double taken) { return taken; });
  };
  const auto smallest = [] { return small_run_of(bench::kFirstResult); };
  const auto build_time = time_of(smallest);
  const auto footprint = std::bind_front(first_result, smallest, [](double) { return resident_bytes(); });

  std::vector<Measure> measures;
  for (const bench::Benchmark& benchmark : bench::all_benchmarks())
    measures.push_back({benchmark.name, kernel, seconds, kept, std::bind_front(kernel_time, benchmark)});
  measures.insert(
      measures.end(),
      {{"startup", overhead, seconds, warm, startup_time},
       {"launch_and_wait", overhead, seconds, kept, [](const Task& task) { return launch_time(task, 1); }},
       {"launch_queued", overhead, seconds, kept,
        [](const Task& task) { return launch_time(task, kLaunchesPerBatch); }},
       {"chain_enqueued", overhead, seconds, kept, std::bind_front(kernel_time, bench::kChain)},
       {"chain_replayed", overhead, seconds, kept, replay_time},
       {"child_launch", overhead, seconds, kept, child_launch_time},
       {"small_read", overhead, seconds, kept, small_read_time},
       {"large_write", overhead, seconds, kept, [](const Task& task) { return transfer_time(task, &Session::reset); }},
       {"large_read", overhead, seconds, kept, [](const Task& task) { return transfer_time(task, &Session::fetch); }},
       {"over_bandwidth", overhead, factor, once, time_over_bandwidth},
       {"over_fma_peak", overhead, factor, once, time_over_peak},
       {"cold_build", overhead, seconds, cold, build_time},
       {"cold_ray_tracer", overhead, seconds, cold,
        time_of([] { return small_run_of(benchmark_named("ray_spheres")); })},
       {"cold_50_kernels", overhead, seconds, cold, time_of([] { return many_kernels(50); })},
       {"warm_build", overhead, seconds, warm, build_time},
       {"resident_memory", overhead, bytes, warm, footprint},
       {"memory_growth", overhead, bytes, once, memory_growth},
       {"check_memory", overhead, factor, once, memory_of_checks},
       {"run_per_call", overhead, seconds, once,
        [](const Task& task) { return std::bind_front(time_added_by_run, task); }},
       {"capture_per_launch", overhead, seconds, once,
        [](const Task& task) { return std::bind_front(time_added_by_capture, task); }},
       {"trace_per_call", overhead, seconds, once,
        [](const Task& task) { return std::bind_front(time_added_by_trace, task); }},
       {"trace_launches", overhead, share, once,
        [](const Task& task) { return std::bind_front(slowdown_by_trace, task); }}});
  std::ranges::move(scaling_measures(), std::back_inserter(measures));
  return measures;
}

}  // namespace claro::cli
