#include "cli/bench/scaling.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <thread>

#include "cli/bench/session.h"
#include "cli/bench/source_shapes.h"
#include "cli/bench/worker.h"
#include "cli/temporary_folder.h"
#include "support/lasting_text.h"
#include "support/text.h"

namespace claro::cli {
namespace {

using bench::Workload;

template <SizedProgram (*kMake)(int)>
void run_program(Session& session, int count) {
  SizedProgram program = kMake(count);
  session.load(program.source, std::move(program.workload));
  session.enqueue();
}

void load_counter(Session& session, int launches) {
  Workload w(0);
  w.launch("count", {1}, {1}, w.in_out<int>({0}, {launches}));
  session.load("kernel void count(global int* total) { ++*total; }", std::move(w));
}

void run_commands(Session& session, int count) {
  load_counter(session, count);
  session.enqueue_held_back(count);
}

void run_buffers(Session& session, int count) {
  load_counter(session, 1);
  session.enqueue();
  session.hold_buffers(count);
}

struct Dimension {
  std::string_view name;
  int usual, quick;
  void (*run)(Session& session, int count);
  bool is_compiled = true;

  [[nodiscard]] int size_for(const Task& task) const { return task.effort.doublings < 0 ? quick : usual; }
};

constexpr Dimension kDimensions[] = {
    {"kernels", 50, 4, run_program<many_kernels>},      {"lines", 500, 40, run_program<mixed_lines>},
    {"terms", 400, 40, run_program<long_expression>},   {"barriers", 20, 2, run_program<conditional_barriers>},
    {"calls", 200, 20, run_program<call_chain>},        {"branches", 200, 20, run_program<divergent_branches>},
    {"commands", 100'000, 10'000, run_commands, false}, {"buffers", 50'000, 5'000, run_buffers, false}};

using Cost = double (*)(const rusage& usage);

double processor_seconds(const rusage& usage) {
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

double peak_kib(const rusage& usage) { return static_cast<double>(usage.ru_maxrss); }

/// A driver's compiler may be a child process, whose use counts only once it has ended.
void await_children() {
  using namespace std::chrono_literals;
  siginfo_t ignored;
  for (auto left = 2000ms; left > 0ms && waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
       left -= 10ms)
    std::this_thread::sleep_for(10ms);
}

double cost_here(const Dimension& dimension, Cost cost, const Task& task) {
  Session session(task.address);
  dimension.run(session, task.effort.count);
  session.verify();
  await_children();
  rusage own{}, children{};
  getrusage(RUSAGE_SELF, &own);
  getrusage(RUSAGE_CHILDREN, &children);
  return cost(own) + cost(children);
}

/// The worker measures each size in a new process with empty caches.
double cost_at(Task task, int count) {
  const TemporaryFolder folder;
  task.folder = folder.path();
  task.effort.count = count;
  const Reply reply = Worker(task, std::chrono::hours(24)).ask();
  if (reply.status == Status::wrong_result) throw WrongResult(reply.problem);
  if (reply.status != Status::ok) throw std::runtime_error(reply.problem);
  return reply.value;
}

Probe growth(const Dimension& dimension, Cost cost, const Task& task) {
  if (task.effort.count > 0) return std::bind_front(cost_here, dimension, cost, task);
  return [task, cost, usual = dimension.size_for(task)] {
    // The time to start would hide the growth. Peaks do not add up like that.
    const double fixed = cost == processor_seconds ? cost_at(task, 1) : 0, added = cost_at(task, usual) - fixed;
    if (added <= 0) throw Unsupported("the usual size costs too little to measure");
    return (cost_at(task, 10 * usual) - fixed) / added;
  };
}

Probe time_of_largest(const Dimension& dimension, const Task& task) {
  return [&dimension, task] {
    Session session(task.address);
    const Stopwatch watch;
    dimension.run(session, 10 * dimension.size_for(task));
    session.verify();
    return watch.seconds();
  };
}

}  // namespace

std::vector<Measure> scaling_measures() {
  std::vector<Measure> measures;
  for (const Dimension& dimension : kDimensions) {
    for (const auto& [suffix, cost] : {std::pair("_time", &processor_seconds), {"_memory", &peak_kib}})
      measures.push_back({lasting(cat(dimension.name, suffix)), Measure::Group::scaling, Measure::Unit::factor,
                          Measure::Process::once, std::bind_front(growth, dimension, cost)});
    if (dimension.is_compiled)
      measures.push_back({lasting(cat(dimension.name, "_cold")), Measure::Group::scaling, Measure::Unit::seconds,
                          Measure::Process::cold, std::bind_front(time_of_largest, std::cref(dimension))});
  }
  return measures;
}

}  // namespace claro::cli
