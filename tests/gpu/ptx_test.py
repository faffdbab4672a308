"""Checks what Claro makes for a GPU, and what it assumes of CUDA, against the CUDA toolkit where that is installed."""

import os
import pathlib
import shutil
import subprocess
import tempfile
import unittest

SOURCE = pathlib.Path(os.environ["SOURCE"])
PTXAS = shutil.which("ptxas") or shutil.which("ptxas", path="/usr/local/cuda/bin")

CONSTANTS = {
    "Result::out_of_memory": "CUDA_ERROR_OUT_OF_MEMORY",
    "Result::no_device": "CUDA_ERROR_NO_DEVICE",
    "Result::not_ready": "CUDA_ERROR_NOT_READY",
    "FunctionAttribute::max_threads": "CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK",
    "FunctionAttribute::private_bytes": "CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES",
    "FunctionAttribute::registers": "CU_FUNC_ATTRIBUTE_NUM_REGS",
    "FunctionAttribute::max_dynamic_shared_bytes": "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
    "PointerAttribute::memory_type": "CU_POINTER_ATTRIBUTE_MEMORY_TYPE",
    "PoolAttribute::release_threshold": "CU_MEMPOOL_ATTR_RELEASE_THRESHOLD",
    "JitOption::error_log": "CU_JIT_ERROR_LOG_BUFFER",
    "JitOption::error_log_bytes": "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES",
    "Limit::private_bytes": "CU_LIMIT_STACK_SIZE",
    "CaptureMode::global": "CU_STREAM_CAPTURE_MODE_GLOBAL",
    "CaptureMode::relaxed": "CU_STREAM_CAPTURE_MODE_RELAXED",
    "MemoryType::host": "CU_MEMORYTYPE_HOST",
    "MemoryType::unified": "CU_MEMORYTYPE_UNIFIED",
    "kStreamNonBlocking": "CU_STREAM_NON_BLOCKING",
    "kEventWithoutTiming": "CU_EVENT_DISABLE_TIMING",
    "kHostPortable": "CU_MEMHOSTALLOC_PORTABLE",
    "kHostMapped": "CU_MEMHOSTALLOC_DEVICEMAP",
    "kManagedForAll": "CU_MEM_ATTACH_GLOBAL",
    "sizeof(KernelNode)": "sizeof(CUDA_KERNEL_NODE_PARAMS_v2)",
    "offsetof(KernelNode, parameters)": "offsetof(CUDA_KERNEL_NODE_PARAMS_v2, kernelParams)",
    "sizeof(FillNode)": "sizeof(CUDA_MEMSET_NODE_PARAMS)",
    "offsetof(FillNode, count)": "offsetof(CUDA_MEMSET_NODE_PARAMS, width)",
    "PoolProperties{}.allocation_type": "CU_MEM_ALLOCATION_TYPE_PINNED",
    "PoolProperties{}.location_type": "CU_MEM_LOCATION_TYPE_DEVICE",
    "sizeof(PoolProperties)": "sizeof(CUmemPoolProps)",
    "offsetof(PoolProperties, location)": "offsetof(CUmemPoolProps, location.id)",
    "sizeof(BoxCopy)": "sizeof(CUDA_MEMCPY3D)",
    "offsetof(BoxCopy, to.type)": "offsetof(CUDA_MEMCPY3D, dstMemoryType)",
    "offsetof(BoxCopy, to.device)": "offsetof(CUDA_MEMCPY3D, dstDevice)",
    "offsetof(BoxCopy, to.pitch)": "offsetof(CUDA_MEMCPY3D, dstPitch)",
    "offsetof(BoxCopy, region)": "offsetof(CUDA_MEMCPY3D, WidthInBytes)",
}
ATTRIBUTES = {
    "registers_per_block": "MAX_REGISTERS_PER_BLOCK", "clock_khz": "CLOCK_RATE",
    "multiprocessors": "MULTIPROCESSOR_COUNT", "has_time_limit": "KERNEL_EXEC_TIMEOUT", "is_integrated": "INTEGRATED",
    "corrects_errors": "ECC_ENABLED", "pci_bus": "PCI_BUS_ID", "pci_slot": "PCI_DEVICE_ID",
    "pci_domain": "PCI_DOMAIN_ID", "cache_bytes": "L2_CACHE_SIZE", "copy_engines": "ASYNC_ENGINE_COUNT",
    "major": "COMPUTE_CAPABILITY_MAJOR", "minor": "COMPUTE_CAPABILITY_MINOR",
    "most_shared_bytes": "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN", "has_pools": "MEMORY_POOLS_SUPPORTED",
    "threads_per_multiprocessor": "MAX_THREADS_PER_MULTIPROCESSOR",
    "shares_managed_memory": "CONCURRENT_MANAGED_ACCESS",
}
SAME_CALLS = """
#include <cudaTypedefs.h>
#include <type_traits>
// Later versions of this call take more parameters.
#undef cuCtxCreate
#define cuCtxCreate cuCtxCreate_v2
std::remove_pointer_t<PFN_cuCtxCreate_v3020> cuCtxCreate_v2;
#include "devices/cuda/api.h"
using namespace claro::cuda;
template <class... Ours, class... Theirs>
constexpr bool alike(Result (*)(Ours...), CUresult (*)(Theirs...)) { return ((sizeof(Ours) == sizeof(Theirs)) && ...); }
#define TEXT(name) #name
#define EXPANDED(name) TEXT(name)
// A call may have a newer version than the one that Claro asks for, but not the other way round.
#define CHECK(name, suffix, ...) static_assert(alike(Api{}.name, decltype(&cu##name){}), #name); \\
  static_assert(sizeof suffix == 1 || std::string_view(EXPANDED(cu##name)) == "cu" #name suffix, #name);
CLARO_CUDA_CALLS(CHECK)
"""


