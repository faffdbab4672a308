#pragma once

// The files that Clang sees: those of the job, in memory, in front of the real ones.

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include "abi/job.h"

namespace llvm::vfs {
class FileSystem;
}  // namespace llvm::vfs

namespace claro::compiler {

constexpr const char* kSourceName = "<source>";
constexpr const char* kBaseHeaderName = "/<claro>/opencl-c-base.h";

/// Each real file that is looked for joins `answer.dependencies`. `answer` must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> source_files(const abi::CompileJob& job, abi::Answer& answer);

}  // namespace claro::compiler
