"""All that the manual shows and manual_blocks_test.py does not run as it is written."""

from collections import namedtuple

PACKAGE, WHEEL = "tests/package/package_test.py", "tests/package/wheel_test.py"

# A command or a block of `page` that begins with `start`. Another test runs it: the one with `name` in `file`.
Elsewhere = namedtuple("Elsewhere", "page start file name")
ELSEWHERE = [
    Elsewhere("README.md", "scripts/package", "scripts/test-long", "scripts/package &&"),
    Elsewhere("README.md", "python3 -m venv", WHEEL, "test_as_the_manual_says"),
    Elsewhere("README.md", "pip install", WHEEL, "test_as_the_manual_says"),
    Elsewhere("install.md", "python3 -m venv", WHEEL, "test_as_the_manual_says"),
    Elsewhere("install.md", "pip install", WHEEL, "test_as_the_manual_says"),
    Elsewhere("install.md", "find_package(", PACKAGE, "test_find_package_gives"),
    Elsewhere("install.md", "include(FetchContent)", PACKAGE, "test_fetch_content_gives"),
    Elsewhere("install.md", "c++ -std=c++17 app.cpp", PACKAGE, "test_pkg_config_gives"),
    Elsewhere("README.md", "scripts/test", ".ci/run", "scripts/test"),
    Elsewhere("sanitizers.md", "scripts/test-sanitized", "scripts/test-sanitized", "threads"),
    Elsewhere("sanitizers.md", "FUZZ_SECONDS=600 scripts/test-sanitized", "scripts/test-sanitized", "FUZZ_SECONDS"),
    Elsewhere("debug.md", "$ build/bin/claro", "tests/debug/stepping_test.py", "test_the_manuals_walk_through"),
    Elsewhere("debug.md", "(gdb) ", "tests/debug/stepping_test.py", "test_the_manuals_walk_through"),
    Elsewhere("gpu.md", "the GPU faulted", "tests/gpu/host_test.cpp", "the GPU faulted in kernel 'faulty'"),
]

NotRun = namedtuple("NotRun", "page start why")
NOT_RUN = [
    NotRun("architecture.md", "launch ──facts──▶", "a diagram"),
    NotRun("spirv.md", "icpx ", "Debian lacks Intel's compilers; the commands after it get an OpenCL program"),
    NotRun("spirv.md", "icx ", "the same"),
    NotRun("gpu.md", "$ compute-sanitizer", "NVIDIA's tools need a GPU"),
]

# A pattern in any command, and what runs in its place.
STAND_INS = [
    # Shorter runs. tests/cli/bench_test.py runs every row, and scripts/test-long thousands of random kernels.
    (r"claro bench(?!.*--(kernel|overhead|scaling))", "claro bench --kernel all"),
    (r"--kernel all", "--kernel triad"),
    (r"--(overhead|scaling) \S+", "--overhead startup"),
    (r"(?<=claro bench)(.*?)( --(scale|rounds) \d+)+", r"\1"),
    (r"claro bench", "claro bench --quick --rounds 1"),
    (r"--count \d+ --jobs \d+", "--count 1 --jobs 2"),
    # The mock of libcuda runs no kernel, and Intel's driver is not in Debian.
    (r"(claro bench.*)--device gpu", r"\1--device cpu"),
    (r"OCL_ICD_FILENAMES=\S*intel\S*", "OCL_ICD_FILENAMES=libpocl.so.2"),
    # Placeholders, and the Python of a virtual environment.
    (r"^python ", "python3 "),
    (r"\bEMPTY_FOLDER\b", "empty"),
    (r"\bPREFIX\b", '"$BUILD"'),
]