def output_of(*command, **more):
    result = subprocess.run(command, capture_output=True, text=True, **more)
    if result.returncode != 0:
        raise AssertionError(f"{command} failed:\n{result.stderr}")
    return result.stdout


def listing(path, target):
    return output_of(os.environ["CLARO"], "compile", "--target", target, "--emit", "asm", "-cl-std=CL3.0",
                     "-o", "-", path)


class Ptx(unittest.TestCase):
    def test_needs_no_gpu_and_keeps_the_kernels_name(self):
        ptx = listing(SOURCE / "bench/kernels/triad.cl", "sm_90")
        self.assertIn(".target sm_90", ptx)
        self.assertIn(".visible .entry triad(", ptx)

    @unittest.skipUnless(PTXAS, "the CUDA toolkit is not installed")
    def test_assembles(self):
        kernels = sorted([*SOURCE.glob("bench/kernels/*.cl"), *SOURCE.glob("tests/compiler/nvptx/*.cl")])
        with tempfile.TemporaryDirectory() as folder:
            file = pathlib.Path(folder, "kernel.ptx")
            for index, path in enumerate(kernels):
                target = "sm_90" if index % 3 else "sm_75"
                with self.subTest(path.name):
                    file.write_text(listing(path, target))
                    output_of(PTXAS, "-arch", target, file, "-o", file.with_suffix(".cubin"))

    @unittest.skipUnless(PTXAS, "the CUDA toolkit is not installed")
    def test_declarations_agree_with_cuda_h(self):
        pairs = CONSTANTS | {f"DeviceAttribute::{ours}": f"CU_DEVICE_ATTRIBUTE_{name}"
                             for ours, name in ATTRIBUTES.items()}
        checks = "".join(f"static_assert(int({ours}) == int({theirs}));\n" for ours, theirs in pairs.items())
        headers = pathlib.Path(PTXAS).resolve().parent.parent / "include"
        output_of(os.environ["CXX"], "-std=c++20", "-fsyntax-only", "-xc++", "-I", SOURCE / "src", "-I", headers, "-",
                  input=SAME_CALLS + checks)


if __name__ == "__main__":
    unittest.main()
