#pragma once

// Starts claro-compiler and asks it jobs.

#include <system_error>

#include "abi/job.h"
#include "support/child_process.h"

namespace claro::abi {

using CompilerWork = decltype(Job::work);

std::string compiler_path();

/// Tells one build of the compiler from every other. Empty if the compiler is missing.
const Bytes& compiler_identity();

JobLimits limits_from_settings();

/// A compiler that crashes or passes a limit gives a failed answer whose log says so.
Answer ask_compiler(ChildProcess& compiler, const Job& job);

/// The answer if the compiler could not be started.
Answer without_compiler(const std::error_code& error);

/// In a compiler of its own.
Answer ask_compiler(CompilerWork work);

}  // namespace claro::abi
