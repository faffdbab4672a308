#pragma once

// A launch as JSON, without its programs' texts. docs/capture-format.md describes it, and every later release must
// read version 1.

#include "capture/launch.h"

namespace claro::capture {

inline constexpr uint32_t kFormatVersion = 1;

std::string write_manifest(const Launch& launch);

// These throw BadArchive.
/// Looks only at the two keys that every version has.
void require_known_version(std::string_view manifest);
Launch read_manifest(std::string_view manifest);

}  // namespace claro::capture
