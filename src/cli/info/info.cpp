#include "cli/info/info.h"

#include <iostream>

#include "cli/command.h"
#include "cli/drivers.h"
#include "cli/inspect/facts.h"
#include "cli/inspect/parallel.h"
#include "cli/inspect/platform_order.h"
#include "cli/progress.h"
#include "support/text.h"

namespace claro::cli::info {
namespace {

using namespace inspect;

bool is_wanted(std::string_view name, const Options& options) {
  return options.properties.empty() || std::ranges::any_of(options.properties, [&](std::string part) {
           std::ranges::replace(part, '-', '_');
           return claro::detail::contains_ignoring_case(name, part);
         });
}

Traits read_traits(DriverProcess& driver, const Address& address) {
  Traits traits{read_version(driver, address),
                driver.text(address, address.device ? CL_DEVICE_EXTENSIONS : CL_PLATFORM_EXTENSIONS)};
  if (!address.device) return traits;
  const auto add = [&](const char* word, cl_uint property, uint64_t mask = UINT64_MAX) {
    if (driver.number(address, property).value_or(0) & mask) traits.words += cat(' ', word);
  };
  add("gpu", CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
  add("images", CL_DEVICE_IMAGE_SUPPORT);
  add("cache", CL_DEVICE_GLOBAL_MEM_CACHE_TYPE);
  add("local", CL_DEVICE_LOCAL_MEM_TYPE);
  add("compiler", CL_DEVICE_COMPILER_AVAILABLE);
  return traits;
}

std::vector<Line> read_lines(DriverProcess& driver, const Address& address, const Options& options) {
  const Traits traits = read_traits(driver, address);
  std::vector<Line> lines;
  for (const Property& property : address.device ? device_properties() : platform_properties()) {
    const bool advertised = applies(property, traits);
    if (!is_wanted(property.name, options) || !(advertised || options.try_all || options.show_all)) continue;
    const Reply reply = driver.ask(Query{address, property.id});
    if (reply || advertised || options.show_all) lines.push_back({std::string(property.name), render(property, reply)});
  }
  return lines;
}

struct Listing {
  Reply load;
  std::vector<Platform> platforms;
};

Listing list_driver(const std::string& library, std::chrono::seconds time_limit) {
  DriverProcess driver(Load{library}, time_limit);
  Listing listing{driver.start()};
  if (!listing.load) return listing;
  const Loaded loaded = decode<Loaded>(listing.load.text).value();
  for (Address address; address.platform < loaded.device_counts.size(); ++address.platform) {
    Platform platform{read_platform_key(driver, address),
                      driver.text(address, CL_PLATFORM_NAME),
                      driver.text(address, CL_PLATFORM_ICD_SUFFIX_KHR),
                      library,
                      0,
                      address};
    for (uint32_t d = 0; d < loaded.device_counts[address.platform]; ++d)
      platform.devices.push_back({read_facts(driver, {address.platform, d})});
    listing.platforms.push_back(std::move(platform));
  }
  return listing;
}

void keep_selected(std::vector<Platform>& platforms, const std::string& selector) {
  std::vector<DeviceFacts> chosen = find_selected(platforms, selector);
  if (lower_case(selector) == "best") chosen.resize(1);
  for (Platform& platform : platforms)
    std::erase_if(platform.devices, [&](const Device& device) {
      return std::ranges::count(chosen, device.facts.position(), &DeviceFacts::position) == 0;
    });
  std::erase_if(platforms, [](const Platform& platform) { return platform.devices.empty(); });
}

Platform with_properties(Platform platform, const Options& options) {
  if (options.list) {
    platform.lines = {{"CL_PLATFORM_NAME", text_value(platform.name)}};
    for (Device& device : platform.devices) device.lines = {{"CL_DEVICE_NAME", text_value(device.facts.name)}};
    return platform;
  }
  DriverProcess driver(Load{platform.library}, std::chrono::seconds(options.timeout_seconds));
  if (!options.device || options.readable()) platform.lines = read_lines(driver, platform.address, options);
  for (Device& device : platform.devices) {
    const Address address{platform.address.platform, device.facts.device_index};
    device.lines = read_lines(driver, address, options);
    if (options.readable()) device.groups = test_group_limit(driver, address);
  }
  return platform;
}

std::vector<Line> read_loader(const Options& options) {
  constexpr std::array kNames{"CL_ICDL_NAME", "CL_ICDL_VENDOR", "CL_ICDL_VERSION", "CL_ICDL_OCL_VERSION"};
  std::vector<Line> lines;
  if (const auto texts =
          ask_loader({kLoaderName, AskLoader::Topic::identity}, std::chrono::seconds(options.timeout_seconds)))
    for (size_t i = 0; i < kNames.size(); ++i)
      if (is_wanted(kNames[i], options)) lines.push_back({kNames[i], text_value(texts->at(i))});
  return lines;
}

std::string format(const Report& report, const Options& options) {
  if (options.json) return to_json(report);
  if (options.list) return to_list(report, options);
  return options.readable() ? to_summary(report, options) : to_raw(report, options);
}

}  // namespace

std::vector<Platform> list_platforms(std::chrono::seconds time_limit) {
  const std::vector<Driver> drivers = find_drivers();
  std::optional<Progress> shown("loading each driver");
  const auto listings =
      map_in_parallel(drivers, [&](const Driver& driver) { return list_driver(driver.library, time_limit); });
  shown.reset();
  std::vector<Platform> platforms;
  bool loader_survives = true;
  for (size_t i = 0; i < drivers.size(); ++i) {
    const Listing& listing = listings[i];
    if (!listing.load)
      std::cerr << one_line(cat("claro: skipped ", drivers[i].library, ": ", listing.load.text))
                << "; `claro doctor` says more\n";
    loader_survives = loader_survives && !listing.load.is_fault();
    platforms.insert(platforms.end(), listing.platforms.begin(), listing.platforms.end());
  }
  if (loader_survives && platforms.size() > 1)
    if (const auto keys = ask_loader({kLoaderName, AskLoader::Topic::platforms}, time_limit))
      sort_as_listed(platforms, *keys);
  for (unsigned index = 0; Platform& platform : platforms) {
    platform.index = index++;
    for (Device& device : platform.devices) device.facts.platform_index = platform.index;
  }
  return platforms;
}

std::vector<DeviceFacts> find_selected(const std::vector<Platform>& platforms, const std::string& selector) {
  std::vector<DeviceFacts> all;
  for (const Platform& platform : platforms)
    for (const Device& device : platform.devices) all.push_back(device.facts);
  std::vector<DeviceFacts> chosen = select_devices(selector, all);
  if (chosen.empty()) throw UsageError(describe_no_match(cat("the selector '", selector, '\''), all));
  return chosen;
}

int run(const Options& options) {
  std::vector<Platform> platforms = list_platforms(std::chrono::seconds(options.timeout_seconds));
  if (options.device) keep_selected(platforms, *options.device);
  std::optional<Progress> shown("asking each device");
  Report report{map_in_parallel(platforms, [&](const Platform& listed) { return with_properties(listed, options); })};
  if (!options.device && !options.list) report.loader = read_loader(options);
  shown.reset();
  const std::string text = format(report, options);
  std::cout << text;
  if (!options.properties.empty() && !platforms.empty() && text.find_first_not_of('\n') == std::string::npos)
    std::cerr << "claro: no property matches '" << one_line(join(options.properties, "' or '")) << "'\n";
  if (!platforms.empty()) return kFine;
  std::cerr << "claro: there is no OpenCL platform; `claro doctor` says why\n";
  return kProblemFound;
}

}  // namespace claro::cli::info
