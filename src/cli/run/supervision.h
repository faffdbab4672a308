#pragma once

// What `claro run` and `claro trace` both do to run a program with the layer in it.

#include <functional>

#include "cli/run/environment.h"
#include "cli/run/ledger.h"
#include "cli/run/listener.h"
#include "cli/run/program.h"

namespace claro::cli {

inline constexpr const char* kNeverAttached =
    "never attached: no process was seen to call OpenCL. A program is out of reach if it is linked straight to a "
    "driver, is set-user-ID, is started with a cleared environment, has a loader that Claro cannot stand in for and "
    "that starts no layer, or calls only the second of two loaders";

/// Sets this process's environment so that `program` gets the layer. `folder` is the run's own.
void prepare_attachment(Attachment attachment, const std::string& program, const std::filesystem::path& folder,
                        Recorder& recorder);

/// After the program has ended: the calls that went past the layer because a process had two loaders, in words.
std::optional<std::string> unwatched_calls(const std::filesystem::path& folder);

/// Returns when the program has ended. `between` runs after each thing that happens, and returns the milliseconds
/// after which it wants to run again, or -1.
Outcome supervise(
    Program& program, const Listener& listener, Recorder& recorder,
    const std::function<int()>& between = [] { return -1; });

/// Returns the exit status of what `run` runs, or dies of the signal that killed it.
int end_like_program(const std::function<Outcome()>& run);

}  // namespace claro::cli
