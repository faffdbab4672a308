#include "cli/bench/scaling.h"

#include <sys/resource.h>

#include <bit>

#include "cli/bench/session.h"
#include "cli/bench/worker.h"
#include "cli/temporary_folder.h"
#include "support/text.h"

namespace claro::cli {
namespace {

using bench::Workload;

constexpr int kItems = 256;

void run_kernels(Session& session, int count) {
  Workload w(0);
  const auto in = w.random_input<uint32_t>(kItems, 0, 0x1p32);
  std::string source;
  for (int k = 0; k < count; ++k) {
    source += cat("kernel void k", k, "(global uint* out, global const uint* in) {\n  uint sum = 0;\n",
                  "  for (int j = 0; j <= get_global_id(0); j++) sum += in[j] ^ ", k, ";\n",
                  "  out[get_global_id(0)] = sum;\n}\n");
    uint32_t sum = 0;
    const auto sums = Workload::tabulate<uint32_t>(kItems, [&](size_t i) { return sum += in[i] ^ k; });
    w.launch(cat('k', k), {kItems}, {}, w.output(sums), in);
  }
  session.load(source, std::move(w));
  session.enqueue();
}

/// Arithmetic, loads and divergent branches in turn.
void run_lines(Session& session, int count) {
  Workload w(0);
  const auto in = w.random_input<uint32_t>(kItems + count, 0, 0x1p32);
  std::string source =
      "kernel void lines(global uint* out, global const uint* in) {\n"
      "  int i = get_global_id(0);\n  uint a = i, b = 1;\n";
  for (int line = 0; line < count; ++line)
    source += line % 4 == 0   ? cat("  a = a * 69069u + (b ^ ", line, ");\n")
              : line % 4 == 1 ? cat("  b += in[i + ", line, "];\n")
              : line % 4 == 2 ? cat("  b ^= rotate(a, ", line % 31 + 1, "u);\n")
                              : cat("  if (b & 4) a -= in[i + ", line, "];\n");
  const auto expected = Workload::tabulate<uint32_t>(kItems, [&](uint32_t i) {
    uint32_t a = i, b = 1;
    for (int line = 0; line < count; ++line) {
      if (line % 4 == 0) a = a * 69069 + (b ^ line);
      if (line % 4 == 1) b += in[i + line];
      if (line % 4 == 2) b ^= std::rotl(a, line % 31 + 1);
      if (line % 4 == 3 && (b & 4)) a -= in[i + line];
    }
    return a + b;
  });
  w.launch("lines", {kItems}, {}, w.output(expected), in);
  session.load(source + "  out[i] = a + b;\n}\n", std::move(w));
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
  std::string_view time_name, memory_name;
  int usual, quick;
  void (*run)(Session& session, int count);
};

constexpr Dimension kDimensions[] = {{"kernels_time", "kernels_memory", 50, 4, run_kernels},
                                     {"lines_time", "lines_memory", 500, 40, run_lines},
                                     {"commands_time", "commands_memory", 100'000, 10'000, run_commands},
                                     {"buffers_time", "buffers_memory", 50'000, 5'000, run_buffers}};

using Cost = double (*)(const rusage& usage);

double processor_seconds(const rusage& usage) {
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

double peak_kib(const rusage& usage) { return static_cast<double>(usage.ru_maxrss); }

/// A driver's compiler may be a child process.
double cost_here(const Dimension& dimension, Cost cost, const Task& task) {
  Session session(task.address);
  dimension.run(session, task.effort.count);
  session.verify();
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
  return [task, cost, usual = task.effort.doublings < 0 ? dimension.quick : dimension.usual] {
    // The time to start would hide the growth. Peaks do not add up like that.
    const double fixed = cost == processor_seconds ? cost_at(task, 1) : 0, added = cost_at(task, usual) - fixed;
    if (added <= 0) throw Unsupported("the usual size costs too little to measure");
    return (cost_at(task, 10 * usual) - fixed) / added;
  };
}

}  // namespace

std::vector<Measure> scaling_measures() {
  std::vector<Measure> measures;
  for (const Dimension& dimension : kDimensions)
    for (const auto& [name, cost] :
         {std::pair(dimension.time_name, &processor_seconds), {dimension.memory_name, &peak_kib}})
      measures.push_back({name, Measure::Group::scaling, Measure::Unit::factor, Measure::Process::once,
                          std::bind_front(growth, dimension, cost)});
  return measures;
}

}  // namespace claro::cli
