// claro-differential: runs random kernels in several variants, and compares them with the reference and each other.

#include <getopt.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <string_view>

#include "abi/targets.h"
#include "differential/printer.h"
#include "differential/runner/checker.h"
#include "differential/runner/jobs.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::differential {
namespace {

constexpr std::string_view kUsage = R"(usage: claro-differential [OPTION]...
Runs random kernels on the first OpenCL device. Their results must be an interpreter's, and
those that depend on rounding must have the same bits in every variant of a kernel.
  --first SEED        the first kernel (default 0)
  --count N           how many kernels (default 1)
  --jobs N            how many at a time (default 1)
  --target NAME       the CLARO_CPU_TARGET (default: each seed picks one that this machine has)
  --all-variants      run every variant (default: each seed picks up to three)
  --plan PLAN         run only with this CLARO_CPU_PLAN
  --keep-calls N      the percentage of kernels whose functions stay calls (default 40)
  --timeout SECONDS   when to call a run hung (default 60)
  --reduce            shrink each failing kernel and print what is left
  --print             print the kernels instead of running them
  --sub-group-size N  write kernels for this size, not the device's; 32 prints those of a GPU
)";

struct Options {
  Seeds seeds;
  unsigned jobs = 1;
  CheckOptions check;
  std::optional<int> sub_group_size;
  bool print = false, help = false;
};

uint64_t number(std::string_view text, uint64_t least = 0, uint64_t most = UINT64_MAX) {
  const std::optional<uint64_t> parsed = parse_number(text);
  if (!parsed || *parsed < least || *parsed > most)
    throw std::invalid_argument(cat("'", text, "' is not a whole number from ", least, " to ", most));
  return *parsed;
}

std::vector<std::string> available_cpu_targets() {
  return {settings::kCpuTargets.begin(), settings::kCpuTargets.begin() + abi::best_cpu_target().level};
}

std::string cpu_target(std::string_view name) {
  const std::vector<std::string> available = available_cpu_targets();
  if (std::ranges::count(available, name) == 0)
    throw std::invalid_argument(cat("'", name, "' is not one of the targets here: ", join(available, ", ")));
  return std::string(name);
}

abi::CpuPlan cpu_plan(std::string_view text) {
  const std::optional<abi::CpuPlan> plan = abi::CpuPlan::parse(text);
  if (!plan) throw std::invalid_argument(cat("'", text, "' is no plan, such as width=32,axis=1,tiles=0,sized=1"));
  return *plan;
}

Options parse(int argc, char** argv) {
  const option known[] = {{"first", required_argument, nullptr, 'f'},
                          {"count", required_argument, nullptr, 'c'},
                          {"jobs", required_argument, nullptr, 'j'},
                          {"target", required_argument, nullptr, 'T'},
                          {"all-variants", no_argument, nullptr, 'a'},
                          {"plan", required_argument, nullptr, 'P'},
                          {"keep-calls", required_argument, nullptr, 'k'},
                          {"timeout", required_argument, nullptr, 't'},
                          {"reduce", no_argument, nullptr, 'r'},
                          {"print", no_argument, nullptr, 'p'},
                          {"sub-group-size", required_argument, nullptr, 's'},
                          {"help", no_argument, nullptr, 'h'},
                          {}};
  Options options{.check = {available_cpu_targets()}};
  for (int found = 0; (found = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
    if (found == 'f') options.seeds.first = number(optarg);
    if (found == 'c') options.seeds.count = number(optarg);
    if (found == 'j') options.jobs = number(optarg, 1, 256);
    if (found == 'T') options.check.cpu_targets = {cpu_target(optarg)};
    if (found == 'P') options.check.plan = cpu_plan(optarg);
    if (found == 'k') options.check.percent_keeping_calls = number(optarg, 0, 100);
    if (found == 't') options.check.time_limit = std::chrono::seconds(number(optarg, 1, UINT16_MAX));
    if (found == 's') options.sub_group_size = number(optarg, 0, 32);
    options.check.all_variants |= found == 'a';
    options.check.reduce |= found == 'r';
    options.print |= found == 'p';
    options.help |= found == 'h';
    if (found == '?') throw std::invalid_argument("wrong usage");
  }
  if (optind < argc) throw std::invalid_argument(cat("unexpected argument '", argv[optind], "'"));
  return options;
}

int print_kernels(Seeds seeds, const Language& language) {
  for (uint64_t seed = seeds.first; seed - seeds.first < seeds.count; ++seed)
    std::cout << "// seed " << seed << '\n' << print(*generate(seed, language).program);
  return 0;
}

int check_kernels(const Options& options, const DeviceFacts& device) {
  Checker checker(device, options.check);
  std::set<uint64_t> failed;
  for_each_seed(
      options.seeds, options.jobs, [&](uint64_t seed) { return checker.check(seed); },
      [&](uint64_t seed, const std::string& report) {
        std::cout << report << std::flush;
        if (!report.empty()) failed.insert(seed);
      });
  std::cout << options.seeds.count - failed.size() << " of " << options.seeds.count << " kernels show no difference on "
            << device.name << '\n';
  if (failed.empty()) return 0;
  std::cout << "failing seeds: " << join(failed, " ") << "\nshrink one by adding: --reduce --count 1 --first "
            << *failed.begin() << '\n';
  return 1;
}

int run(const Options& options) {
  DeviceFacts device = IsolatedDevice("", CheckOptions().time_limit).facts();
  if (options.sub_group_size) device.language.sub_group_size = *options.sub_group_size;
  return options.print ? print_kernels(options.seeds, device.language) : check_kernels(options, device);
}

}  // namespace
}  // namespace claro::differential

int main(int argc, char** argv) {
  using namespace claro::differential;
  try {
    const Options options = parse(argc, argv);
    if (!options.help) return run(options);
    std::cout << kUsage;
    return 0;
  } catch (const std::invalid_argument& error) {
    std::cerr << "claro-differential: " << error.what() << '\n' << kUsage;
  } catch (const std::runtime_error& error) {
    std::cerr << "claro-differential: " << error.what() << '\n';
  }
  return 2;
}
