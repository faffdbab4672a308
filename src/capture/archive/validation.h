#pragma once

#include "capture/launch.h"

namespace claro::capture {

/// Throws BadArchive unless every index, size and offset of the launch fits what it refers to. The tools rely on that,
/// and leave the rest for a driver to judge.
void require_consistent(const Launch& launch);

}  // namespace claro::capture
