// Whether a device's limits agree with each other, and hold.

#include "cli/doctor/driver.h"
#include "cli/inspect/limits.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cli::doctor {
namespace {

using namespace inspect;

/// Drivers keep a few bytes of local memory for themselves and for alignment.
constexpr uint64_t kLocalStep = kKiB, kMostLocalTried = 64 * kMiB;

struct Checker {
  DriverProcess& driver;
  const Address& device;
  const std::string& label;
  Findings& findings;

  void add(Severity severity, std::string_view id, std::string what, std::string fix) const {
    findings.push_back({severity, id, label, std::move(what), std::move(fix)});
  }

  static std::string stay_within(uint64_t items) {
    return cat("keep the product of the local sizes at most ", items,
               ", pass NULL as local_work_size, or run the program with `claro run --fix`");
  }

  static std::string shortfall(const Trial& trial, const char* unit) {
    return cat(trial.tried, ' ', unit, " fail (", trial.failure.text, "); ",
               trial.complete ? "the most that work is " : "these do work: ", trial.holds);
  }

  void check_contradictions(const GroupLimits& groups) const {
    if (const size_t widest = std::ranges::max(groups.per_dimension); widest > groups.device)
      add(Severity::error, "item-sizes-exceed-group",
          cat("CL_DEVICE_MAX_WORK_ITEM_SIZES is ", join(groups.per_dimension, "x"),
              ", but CL_DEVICE_MAX_WORK_GROUP_SIZE is ", groups.device, ", so a local size of ", widest,
              " is refused in any dimension"),
          stay_within(groups.trial.holds ? groups.trial.holds : groups.device));
    const auto one = driver.number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
               all = driver.number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    if (one && all && *one > *all)
      add(Severity::error, "allocation-exceeds-memory",
          cat("CL_DEVICE_MAX_MEM_ALLOC_SIZE is ", *one, ", but CL_DEVICE_GLOBAL_MEM_SIZE is only ", *all),
          cat("keep all buffers together below ", *all, " bytes"));
  }

  void check_group(const GroupLimits& groups) const {
    const Trial& trial = groups.trial;
    if (trial.held()) return;
    const uint64_t kernel = driver.number(device, CL_KERNEL_WORK_GROUP_SIZE).value_or(groups.device);
    if (trial.holds >= kernel)
      add(Severity::warning, "kernel-limit-lower",
          cat("CL_DEVICE_MAX_WORK_GROUP_SIZE is ", groups.device, ", but CL_KERNEL_WORK_GROUP_SIZE is ", kernel,
              " even for a trivial kernel: ", shortfall(trial, "work-items")),
          "size groups by CL_KERNEL_WORK_GROUP_SIZE, or " + stay_within(trial.holds));
    else
      add(Severity::error, "group-limit-false",
          cat("CL_DEVICE_MAX_WORK_GROUP_SIZE is ", groups.device, " and CL_KERNEL_WORK_GROUP_SIZE is ", kernel,
              ", but ", shortfall(trial, "work-items")),
          stay_within(trial.holds));
  }

  /// The first dimension was filled by the test of the group limit.
  void check_dimensions(const GroupLimits& groups) const {
    for (size_t d = 1; d < groups.per_dimension.size(); ++d) {
      const Trial trial = find_largest(std::min(groups.per_dimension[d], groups.trial.holds), 1, [&](uint64_t items) {
        Shape shape{1, 1, 1};
        shape[d] = items;
        return driver.ask(Launch{device, shape});
      });
      if (!trial.held() && trial.holds > 0)
        add(Severity::error, "item-size-false",
            cat("CL_DEVICE_MAX_WORK_ITEM_SIZES[", d, "] is ", groups.per_dimension[d], ", but ",
                shortfall(trial, "work-items")),
            cat("keep local_work_size[", d, "] at most ", trial.holds));
    }
  }

  void check_local_memory() const {
    const uint64_t claim = driver.number(device, CL_DEVICE_LOCAL_MEM_SIZE).value_or(0);
    const Trial trial = find_largest(std::min(claim, kMostLocalTried), kLocalStep,
                                     [&](uint64_t bytes) { return driver.ask(Launch{device, {1, 1, 1}, bytes}); });
    if (trial.holds + kLocalStep < trial.tried && trial.failure.outcome != Outcome::not_asked)
      add(Severity::error, "local-memory-false",
          cat("CL_DEVICE_LOCAL_MEM_SIZE is ", claim, ", but ", shortfall(trial, "bytes")),
          cat("keep a kernel's local memory at most ", trial.holds, " bytes"));
  }

  [[nodiscard]] bool lacks(cl_uint property) const { return driver.number(device, property) == uint64_t{CL_FALSE}; }
};

}  // namespace

uint64_t check_claims(DriverProcess& driver, const Address& device, const std::string& label, Findings& findings) {
  const Checker checker{driver, device, label, findings};
  const std::string elsewhere = "run programs on another device with `claro run --device SELECTOR`";
  if (checker.lacks(CL_DEVICE_AVAILABLE) || checker.lacks(CL_DEVICE_COMPILER_AVAILABLE)) {
    checker.add(Severity::warning, "device-untested",
                checker.lacks(CL_DEVICE_AVAILABLE) ? "it reports itself unavailable" : "it has no compiler", elsewhere);
    return 0;
  }
  const GroupLimits groups = test_group_limit(driver, device);
  checker.check_contradictions(groups);
  if (groups.trial.holds == 0) {
    checker.add(Severity::error, "device-unusable", "it cannot run a trivial kernel: " + groups.trial.failure.text,
                "reinstall the driver, or " + elsewhere);
    return 0;
  }
  checker.check_group(groups);
  checker.check_dimensions(groups);
  checker.check_local_memory();
  check_features(driver, device, label, findings);
  return groups.trial.holds;
}

}  // namespace claro::cli::doctor
