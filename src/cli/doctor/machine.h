#pragma once

// Checks of the machine as a whole.

#include <span>

#include "cli/doctor/driver.h"

namespace claro::cli::doctor {

/// Drivers in the vendors' usual places that the loader will not try.
void check_unregistered(const Loader& loader, const std::vector<Registration>& registered, Findings& findings);

/// A node that this user may not open is an error if `devices_missing`, since it is then the likely cause.
void check_device_nodes(const std::filesystem::path& folder, bool devices_missing, Findings& findings);

/// `platforms` are those that the loader lists, in its order.
void check_platform_order(const Loader& loader, std::span<const Platform> platforms, Findings& findings);

/// A command that makes the loader try `library`.
std::string how_to_register(const Loader& loader, const std::string& library, const std::string& name);

}  // namespace claro::cli::doctor
