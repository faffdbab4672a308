#pragma once

// Finds who is likely at fault for a launch on which two devices differ.

#include "cli/capture/devices.h"
#include "cli/replay/tolerance.h"

namespace claro::cli::capturing {

enum class Party : uint8_t { unknown, kernel, first_device, second_device };

constexpr std::string_view name_of(Party party) {
  return std::array{"unknown", "kernel", "device", "second_device"}[static_cast<size_t>(party)];
}

struct Blame {
  Party party = Party::unknown;
  std::string suspect, advice;
  std::vector<std::string> evidence;  ///< what was tried, a line each
  bool do_both_repeat = true;         ///< each device gives its own results again
};

/// `second_results` is a snapshot, or empty if the launch did not end on the second device.
Blame find_blame(const capture::EndedLaunch& ended, const std::string& second_results,
                 const replay::Tolerance& tolerance, Devices& devices);

}  // namespace claro::cli::capturing
