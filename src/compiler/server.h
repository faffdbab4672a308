#pragma once

namespace claro::compiler {

/// Reads one job from `socket`, answers it and ends the process. A crash, a fatal error of LLVM and a limit that is
/// passed are answered too, with a log that says so. If the peer goes away, the process ends at once.
[[noreturn]] void serve_one_job(int socket);

}  // namespace claro::compiler
