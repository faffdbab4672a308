#pragma once

// What MPI launchers and Slurm tell a process of its place in a job. It needs no MPI library, and C++17.

#include <cctype>
#include <cstdlib>
#include <optional>

namespace claro {

/// A launcher may leave out any of these.
struct Rank {
  std::optional<unsigned> in_job, on_machine;
  std::optional<unsigned> ranks_on_machine;
};

namespace detail {

/// Reads the digits at the start of `text`, and moves past them.
inline std::optional<unsigned> take_number(const char*& text) {
  constexpr unsigned long kMost = 1UL << 30;
  if (!text || !std::isdigit(static_cast<unsigned char>(*text))) return std::nullopt;
  char* end = nullptr;
  const unsigned long number = std::strtoul(text, &end, 10);
  text = end;
  return number < kMost ? std::optional<unsigned>(number) : std::nullopt;
}

inline std::optional<unsigned> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  const std::optional<unsigned> number = take_number(text);
  return number && *text == '\0' ? number : std::nullopt;
}

/// Slurm lists them as "4(x2),3" for two machines with four tasks and one with three.
inline std::optional<unsigned> slurm_tasks_on_machine() {
  std::optional<unsigned> machine = number_in("SLURM_NODEID");
  const char* list = std::getenv("SLURM_STEP_TASKS_PER_NODE");
  while (const std::optional<unsigned> tasks = machine ? take_number(list) : std::nullopt) {
    unsigned repeats = 1;
    if (list[0] == '(' && list[1] == 'x') repeats = take_number(list += 2).value_or(1);
    if (*machine < repeats) return tasks;
    *machine -= repeats;
    while (*list == ')' || *list == ',') ++list;
  }
  return std::nullopt;
}

/// Flux does not tell, but spreads a job's tasks evenly.
inline std::optional<unsigned> flux_tasks_on_machine() {
  const std::optional<unsigned> tasks = number_in("FLUX_JOB_SIZE"), machines = number_in("FLUX_JOB_NNODES");
  if (!tasks || !machines || *machines == 0) return std::nullopt;
  return (*tasks + *machines - 1) / *machines;
}

}  // namespace detail

/// Knows Open MPI, MVAPICH, MPICH and Intel MPI, Cray's PMI and PALS, jsrun, Flux, and Slurm's srun.
inline Rank this_rank() {
  using detail::number_in;
  const auto named = [](const char* in_job, const char* on_machine, const char* ranks) {
    return Rank{number_in(in_job), number_in(on_machine), number_in(ranks)};
  };
  // Slurm gives a batch script a rank too, though there is only one of it.
  const bool is_slurm_step = std::getenv("SLURM_STEP_NUM_TASKS") != nullptr;
  // A launcher comes before those that it may run within, whose variables are then about its daemons.
  const Rank launchers[] = {
      named("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
      named("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"),
      named("PMI_RANK", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"),
      named("PMI_RANK", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"),
      named("PALS_RANKID", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"),
      {number_in("FLUX_TASK_RANK"), number_in("FLUX_TASK_LOCAL_ID"), detail::flux_tasks_on_machine()},
      named("JSM_NAMESPACE_RANK", "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE"),
      {number_in("PMIX_RANK"), std::nullopt, std::nullopt},
      {is_slurm_step ? number_in("SLURM_PROCID") : std::nullopt, number_in("SLURM_LOCALID"),
       detail::slurm_tasks_on_machine()}};
  Rank rank;
  for (const Rank& told : launchers) {
    if (!rank.in_job) rank.in_job = told.in_job;
    if (!rank.on_machine) rank.on_machine = told.on_machine;
    if (!rank.ranks_on_machine && told.on_machine && told.on_machine == rank.on_machine)
      rank.ranks_on_machine = told.ranks_on_machine;
  }
  return rank;
}

}  // namespace claro
