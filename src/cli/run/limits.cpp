#include "cli/run/limits.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/info/info.h"
#include "support/arithmetic.h"
#include "support/files.h"

namespace claro::cli {
namespace {

using Json = nlohmann::json;

struct Property {
  cl_uint id;
  const char* name;
  uint64_t ImposedLimits::* limit;
};

#define CLARO_PROPERTY(id, member) {id, #id, &ImposedLimits::member}
constexpr Property kProperties[] = {
    CLARO_PROPERTY(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes),
    CLARO_PROPERTY(CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size),
    CLARO_PROPERTY(CL_DEVICE_GLOBAL_MEM_SIZE, global_bytes),
    CLARO_PROPERTY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, allocation_bytes),
    CLARO_PROPERTY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, constant_bytes),
    CLARO_PROPERTY(CL_DEVICE_MAX_CONSTANT_ARGS, constant_arguments),
    CLARO_PROPERTY(CL_DEVICE_MAX_PARAMETER_SIZE, parameter_bytes),
    CLARO_PROPERTY(CL_DEVICE_PRINTF_BUFFER_SIZE, printf_bytes),
};
#undef CLARO_PROPERTY

/// A device that lacks a feature gives 0 for its limit.
void lower(uint64_t& limit, uint64_t value) {
  if (value != 0) limit = std::min(limit, value);
}

void lower_item_sizes(ImposedLimits& limits, const std::vector<uint64_t>& sizes) {
  for (size_t d = 0; d < std::min(sizes.size(), limits.item_sizes.size()); ++d) lower(limits.item_sizes[d], sizes[d]);
}

ImposedLimits limits_of_device(const std::string& selector) {
  const std::chrono::seconds time_limit(inspect::kDefaultTimeoutSeconds);
  const std::vector<info::Platform> platforms = info::list_platforms(time_limit);
  const DeviceFacts chosen = info::find_selected(platforms, selector).front();
  const info::Platform& platform = platforms.at(chosen.platform_index);
  inspect::DriverProcess driver(inspect::Load{platform.library}, time_limit);
  const inspect::Address address{platform.address.platform, chosen.device_index};
  ImposedLimits limits;
  for (const Property& property : kProperties)
    lower(limits.*property.limit, driver.number(address, property.id).value_or(0));
  if (const inspect::Reply sizes = driver.ask(inspect::Query{address, CL_DEVICE_MAX_WORK_ITEM_SIZES}))
    lower_item_sizes(limits, inspect::numbers_of(sizes.text, sizeof(size_t)));
  return limits;
}

ImposedLimits limits_in_file(const std::string& path) {
  const auto unusable = [&](std::string_view cause) {
    return UsageError(
        cat("--limits: ", path, ' ', cause, "; `claro info --json --device SELECTOR` writes such a file"));
  };
  constexpr size_t kLargestFile = 16 * kMiB;
  const std::optional<Bytes> text = read_file(path, kLargestFile);
  if (!text) throw unusable("cannot be read");
  ImposedLimits limits;
  try {
    const Json report = Json::parse(*text);
    const auto number = [&](const Json& value) {
      if (!value.is_number_unsigned()) throw unusable(cat("has ", value.dump(), " for a limit"));
      return value.get<uint64_t>();
    };
    for (const Json& platform : report.at("devices")) {
      for (const Json& device : platform.at("online")) {
        for (const Property& property : kProperties)
          if (device.contains(property.name)) lower(limits.*property.limit, number(device[property.name]));
        std::vector<uint64_t> sizes;
        for (const Json& size : device.value("CL_DEVICE_MAX_WORK_ITEM_SIZES", Json::array()))
          sizes.push_back(number(size));
        lower_item_sizes(limits, sizes);
      }
    }
  } catch (const Json::exception&) {
    throw unusable("is no list of devices");
  }
  if (const ImposedLimits none; ImposedLimits::fields(std::as_const(limits)) == ImposedLimits::fields(none))
    throw unusable("has no device's limits");
  return limits;
}

}  // namespace

ImposedLimits find_limits(const std::string& source) {
  const std::string word = lower_case(source);
  if (word == "full" || word == "full_profile") return ImposedLimits::full_profile();
  if (word == "embedded" || word == "embedded_profile") return ImposedLimits::embedded_profile();
  std::error_code ignored;
  const bool is_file = word.ends_with(".json") || std::filesystem::is_regular_file(source, ignored);
  return is_file ? limits_in_file(source) : limits_of_device(source);
}

}  // namespace claro::cli
