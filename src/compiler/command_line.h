#pragma once

namespace claro::compiler {

/// Compiles files without a driver, for those who work on the compiler. Returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace claro::compiler
