#pragma once

namespace claro::compiler {

/// Reads a job from `socket` and answers it, then perhaps more, and ends the process. A crash, a fatal error of LLVM
/// and a limit that is passed are answered too, with a log that says so. If the peer goes away, the process ends at
/// once. With a target, which may be null, it first gets ready to make code for that.
[[noreturn]] void serve_jobs(int socket, const char* expected_target);

}  // namespace claro::compiler
