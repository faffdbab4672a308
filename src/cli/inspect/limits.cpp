#include "cli/inspect/limits.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace claro::cli::inspect {
namespace {

/// Some FPGA emulators claim billions.
constexpr uint64_t kLargestGroupTried = 1 << 16;

/// A group of at most `items` work-items that fills the first dimension before the next.
Shape shape_of(uint64_t items, const Shape& limits) {
  Shape shape{};
  for (size_t d = 0; d < shape.size(); ++d) {
    shape[d] = std::max<uint64_t>(1, std::min(items, limits[d]));
    items /= shape[d];
  }
  return shape;
}

}  // namespace

Trial find_largest(uint64_t claim, uint64_t step, const std::function<Reply(uint64_t)>& attempt) {
  uint64_t good = 0, bad = claim / step;
  Trial trial{.tried = bad * step};
  if (bad == 0) return trial;
  trial.failure = attempt(trial.tried);
  if (trial.failure) good = bad;
  // True limits are mostly powers of two, and some drivers compile anew for each size that they accept. So halve, and
  // try the next size up before bisecting.
  for (bool just_found = false; bad - good > 1;) {
    const uint64_t next = just_found ? good + 1 : good + (bad - good) / 2;
    const Reply reply = attempt(next * step);
    trial.complete = trial.complete && reply.outcome != Outcome::not_asked;
    just_found = reply && good == 0;
    (reply ? good : bad) = next;
  }
  trial.holds = good * step;
  return trial;
}

GroupLimits test_group_limit(DriverProcess& driver, const Address& device) {
  GroupLimits limits{.device = driver.number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE).value_or(1)};
  const Reply sizes = driver.ask(Query{device, CL_DEVICE_MAX_WORK_ITEM_SIZES});
  std::vector<uint64_t> claimed = sizes ? numbers_of(sizes.text, sizeof(size_t)) : std::vector{limits.device};
  claimed.resize(limits.per_dimension.size(), 1);
  std::ranges::copy(claimed, limits.per_dimension.begin());

  const auto group_of = [&](uint64_t items) { return shape_of(items, limits.per_dimension); };
  limits.trial = find_largest(volume(group_of(std::min(limits.device, kLargestGroupTried))), 1,
                              [&](uint64_t items) { return driver.ask(Launch{device, group_of(items)}); });
  if (limits.trial.holds > 0) limits.trial.holds = volume(group_of(limits.trial.holds));
  return limits;
}

}  // namespace claro::cli::inspect
