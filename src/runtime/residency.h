#pragma once

// Which memory has the newest bytes. In a context with several, a command's buffers move to its device just before it
// runs.

#include "runtime/event.h"

namespace claro::runtime {

/// Whether `gather_buffers` would copy nothing.
bool has_buffers_at_hand(const Command& command);

/// It also clears what the command needs of a new buffer. Throws DeviceError.
void gather_buffers(const Command& command);

}  // namespace claro::runtime
