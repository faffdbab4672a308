#include "support/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <climits>

namespace claro {
namespace {

/// Calls `step(done)`, a non-blocking send or receive, until it has moved `size` bytes.
bool transfer(int socket, short ready_event, size_t size, Deadline deadline, const auto& step) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = step(done);
    if (moved > 0) {
      done += moved;
      continue;
    }
    if (moved == 0 || (errno != EAGAIN && errno != EINTR)) return false;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    pollfd waiting{socket, ready_event, 0};
    poll(&waiting, 1, static_cast<int>(std::min<int64_t>(left.count(), INT_MAX)));
  }
  return true;
}

bool send_all(int socket, std::string_view bytes, Deadline deadline) {
  return transfer(socket, POLLOUT, bytes.size(), deadline, [&](size_t done) {
    return send(socket, bytes.data() + done, bytes.size() - done, MSG_NOSIGNAL | MSG_DONTWAIT);
  });
}

std::optional<Bytes> receive_exactly(int socket, size_t size, Deadline deadline) {
  Bytes bytes(size, '\0');
  const auto step = [&](size_t done) { return recv(socket, bytes.data() + done, size - done, MSG_DONTWAIT); };
  if (!transfer(socket, POLLIN, size, deadline, step)) return std::nullopt;
  return bytes;
}

}  // namespace

bool send_message(int socket, std::string_view message, Deadline deadline) {
  return message.size() <= UINT32_MAX && send_all(socket, encode(static_cast<uint32_t>(message.size())), deadline) &&
         send_all(socket, message, deadline);
}

std::optional<Bytes> receive_message(int socket, Deadline deadline) {
  const std::optional<Bytes> header = receive_exactly(socket, sizeof(uint32_t), deadline);
  if (!header) return std::nullopt;
  return receive_exactly(socket, *decode<uint32_t>(*header), deadline);
}

}  // namespace claro
