#include "devices/cpu/device_workers.h"

#include <pthread.h>

namespace claro::cpu {

bool Allotment::operator==(const Allotment& other) const {
  const bool same_processors =
      processors && other.processors ? CPU_EQUAL(&*processors, &*other.processors) : !processors && !other.processors;
  return same_processors && threads == other.threads && admits_guests == other.admits_guests;
}

void DeviceWorkers::watch_forks() {
  pthread_atfork(nullptr, nullptr, [] {
    for (DeviceWorkers* workers = newest_; workers; workers = workers->older_) workers->start_afresh();
  });
}

DeviceWorkers::Lease DeviceWorkers::acquire(const Allotment& allotment) {
  for (DeviceWorkers* workers = newest_; workers; workers = workers->older_)
    if (workers->allotment_ == allotment && !workers->in_use_.exchange(true)) return Lease(workers);
  auto* workers = new DeviceWorkers(allotment);
  while (!newest_.compare_exchange_weak(workers->older_, workers));
  return Lease(workers);
}

void DeviceWorkers::start_afresh() {
  const cpu_set_t* processors = allotment_.processors ? &*allotment_.processors : nullptr;
  executor_ = new Executor(allotment_.threads, processors, allotment_.admits_guests);
}

}  // namespace claro::cpu
