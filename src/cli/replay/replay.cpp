#include "cli/replay/replay.h"

#include <unistd.h>

#include <fstream>
#include <iostream>
#include <system_error>

#include "cli/command.h"
#include "cli/files/output.h"
#include "cli/progress.h"
#include "cli/replay/c_program.h"
#include "cli/replay/subject.h"
#include "cli/replay/tune.h"
#include "support/text.h"
#include "trace/json_writer.h"

namespace claro::cli::replay {
namespace {

/// Becomes `claro run --check` or `--debug` of the same replay.
[[noreturn]] void run_under_tools(const Options& options) {
  const std::string self = real_path("/proc/self/exe");
  std::vector<std::string> words{self, "run"};
  if (options.check) words.push_back("--check=" + *options.check);
  if (options.debug) words.emplace_back("--debug");
  if (options.timeout_seconds) words.push_back(cat("--timeout=", *options.timeout_seconds));
  words.insert(words.end(), {"--", self, "replay"});
  const auto pass_on = [&](const char* flag, const std::optional<std::string>& value) {
    if (value) words.insert(words.end(), {flag, *value});
  };
  pass_on("--source", options.source);
  pass_on("--options", options.build_options);
  pass_on("--global", options.global);
  pass_on("--tolerance", options.tolerance);
  for (const std::string& definition : options.macros) pass_on("-D", definition);
  for (const std::string& sizes : options.locals) pass_on("--local", sizes);
  if (options.json) words.emplace_back("--json");
  words.insert(words.end(), {"--", options.file});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execv(self.c_str(), arguments.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + self);
}

void print_heading(const Launch& launch) {
  std::cout << printable(cat("kernel ", launch.kernel, ", global ", format_sizes(launch.range.global), ", local ",
                             format_sizes(launch.range.local), ": launch ", launch.number, " on ",
                             launch.device.label(), '\n'));
  for (const std::string& gap : launch.gaps) std::cout << "not captured: " << printable(gap) << '\n';
  std::cout.flush();
}

void print_kernels_output(const std::string& path, std::ostream& out) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) out << printable(line) << '\n';
  unlink(path.c_str());
}

int replay_on_each(const Subject& subject, const std::vector<ListedDevice>& devices) {
  const bool is_json = subject.options.json;
  const std::string output = subject.workspace.has_workers() || is_json ? subject.workspace.file("output") : "-";
  trace::JsonWriter json;
  json.raw("{").member("version", kJsonVersion).member("kernel", subject.launch.kernel);
  json.member("gaps", subject.launch.gaps).key("devices").raw("[");
  bool is_right = true;
  for (const ListedDevice& listed : devices) {
    const Result result = subject.attempt(*subject.open(listed), subject.launch, output);
    is_right &= result.is_right();
    if (output != "-") print_kernels_output(output, is_json ? std::cerr : std::cout);
    json.separate().raw("{").member("name", listed.device.name).member("platform", listed.device.platform);
    result.write(json);
    json.raw("}");
    if (is_json) continue;
    std::cout << printable(cat(listed.device.label(), result.outcome.has_run() ? ": " : " ", result.describe(), '\n',
                               result.outcome.build_log))
              << std::flush;
  }
  if (is_json) std::cout << json.raw("]}").view() << '\n';
  return is_right ? kFine : kProblemFound;
}

/// The program measures errors against an argument's largest number, in place of trials. True if that would hide all
/// that is wrong with the captured results, given those that `device` has just left.
bool would_hide_difference(const Subject& subject, DeviceProcess& device, const Tolerance& tolerance) {
  const auto& [before, after] = subject.snapshots;
  if (!subject.launch.has_results || tolerance.is_final) return false;
  const Judgement judgement =
      judge({subject.workspace, subject.launch, before, after, subject.actual, tolerance, device});
  if (judgement.agreement != Agreement::different || !is_real(judgement.difference->element.number)) return false;
  Tolerance loose = tolerance;
  loose.of_largest = std::max(loose.of_largest, loose.relative_for(judgement.difference->element.number));
  return agree(subject.launch, subject.actual, after, loose);
}

int emit_c(Subject& subject) {
  const capture::Device captured = subject.launch.device;
  Tolerance tolerance = tolerance_for(subject.launch, subject.options.tolerance);
  if (subject.options.device) {
    const ListedDevice listed = subject.devices().front();
    const std::unique_ptr<DeviceProcess> device = subject.open(listed);
    const Outcome outcome = device->run({subject.launch, subject.snapshots.before, subject.actual});
    if (!outcome.has_run()) throw std::runtime_error(printable(cat(listed.device.label(), ' ', outcome.problem)));
    tolerance.is_final |= would_hide_difference(subject, *device, tolerance);
    subject.adopt_results(listed.device);
  }
  write_file(*subject.options.c_file,
             [&](std::ostream& out) { write_c_program(out, subject.launch, subject.snapshots, tolerance, captured); });
  return kFine;
}

}  // namespace

int run(const Options& options) {
  if (options.tolerance) parse_tolerance(*options.tolerance);
  if (options.check || options.debug) run_under_tools(options);
  if (options.c_file && *options.c_file != "-")
    check_output(*options.c_file, NamedBy::user, is_c_program, std::array{options.file, options.source.value_or("")});
  Subject subject = [&] {
    const Progress shown("reading " + options.file);
    return Subject(options);
  }();
  if (options.c_file) return emit_c(subject);
  const std::vector<ListedDevice> devices = subject.devices();
  if (!options.json) print_heading(subject.launch);
  return options.tune ? tune(subject, devices.front()) : replay_on_each(subject, devices);
}

}  // namespace claro::cli::replay
