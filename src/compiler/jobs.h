#pragma once

#include "abi/job.h"

namespace claro::compiler {

/// Which kernels of an executable get native code in the job that builds it.
enum class EagerCode { if_worthwhile, none };

/// Does the work of a job. Whatever goes wrong, short of a crash, is in the answer's log.
abi::Answer run_job(const abi::Job& job, EagerCode eager = EagerCode::if_worthwhile);

/// The remarks of a CodeJob join the log.
abi::Answer run_with_remarks(const abi::CodeJob& job);

}  // namespace claro::compiler
