#pragma once

#include <fcntl.h>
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

inline constexpr const char* kNoTemporaryFile = "cannot write to the temporary folder";

/// A file of zeros for the program to map. It has real blocks, since a full disk would otherwise show as SIGBUS there.
inline FileDescriptor create_shared_file(const std::string& path, size_t bytes) {
  FileDescriptor file(checked(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), kNoTemporaryFile));
  errno = posix_fallocate(file.get(), 0, bytes);
  checked(-errno, kNoTemporaryFile);
  return file;
}

inline std::pair<FileDescriptor, FileDescriptor> socket_pair() {
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "cannot make a socket");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

}  // namespace claro::cli
