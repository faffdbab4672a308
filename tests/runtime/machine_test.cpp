#include "devices/cpu/machine.h"

#include <gtest/gtest.h>

#include "common/environment.h"
#include "devices/cpu/cgroups.h"
#include "support/text.h"

namespace claro::cpu {
namespace {

TEST(Machine, CgroupsAreFoundHoweverTheirControllersAreListed) {
  const auto folders = [](std::string_view groups, const char* mount) {
    const test::ScratchFolder root;
    root.write("proc/self/cgroup", groups);
    root.write(cat("sys/fs/cgroup/", mount, "/tasks"), "");
    std::vector<std::string> found = cgroup_folders("cpu", root.path());
    for (std::string& folder : found) folder.erase(0, (root.path() / "sys/fs/cgroup").native().size());
    return join(found, " ");
  };
  EXPECT_EQ(folders("5:cpuset:/b\n4:cpuacct,cpu:/a\n0::/c\n", "cpu,cpuacct"), "/cpu,cpuacct/a /cpu,cpuacct");
  EXPECT_EQ(folders("4:cpuset,cpu,cpuacct:/a\n", "cpuacct,cpu"), "/cpuacct,cpu/a /cpuacct,cpu");
  EXPECT_EQ(folders("2:cpuacct:/b\n1:cpu:/a:b\n", "cpu"), "/cpu/a:b /cpu");
  EXPECT_EQ(folders("1:name=systemd:/b\n0::/a/b\n", "a"), "/a/b /a ");
}

TEST(Machine, ProcessorsAreGroupedByWhatTheyShare) {
  const test::ScratchFolder system;
  cpu_set_t all{};
  for (unsigned processor = 0; processor < 8; ++processor) {
    CPU_SET(processor, &all);
    const std::string folder = cat("cpu/cpu", processor);
    system.write(cat(folder, "/node", processor / 4, "/cpulist"), "");
    for (const auto [index, level] : {std::pair{0, 1}, {1, 1}, {2, 2}}) {
      system.write(cat(folder, "/cache/index", index, "/level"), cat(level, "\n"));
      system.write(cat(folder, "/cache/index", index, "/shared_cpu_list"), cat(processor / level));
    }
  }
  const auto groups = [&](cl_device_affinity_domain domain) { return group_by_domain(all, domain, system.path()); };
  EXPECT_EQ(groups(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE).size(), 8);
  EXPECT_EQ(groups(CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE).size(), 4);
  EXPECT_TRUE(groups(CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE).empty());
  const std::vector<cpu_set_t> nodes = groups(CL_DEVICE_AFFINITY_DOMAIN_NUMA);
  ASSERT_EQ(nodes.size(), 2);
  EXPECT_TRUE(CPU_COUNT(&nodes[1]) == 4 && CPU_ISSET(4, &nodes[1]));
}

}  // namespace
}  // namespace claro::cpu
