#pragma once

// A capture's file. Its members' names follow from their numbers, so no name in the file is ever used.

#include "capture/launch.h"

namespace claro::capture {

/// The snapshots of a launch's inputs and results. The second is used only if the launch has results.
struct SnapshotPaths {
  std::string before, after;
};

/// Writes a whole file that only its owner may read, or nothing. Throws std::system_error.
void write_archive(const std::string& path, const Launch& launch, const SnapshotPaths& snapshots);

/// Fills the snapshots. Throws std::runtime_error, with the path and the cause.
Launch read_archive(const std::string& path, const SnapshotPaths& snapshots);

/// Whether a file that begins with `start` is from `write_archive`.
bool is_archive(std::string_view start);

}  // namespace claro::capture
