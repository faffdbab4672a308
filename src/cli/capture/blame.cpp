#include "cli/capture/blame.h"

#include "cli/replay/faults.h"
#include "cli/replay/judge.h"
#include "support/text.h"

namespace claro::cli::capturing {
namespace {

using capture::Launch, replay::DeviceProcess, replay::Outcome;

constexpr int kRepeats = 2;

struct Side {
  Party party;
  DeviceProcess& device;
  std::string results;  ///< empty if it has none
};

class Investigation {
 public:
  Investigation(const capture::EndedLaunch& ended, const std::string& second_results,
                const replay::Tolerance& tolerance, Devices& devices)
      : ended_(ended),
        tolerance_(tolerance),
        devices_(devices),
        sides_{{Party::first_device, devices.own(ended), ended.after},
               {Party::second_device, devices.second(ended), second_results}} {}

  Blame run() && {
    const std::string checked_results = devices_.workspace().file("checked");
    const Outcome checked =
        devices_.claros_cpu(ended_, DeviceProcess::Mode::checked).run({launch_, ended_.before, checked_results});
    note(!checked.faults.empty() ? "--check finds a fault at " + replay::describe_fault(launch_, checked.faults.front())
         : checked.has_run()     ? "--check finds no fault in it"
                                 : "--check cannot tell: Claro's CPU " + checked.problem);
    const Side* unsteady = nullptr;
    for (const Side& side : sides_)
      if (!repeats(side) && !unsteady) unsteady = &side;
    blame_.do_both_repeat = !unsteady;

    if (!checked.faults.empty())
      blame_kernel("the kernel, which has a bug", checked.faults.front().fix);
    else if (unsteady && !replay::uses_atomics(launch_))
      blame_device(*unsteady, ", or something else that changed the memory meanwhile");
    else if (!blames_freedoms(unsteady != nullptr) && !blames_optimiser())
      blame_by_vote(checked.has_run() ? checked_results : "");
    return std::move(blame_);
  }

 private:
  void note(std::string line) { blame_.evidence.push_back(std::move(line)); }
  [[nodiscard]] const Side& other_than(const Side& side) const { return sides_[&side == sides_ ? 1 : 0]; }

  [[nodiscard]] bool matches(const std::string& results, const Side& side) const {
    return !results.empty() && !side.results.empty() && agree(launch_, side.results, results, tolerance_);
  }

  /// True also if it cannot be tried.
  bool repeats(const Side& side) {
    if (side.results.empty()) return true;
    const std::string label = side.device.device().label();
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      const Outcome outcome = side.device.run({launch_, ended_.before, again_});
      if (outcome.has_run() && matches(again_, side)) continue;
      note(cat("run again, ", label, ' ',
               !outcome.has_run()                  ? outcome.problem
               : matches(again_, other_than(side)) ? "agrees with the other device"
                                                   : "gives yet other results"));
      return !outcome.has_started();
    }
    note(cat("run twice more, ", label, " repeats its results"));
    return true;
  }

  void blame_kernel(std::string suspect, std::string advice) {
    blame_.party = Party::kernel;
    blame_.suspect = std::move(suspect);
    blame_.advice = std::move(advice);
  }

  void blame_device(const Side& side, std::string_view or_else = "") {
    blame_.party = side.party;
    blame_.suspect = cat("the driver of ", side.device.device().label(), or_else);
    blame_.advice = "keep the launch with --capture FILE; `claro replay --emit-c` makes a program of it for the vendor";
  }

  /// What the specification leaves to each device.
  bool blames_freedoms(bool is_unsteady) {
    const auto is_of_sub_groups = [](const capture::Operation& each) {
      return each.name.find("sub_group") != std::string::npos;
    };
    const auto& operations = launch_.traits.operations;
    if (sides_[1].results.empty()) return false;
    if (launch_.range.local.empty() && launch_.traits.observes_groups && operations)
      blame_kernel("the launch, which lets each driver choose a local size that the kernel can see",
                   "pass a local size");
    else if (operations && std::ranges::any_of(*operations, is_of_sub_groups))
      blame_kernel("the kernel, if it depends on the size of a sub-group", "make it work with sub-groups of any size");
    else if (replay::uses_atomics(launch_))
      blame_kernel(is_unsteady ? "the order of the kernel's atomics, which is free"
                               : "the order of the kernel's atomics, which is free, or else a driver",
                   "ignore this if any order will do");
    return blame_.party == Party::kernel;
  }

  bool blames_optimiser() {
    Launch unoptimised = launch_;
    for (capture::Unit& unit : unoptimised.program.units) unit.options += " -cl-opt-disable";
    for (const Side& side : sides_) {
      if (other_than(side).results.empty() || !side.device.run({unoptimised, ended_.before, again_}).has_run() ||
          !matches(again_, other_than(side)))
        continue;
      note(cat("with -cl-opt-disable, ", side.device.device().label(), " agrees with the other device"));
      blame_device(side, ", or undefined behaviour that --check does not see");
      return true;
    }
    return false;
  }

  void blame_by_vote(const std::string& checked_results) {
    for (const Side& side : sides_) {
      if (!matches(checked_results, side)) continue;
      note(cat("the checked run agrees with ", side.device.device().label()));
      return blame_device(other_than(side), ", or undefined behaviour that --check does not see");
    }
    blame_.suspect = "either driver, or undefined behaviour that --check does not see";
    blame_.advice = "keep the launch with --capture FILE, and try more devices with `claro replay --all`";
  }

  const capture::EndedLaunch& ended_;
  const Launch& launch_ = ended_.launch;
  const replay::Tolerance& tolerance_;
  Devices& devices_;
  Side sides_[2];
  std::string again_ = devices_.workspace().file("again");
  Blame blame_;
};

}  // namespace

Blame find_blame(const capture::EndedLaunch& ended, const std::string& second_results,
                 const replay::Tolerance& tolerance, Devices& devices) {
  return Investigation(ended, second_results, tolerance, devices).run();
}

}  // namespace claro::cli::capturing
