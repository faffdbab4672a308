#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "support/files.h"

namespace claro::cli {

/// Throws std::system_error if a system call's result is negative.
inline int checked(int result, const char* problem) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), problem);
  return result;
}

inline std::pair<FileDescriptor, FileDescriptor> socket_pair() {
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "cannot make a socket");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

}  // namespace claro::cli
