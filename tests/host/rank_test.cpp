#include <gtest/gtest.h>

#include <list>

#include "claro/selector.hpp"
#include "common/environment.h"

namespace claro {
namespace {

using Variables = std::initializer_list<std::pair<const char*, const char*>>;

auto under(Variables variables, const auto& ask) {
  std::list<test::ScopedVariable> scoped;
  for (const auto& [name, value] : variables) scoped.emplace_back(name, value);
  return ask();
}

std::string place(Variables variables) {
  const Rank rank = under(variables, this_rank);
  const auto text = [](std::optional<unsigned> number) { return number ? std::to_string(*number) : "-"; };
  return text(rank.in_job) + ' ' + text(rank.on_machine) + ' ' + text(rank.ranks_on_machine);
}

TEST(Rank, ComesFromEachLauncher) {
  EXPECT_EQ(place({}), "- - -");
  EXPECT_EQ(place({{"PMI_RANK", "5"}, {"MPI_LOCALRANKID", "1"}, {"MPI_LOCALNRANKS", "2"}}), "5 1 2");
  EXPECT_EQ(place({{"OMPI_COMM_WORLD_RANK", "7"}, {"OMPI_COMM_WORLD_LOCAL_RANK", "3"}, {"SLURM_LOCALID", "0"}}),
            "7 3 -");
  EXPECT_EQ(place({{"OMPI_COMM_WORLD_LOCAL_RANK", "-1"}, {"PMI_RANK", "3x"}}), "- - -");
  EXPECT_EQ(place({{"PMI_RANK", "5"}, {"PMI_LOCAL_RANK", "1"}, {"PMI_LOCAL_SIZE", "4"}}), "5 1 4");
  EXPECT_EQ(place({{"PALS_RANKID", "6"}, {"PALS_LOCAL_RANKID", "2"}, {"PALS_LOCAL_SIZE", "4"}}), "6 2 4");
  EXPECT_EQ(place({{"PMI_LOCAL_RANK", "2"}, {"PALS_LOCAL_RANKID", "2"}, {"PALS_LOCAL_SIZE", "4"}}), "- 2 4");
  EXPECT_EQ(place({{"JSM_NAMESPACE_LOCAL_RANK", "2"}, {"JSM_NAMESPACE_LOCAL_SIZE", "6"}}), "- 2 6");
  EXPECT_EQ(place({{"FLUX_TASK_RANK", "6"},
                   {"FLUX_TASK_LOCAL_ID", "2"},
                   {"FLUX_JOB_SIZE", "7"},
                   {"FLUX_JOB_NNODES", "2"},
                   {"SLURM_LOCALID", "0"}}),
            "6 2 4");
  EXPECT_EQ(place({{"SLURM_PROCID", "0"}, {"SLURM_LOCALID", "0"}}), "- 0 -") << "a batch script";
  for (const auto& [machine, expected] : {std::pair{"1", "9 1 4"}, {"2", "9 1 3"}, {"3", "9 1 -"}})
    EXPECT_EQ(place({{"SLURM_PROCID", "9"},
                     {"SLURM_STEP_NUM_TASKS", "11"},
                     {"SLURM_LOCALID", "1"},
                     {"SLURM_NODEID", machine},
                     {"SLURM_STEP_TASKS_PER_NODE", "4(x2),3"}}),
              expected);
}

TEST(Rank, GetsAGpuOfItsOwnFromOnePlatform) {
  const auto device = [](unsigned platform, unsigned index, cl_device_type type, cl_uint units) {
    return DeviceFacts{.platform_index = platform, .device_index = index, .type = type, .compute_units = units};
  };
  // Two drivers of the same two GPUs.
  std::vector all{device(0, 0, CL_DEVICE_TYPE_CPU, 64),  device(1, 0, CL_DEVICE_TYPE_GPU, 80),
                  device(1, 1, CL_DEVICE_TYPE_GPU, 132), device(1, 2, CL_DEVICE_TYPE_CPU, 64),
                  device(2, 0, CL_DEVICE_TYPE_GPU, 80),  device(2, 1, CL_DEVICE_TYPE_GPU, 132)};
  const auto chosen = [&](const char* rank) {
    const auto found = under({{"MPI_LOCALRANKID", rank}}, [&] { return select_devices("rank", all); });
    return found.size() == 1 ? found.front().position() : "not one";
  };
  EXPECT_EQ(chosen(""), "1:1");
  EXPECT_EQ(chosen("0"), "1:1");
  EXPECT_EQ(chosen("1"), "1:0");
  EXPECT_EQ(chosen("2"), "1:1");
  all.resize(1);
  EXPECT_EQ(chosen("1"), "0:0");
  all.clear();
  EXPECT_EQ(chosen("1"), "not one");
}

}  // namespace
}  // namespace claro
