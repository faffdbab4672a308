// claro-differential: runs random kernels as vector and as scalar code, and compares both with the reference.

#include <getopt.h>

#include <iostream>
#include <string_view>

#include "differential/device.h"
#include "differential/printer.h"
#include "differential/reduce.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::differential {
namespace {

constexpr std::string_view kUsage = R"(usage: claro-differential [OPTION]...
Runs random kernels on the first OpenCL device and compares their results with an interpreter's.
  --first SEED       the first kernel (default 0)
  --count N          how many kernels (default 1)
  --width N          run only at this vector width; 0 leaves it to the compiler
                     (default: as scalar code, and at a width that depends on the seed)
  --timeout SECONDS  when to call a run hung (default 60)
  --print            print the kernels instead of running them
  --reduce           shrink each failing kernel and print what is left
)";

struct Options {
  uint64_t first = 0, count = 1;
  std::optional<int> width;
  std::chrono::seconds time_limit = RunOptions().time_limit;
  bool print = false, reduce = false, help = false;
};

uint64_t number(std::string_view text, uint64_t most = UINT64_MAX) {
  const std::optional<uint64_t> parsed = parse_number(text);
  if (!parsed || *parsed > most) throw std::invalid_argument(cat("'", text, "' is not a whole number up to ", most));
  return *parsed;
}

Options parse(int argc, char** argv) {
  const option known[] = {{"first", required_argument, nullptr, 'f'}, {"count", required_argument, nullptr, 'c'},
                          {"width", required_argument, nullptr, 'w'}, {"timeout", required_argument, nullptr, 't'},
                          {"print", no_argument, nullptr, 'p'},       {"reduce", no_argument, nullptr, 'r'},
                          {"help", no_argument, nullptr, 'h'},        {}};
  Options options;
  for (int found = 0; (found = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
    if (found == 'f') options.first = number(optarg);
    if (found == 'c') options.count = number(optarg);
    if (found == 'w') options.width = number(optarg, settings::kVectorWidth.most);
    if (found == 't') options.time_limit = std::chrono::seconds(number(optarg, UINT16_MAX));
    options.print |= found == 'p';
    options.reduce |= found == 'r';
    options.help |= found == 'h';
    if (found == '?') throw std::invalid_argument("wrong usage");
  }
  if (optind < argc) throw std::invalid_argument(cat("unexpected argument '", argv[optind], "'"));
  return options;
}

std::vector<int> widths_for(uint64_t seed, const Options& options) {
  constexpr int kVectorWidths[] = {0, 4, 0, 8, 0, 16, 0, 32, 0, 64};
  if (options.width) return {*options.width};
  return {1, kVectorWidths[seed % std::size(kVectorWidths)]};
}

bool passes(uint64_t seed, const Options& options) {
  TestCase test = generate(seed);
  for (const int width : widths_for(seed, options)) {
    const RunOptions run{width, options.time_limit, seed % 3 == 2};
    std::optional<Failure> failure = check_on_device(test, run);
    if (!failure) continue;
    std::cout << "seed " << seed << ", width " << width << ": " << failure->detail << '\n' << std::flush;
    if (!options.reduce) return false;
    reduce(test, [&](const TestCase& smaller) {
      const std::optional<Failure> again = check_on_device(smaller, run);
      if (!again || again->cause != failure->cause) return false;
      failure = again;
      return true;
    });
    std::cout << print(*test.program) << "// " << failure->detail << '\n' << std::flush;
    return false;
  }
  return true;
}

int run(const Options& options) {
  std::vector<uint64_t> failed;
  for (uint64_t seed = options.first; seed - options.first < options.count; ++seed) {
    if (options.print)
      std::cout << "// seed " << seed << '\n' << print(*generate(seed).program);
    else if (!passes(seed, options))
      failed.push_back(seed);
  }
  if (options.print) return 0;
  std::cout << options.count - failed.size() << " of " << options.count << " kernels match the reference\n";
  if (failed.empty()) return 0;
  std::cout << "failing seeds: " << join(failed, " ") << "\nshrink one with: claro-differential --reduce --first "
            << failed.front() << '\n';
  return 1;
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
    return 2;
  }
}
