#include "devices/cpu/team.h"

#include <pthread.h>

namespace claro::cpu {

bool Allotment::operator==(const Allotment& other) const {
  const bool same_processors =
      processors && other.processors ? CPU_EQUAL(&*processors, &*other.processors) : !processors && !other.processors;
  return same_processors && threads == other.threads && admits_guests == other.admits_guests;
}

Team::Hired Team::hire(const Allotment& allotment) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    for (Team* team = newest_; team; team = team->older_) team->start_afresh();
  });
  for (Team* team = newest_; team; team = team->older_)
    if (team->allotment_ == allotment && !team->hired_.exchange(true)) return Hired(team);
  auto* team = new Team(allotment);
  while (!newest_.compare_exchange_weak(team->older_, team));
  return Hired(team);
}

void Team::start_afresh() {
  const cpu_set_t* processors = allotment_.processors ? &*allotment_.processors : nullptr;
  executor_ = new Executor(allotment_.threads, processors, allotment_.admits_guests);
}

}  // namespace claro::cpu
