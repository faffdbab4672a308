#include "devices/cpu/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "abi/targets.h"
#include "claro/rank.hpp"
#include "devices/cpu/cgroups.h"
#include "support/affinity.h"
#include "support/arch/cache_line.h"
#include "support/arch/processor.h"
#include "support/arithmetic.h"
#include "support/files.h"
#include "support/settings.h"
#include "support/text.h"
#include "support/waiting.h"

namespace claro::cpu {
namespace {

/// What follows the first `key` in `text`, to the end of its line.
std::string_view line_after(std::string_view text, std::string_view key) {
  const size_t start = text.find(key);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + key.size());
  return text.substr(0, text.find('\n'));
}

std::optional<uint64_t> leading_number(std::string_view text) {
  return parse_number(text.substr(0, text.find_first_not_of("0123456789")));
}

std::optional<uint64_t> number_in_file(const std::string& path) { return leading_number(read_file(path).value_or("")); }

/// 5 for "0-3,8".
uint64_t count_listed(std::string_view list) {
  uint64_t count = 0;
  while (const std::optional<uint64_t> first = leading_number(list)) {
    const std::string_view range = list.substr(0, list.find(','));
    count += leading_number(line_after(range, "-")).value_or(*first) - *first + 1;
    list = line_after(list, ",");
  }
  return count;
}

std::optional<uint64_t> processor_quota(const std::string& folder) {
  std::optional<uint64_t> quota, period;
  if (const std::optional<Bytes> both = read_file(folder + "/cpu.max")) {
    quota = leading_number(*both);
    period = leading_number(line_after(*both, " "));
  } else {
    quota = number_in_file(folder + "/cpu.cfs_quota_us");
    if (quota) period = number_in_file(folder + "/cpu.cfs_period_us");
  }
  if (!quota || period.value_or(0) == 0) return std::nullopt;
  return divide_up(*quota, *period);
}

/// The processors that the job may use on this machine, whichever of them this process is bound to.
uint64_t processors_of_job() {
  for (const std::string& folder : cgroup_folders("cpuset"))
    for (const char* file : {"/cpuset.cpus.effective", "/cpuset.effective_cpus"})
      if (const uint64_t count = count_listed(read_file(folder + file).value_or(""))) return count;
  return sysconf(_SC_NPROCESSORS_ONLN);
}

/// A text that is the same for the processors of one domain. `folder` describes the processor.
std::optional<std::string> domain_name(const std::string& folder, cl_device_affinity_domain domain) {
  if (domain == CL_DEVICE_AFFINITY_DOMAIN_NUMA) {
    for (const std::string& name : names_in(folder))
      if (name.starts_with("node")) return name;
    return std::nullopt;
  }
  const uint64_t wanted = std::bit_width(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE / domain);
  for (unsigned index = 0;; ++index) {
    const std::string cache = cat(folder, "/cache/index", index);
    const std::optional<uint64_t> level = number_in_file(cache + "/level");
    if (!level) return std::nullopt;
    if (level == wanted) return read_file(cache + "/shared_cpu_list");
  }
}

}  // namespace

std::vector<cpu_set_t> group_by_domain(const cpu_set_t& processors, cl_device_affinity_domain domain,
                                       const std::string& system_folder) {
  std::vector<cpu_set_t> groups;
  std::map<std::string, size_t> group_of;
  for (unsigned processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (!CPU_ISSET(processor, &processors)) continue;
    const std::optional<std::string> name = domain_name(cat(system_folder, "/cpu/cpu", processor), domain);
    if (!name) return {};
    const auto [group, is_new] = group_of.try_emplace(*name, groups.size());
    if (is_new) groups.emplace_back();
    CPU_SET(processor, &groups[group->second]);
  }
  return groups;
}

unsigned usable_threads() {
  if (const uint64_t chosen = settings::kThreads.get()) return chosen;
  const std::optional<cpu_set_t> allowed = processors_of_process();
  uint64_t threads = allowed ? CPU_COUNT(&*allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  // Ranks that are not bound to cores of their own would each start a thread for every core.
  const uint64_t ranks = std::max(this_rank().ranks_on_machine.value_or(1), 1U);
  if (ranks > 1) threads = std::min(threads, processors_of_job() / ranks);
  for (const std::string& folder : cgroup_folders("cpu"))
    if (const std::optional<uint64_t> quota = processor_quota(folder)) threads = std::min(threads, *quota / ranks);
  return std::max<uint64_t>(threads, 1);
}

uint64_t usable_memory_bytes() {
  uint64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const std::string& folder : cgroup_folders("memory"))
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"})
      bytes = std::min(bytes, number_in_file(folder + file).value_or(bytes));
  return bytes;
}

uint64_t largest_cache_bytes() {
  static const uint64_t bytes = [] {
    // The C library adds up a socket's caches, even those that one core cannot use.
    uint64_t largest = 0;
    for (unsigned index = 0;; ++index) {
      const std::optional<uint64_t> kib =
          number_in_file(cat("/sys/devices/system/cpu/cpu0/cache/index", index, "/size"));
      if (!kib) break;
      largest = std::max(largest, *kib * kKiB);
    }
    return largest > 0 ? largest
                       : std::max<int64_t>({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0});
  }();
  return bytes;
}

runtime::DeviceDescription describe_processor(std::string_view target) {
  const Bytes first_processor = read_file("/proc/cpuinfo", kKiB).value_or("");
  const std::string_view model = line_after(first_processor, "model name\t: ");
  const std::string_view vendor = line_after(first_processor, "vendor_id\t: ");
  const std::optional<uint64_t> top_khz = number_in_file("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
  const uint64_t mhz =
      top_khz ? *top_khz / 1000 : leading_number(line_after(first_processor, "cpu MHz\t\t: ")).value_or(0);
  const cl_uint vector_bytes = abi::target_named(target).vector_bytes;
  return {
      .name = cat(model.empty() ? "CPU" : model, " (", target, ")"),
      .vendor = std::string(vendor.empty() ? "unknown" : vendor),
      .vendor_id = arch::vendor_id(),
      .clock_mhz = static_cast<cl_uint>(mhz),
      .vector_bytes = vector_bytes,
      .cache_line_bytes = arch::kCacheLineBytes,
      .cache_bytes = largest_cache_bytes(),
      .group_size_multiple = static_cast<cl_uint>(std::max<size_t>(vector_bytes / sizeof(float), 8)),
      .shares_host_memory = true,
      .uuid = runtime::uuid_from_name(cat(vendor, " ", model)),
  };
}

}  // namespace claro::cpu
