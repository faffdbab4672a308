#include "cli/run/listener.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/run/system_call.h"
#include "support/channel.h"

namespace claro::cli {
namespace {

/// A process may be stopped in the middle of a message. It prints the finding itself when it finds us gone.
constexpr std::chrono::seconds kPatience{2};

}  // namespace

Listener::Listener(const std::filesystem::path& folder)
    : socket_(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "cannot make a socket")),
      counts_file_(folder / layer::kCountsFile) {
  create_shared_file(counts_file_, sizeof(layer::Counters));

  const FileDescriptor opened(checked(open(folder.c_str(), O_PATH | O_CLOEXEC), kNoTemporaryFile));
  const sockaddr_un address = layer::socket_address(opened);
  checked(bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), kNoTemporaryFile);
  checked(listen(socket_.get(), SOMAXCONN), "cannot listen on a socket");
}

void Listener::serve(const std::function<layer::FindingId(const layer::Message&)>& answer) const {
  while (const FileDescriptor line{accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    const auto received = receive_message(line.get(), std::chrono::steady_clock::now() + kPatience);
    if (const auto message = decode<layer::Message>(received.value_or("")))
      send_message(line.get(), encode(answer(*message)));
  }
}

std::unique_ptr<layer::Counters> Listener::counts() const {
  auto counters = std::make_unique<layer::Counters>();
  read_file(counts_file_).value_or("").copy(reinterpret_cast<char*>(counters.get()), sizeof *counters);
  return counters;
}

}  // namespace claro::cli
