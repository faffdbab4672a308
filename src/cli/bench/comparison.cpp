#include "cli/bench/comparison.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "cli/bench/worker.h"
#include "cli/drivers.h"
#include "cli/progress.h"
#include "cli/temporary_folder.h"
#include "support/text.h"

namespace claro::cli {
namespace {

/// Takes one contender's samples of one measure.
class Sampler {
 public:
  Sampler(const Measure& measure, const Contender& contender, const Plan& plan)
      : task_{contender.facts.address, "", std::string(measure.name), plan.effort},
        process_(measure.process),
        time_limit_(plan.time_limit) {}

  void sample_into(Cell& cell) {
    if (!cell.ok()) return;
    Reply reply = ask();
    if (process_ == Measure::Process::warm && cell.samples.empty() && reply.status == Status::ok) reply = ask();
    if (reply.status == Status::ok) return cell.samples.push_back(reply.value);
    cell = {reply.status, reply.problem};
    worker_.reset();
  }

 private:
  Reply ask() {
    if (!folder_ || process_ == Measure::Process::cold) task_.folder = folder_.emplace().path();
    if (!worker_) worker_.emplace(task_, time_limit_);
    Reply reply = worker_->ask();
    if (process_ != Measure::Process::kept) worker_.reset();
    return reply;
  }

  Task task_;
  Measure::Process process_;
  std::chrono::seconds time_limit_;
  std::optional<TemporaryFolder> folder_;
  std::optional<Worker> worker_;
};

}  // namespace

double Cell::best() const { return std::ranges::min(samples); }

void Comparison::find_contenders(bool adds_checked_claro) {
  std::map<std::string, int> uses;
  const auto add = [&](const Driver& driver, bool is_checked) {
    const TemporaryFolder folder;
    Reply reply = Worker({{.library = driver.library, .is_checked = is_checked}, folder.path()}, plan.time_limit).ask();
    if (reply.status != Status::ok) skipped.push_back({driver.library, reply.problem, driver.is_claro});
    for (DeviceFacts& device : reply.devices) {
      device.address.is_checked = is_checked;
      const std::string stem = is_checked ? "checked" : lower_case(device.suffix.empty() ? "opencl" : device.suffix);
      const int use = ++uses[stem];
      contenders.push_back({use == 1 ? stem : cat(stem, '-', use), device, driver.is_claro});
    }
  };
  for (const Driver& driver : find_drivers()) {
    add(driver, false);
    if (driver.is_claro && adds_checked_claro) add(driver, true);
  }
}

const Row& Comparison::add_row(const Measure& measure, size_t row_count) {
  std::deque<Sampler> samplers;
  for (const Contender& contender : contenders) samplers.emplace_back(measure, contender, plan);
  Row row{measure, std::vector<Cell>(contenders.size())};
  // Contenders take turns, so that a busy spell on the machine cannot fall on all the samples of one.
  for (int round = measure.process == Measure::Process::once ? 1 : plan.rounds; round > 0; --round)
    for (size_t i = 0; i < samplers.size(); ++i) {
      const Progress shown(
          cat("row ", rows.size() + 1, " of ", row_count, ": ", measure.name, " on ", contenders[i].id));
      samplers[i].sample_into(row.cells[i]);
    }
  return rows.emplace_back(std::move(row));
}

size_t Comparison::reference() const {
  const auto claro = std::ranges::find_if(contenders, &Contender::is_claro);
  return claro == contenders.end() ? 0 : claro - contenders.begin();
}

std::optional<double> Comparison::ratio(const Row& row, size_t contender) const {
  const Cell &theirs = row.cells[contender], &ours = row.cells[reference()];
  if (!theirs.ok() || !ours.ok() || row.measure.process == Measure::Process::once) return std::nullopt;
  return theirs.best() / ours.best();
}

std::optional<Mean> Comparison::geometric_mean(size_t contender) const {
  double log_sum = 0;
  int count = 0;
  for (const Row& row : rows) {
    if (const auto each = ratio(row, contender); each && row.measure.group == Measure::Group::kernel) {
      log_sum += std::log(*each);
      ++count;
    }
  }
  if (count == 0) return std::nullopt;
  return Mean{std::exp(log_sum / count), count};
}

}  // namespace claro::cli
