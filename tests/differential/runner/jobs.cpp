#include "differential/runner/jobs.h"

#include <poll.h>

#include <list>
#include <stdexcept>
#include <vector>

#include "differential/runner/subprocess.h"
#include "support/child_process.h"
#include "support/text.h"

namespace claro::differential {
namespace {

struct Job {
  explicit Job(const std::function<std::string(uint64_t)>& work)
      : process([&](const Bytes& message) { return work(decode<uint64_t>(message).value()); }) {}

  void start(uint64_t next) {
    seed = next;
    send_message(process.socket(), encode(seed));
  }

  Subprocess process;
  uint64_t seed = 0;
};

/// Waits until one has an answer or has died.
std::list<Job>::iterator next_ready(std::list<Job>& jobs) {
  std::vector<pollfd> sockets;
  sockets.reserve(jobs.size());
  for (const Job& job : jobs) sockets.push_back({job.process.socket(), POLLIN, 0});
  while (poll(sockets.data(), sockets.size(), -1) <= 0) continue;
  auto job = jobs.begin();
  for (auto socket = sockets.begin(); socket->revents == 0; ++socket) ++job;
  return job;
}

}  // namespace

void for_each_seed(Seeds seeds, unsigned jobs, const std::function<std::string(uint64_t)>& work,
                   const std::function<void(uint64_t, const std::string&)>& finished) {
  std::list<Job> running;
  uint64_t started = 0;
  while (started < seeds.count && running.size() < jobs) running.emplace_back(work).start(seeds.first + started++);
  while (!running.empty()) {
    const auto job = next_ready(running);
    const std::optional<Bytes> result = receive_message(job->process.socket());
    if (!result)
      throw std::runtime_error(cat("the job for seed ", job->seed, " ended: ", describe_status(job->process.stop())));
    finished(job->seed, *result);
    if (started < seeds.count)
      job->start(seeds.first + started++);
    else
      running.erase(job);
  }
}

}  // namespace claro::differential
