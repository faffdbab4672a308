#pragma once

// With several drivers, ocl-icd counts each one's devices while it starts, to put those with GPUs first. Starting CUDA
// for that would slow down every program that wants only a CPU, and spoil CUDA for its forked children.

namespace claro::api {

/// Call it when the loader asks for the platform.
void note_loader_start() noexcept;

/// Whether the caller is a loader that is still in that same start, and not passing on a call of the application's.
bool is_loader_sorting() noexcept;

}  // namespace claro::api
