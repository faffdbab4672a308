#pragma once

// Length-prefixed messages over a stream socket. Neither end raises SIGPIPE.

#include <chrono>
#include <optional>
#include <string_view>

#include "support/encoding.h"

namespace claro {

using Deadline = std::chrono::steady_clock::time_point;

/// False if the peer is gone or the deadline passed.
bool send_message(int socket, std::string_view message, Deadline deadline = Deadline::max());

/// Empty if the peer is gone or the deadline passed.
std::optional<Bytes> receive_message(int socket, Deadline deadline = Deadline::max());

}  // namespace claro
