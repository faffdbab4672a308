"""What the manual's blocks need besides their own text."""

from dataclasses import dataclass, field
from signal import SIGALRM, SIGSEGV

from pages import BUILD

POCL = {"OCL_ICD_VENDORS": "libpocl.so.2"}
MOCK_GPU = {"LD_LIBRARY_PATH": f"{BUILD}/tools/mock_cuda", "CUDA_VISIBLE_DEVICES": None}
GPU_WITH_A_FALSE_LIMIT = {"OCL_ICD_VENDORS": f"{BUILD}/tools/quirk_vendors/", "QUIRK": "gpu false-limit"}
CLUSTER = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
           "OMPI_MCA_rmaps_base_oversubscribe": "1", "HWLOC_COMPONENTS": "-opencl"}


@dataclass
class Recipe:
    """For the block of `page` that has the text `mark`."""
    page: str
    mark: str
    script: str = ""  # what prints the block, or with `saved_as` what uses it
    saved_as: str = ""
    statuses: list = field(default_factory=list)  # of the script, or of each `$` line; 0 by default
    machine: dict = field(default_factory=dict)  # by default Claro's CPU device is the only one

    def covers(self, block):
        return block.page == self.page and self.mark in block.text


def build(name):
    return f"cc -g -Wall -Werror {name}.c -lOpenCL -o {name}"


def fragment(page, mark, program):
    """A few lines of C, which a program in files/ includes. That program checks what they did."""
    return Recipe(page, mark, f"{build(program)}; ./{program}", saved_as="fragment.inc")


# What makes the files that a page takes for granted.
PREPARATIONS = {
    "capture.md": "claro trace -o before.json -- ./program; claro trace -o after.json -- ./program 512",
    "check.md": build("blur"),
    "debug.md": "echo 'exec ./program' > launcher.sh",
    "driver.md": build("blur"),
    "host-checks.md": build("blur"),
    "run.md": build("blur"),
    "spirv.md": "cp program app",
}

RECIPES = [
    Recipe("README.md", "[launch-not-divisible]", "CLARO_EXPLAIN=1 ./program 1000", statuses=[1]),
    Recipe("benchmarks.md", "void triad(", saved_as="fragment.inc",
           script='c++ -std=c++20 -fsyntax-only -I "$SOURCE" -I "$SOURCE/src" workload.cpp'),
    Recipe("capture.md", "$ claro run --compare", statuses=[1, 1, 1], machine=POCL),
    Recipe("check.md", "[kernel-out-of-bounds]", "claro run --check -- ./blur bounds", statuses=[1]),
    Recipe("check.md", "[kernel-global-unwritten]", "claro run --check -- ./blur unwritten", statuses=[1]),
    Recipe("check.md", "crashed in kernel", "claro run -- ./blur crash || exit", statuses=[128 + SIGSEGV]),
    Recipe("check.md", "--device gpu", machine=MOCK_GPU),
    fragment("command-buffers.md", "clCreateCommandBufferKHR", "command_buffer"),
    Recipe("compile.md", "--for gpu", machine=MOCK_GPU),
    Recipe("compile.md", "needs __opencl_c_device_enqueue", "claro compile child.cl -cl-std=CL3.0 --for portable",
           statuses=[1], machine=POCL),
    Recipe("compile.md", "claro_add_kernels", saved_as="CMakeLists.txt",
           script='cmake -GNinja -Bout -DCMAKE_PREFIX_PATH="$BUILD"; ninja -C out; out/app'),
    Recipe("compiler.md", "remark: kernel", "claro compile --target x86-64-v3 -claro-remarks kernel.cl"),
    Recipe("device-enqueue.md", "kernel void parent", "claro compile parent.cl", saved_as="parent.cl"),
    fragment("device-enqueue.md", "CL_QUEUE_ON_DEVICE", "device_queue"),
    Recipe("driver.md", "compiled for", "CLARO_LOG_TUNING=1 CLARO_CPU_TUNING=2 ./blur none"),
    Recipe("host-checks.md", "[command-race]", "claro run -- ./blur race"),
    Recipe("host-checks.md", "still waiting", "claro run -- ./blur hang || exit", statuses=[128 + SIGALRM]),
    Recipe("host-library.md", "with_fallback", saved_as="fragment.inc",
           script='c++ -std=c++17 -I "$SOURCE/include" fallback.cpp -lOpenCL; ./a.out'),
    Recipe("info.md", "$ claro info", machine=GPU_WITH_A_FALSE_LIMIT),
    Recipe("mpi.md", "mpirun", machine=CLUSTER),
    Recipe("portability.md", "[-Wportability]", "claro compile -cl-std=CL1.2 clear.cl"),
    Recipe("run.md", "[buffer-empty]", "claro run -- ./blur empty", statuses=[1]),
    Recipe("run.md", "object-leaked", "claro run --check --suppressions known.txt -- ./program", saved_as="known.txt"),
    fragment("spirv.md", "clCreateProgramWithIL", "intermediate"),
    Recipe("spirv.md", "has the wrong type", statuses=[1],
           script="sed 's/%value %value/%value %out/' constant.spvasm | spirv-as - -o bad.spv; claro compile bad.spv"),
    Recipe("start-c.md", "./scale 1000", statuses=[1]),
    Recipe("start-c.md", "./scale 1088", statuses=[1]),
    Recipe("start-python.md", "scale.py 1000", statuses=[1]),
    Recipe("start-python.md", "scale.py 1088", statuses=[1]),
]
