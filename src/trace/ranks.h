#pragma once

#include <cstdlib>
#include <optional>

#include "support/text.h"

namespace claro::trace {

/// This process's rank, if an MPI launcher or Slurm's srun started it.
inline std::optional<int> mpi_rank() {
  // Slurm gives a batch script a rank too, though there is only one of it.
  const char* slurm = std::getenv("SLURM_STEP_NUM_TASKS") ? "SLURM_PROCID" : "";
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "MV2_COMM_WORLD_RANK", slurm})
    if (const char* value = std::getenv(name))
      if (const auto rank = parse_number(value); rank && *rank <= INT32_MAX) return static_cast<int>(*rank);
  return std::nullopt;
}

}  // namespace claro::trace
