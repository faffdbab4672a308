"""Checks that includes point one way, as the table in docs/architecture.md has them."""

import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EVERYWHERE = {"support", "claro"}

# A part is a folder with all below it that is no part itself, or one header. It may include those that it lists, and
# nothing that they include unless it lists that too.
MAY_INCLUDE = {
    "claro": "",
    "support": "",
    "bench": "",
    "rules": "",
    "trace": "",
    "capture": "rules",
    "abi": "",
    "runtime": "abi",
    "devices/cpu": "runtime abi",
    "devices/cuda": "runtime abi",
    "api": "devices/cpu devices/cuda runtime rules abi",
    "assembler": "abi",
    "builtins": "abi/shared_layouts.def",
    "compiler/common": "abi",
    "compiler/library": "compiler/common abi",
    "compiler/lowering": "compiler/library compiler/common abi",
    "compiler/frontend": "compiler/lowering compiler/library compiler/common abi",
    "compiler/spirv": "compiler/lowering compiler/library compiler/common abi",
    "compiler/vectorizer": "compiler/common abi",
    "compiler/cpu": "compiler/vectorizer compiler/lowering compiler/common abi",
    "compiler/nvptx": "compiler/library compiler/vectorizer compiler/lowering compiler/common abi",
    "compiler": "compiler/frontend compiler/spirv compiler/cpu compiler/nvptx compiler/vectorizer compiler/lowering "
                "compiler/common abi",
    "layer": "capture rules trace abi/launch_observer.h abi/launch_site.h abi/kernel_fault.h",
    "cli": "layer/*.h capture rules trace abi bench",
}


def part_of(path: str) -> str:
    return max((part for part in MAY_INCLUDE if path.startswith(part + "/")), key=len, default="")


def is_allowed(part: str, header: str) -> bool:
    shared = set() if part == "claro" else EVERYWHERE
    allowed = MAY_INCLUDE[part].split()
    patterns = (re.escape(each).replace(r"\*", "[^/]*") for each in allowed)
    return part_of(header) in {part, *shared, *allowed} or any(re.fullmatch(each, header) for each in patterns)


def problems() -> list[str]:
    # It raises an error if the table itself has a cycle.
    TopologicalSorter({part: {part_of(each + "/") for each in allowed.split()}
                       for part, allowed in MAY_INCLUDE.items()}).prepare()
    found = []
    for base, folder in [("src", "."), ("include", "."), (".", "bench")]:
        for file in sorted((ROOT / base / folder).rglob("*")):
            if file.suffix not in {".cpp", ".h", ".hpp", ".cl"}:
                continue
            name, part = file.relative_to(ROOT), part_of(str(file.relative_to(ROOT / base)))
            if not part:
                found.append(f"{name}: its folder is not in {Path(__file__).name}")
                continue
            for header in re.findall(r'^#include ["<](.+)[">]', file.read_text(), re.MULTILINE):
                is_llvm = header.startswith(("llvm/", "clang/"))
                if not part.startswith("compiler") if is_llvm else part_of(header) and not is_allowed(part, header):
                    found.append(f"{name}: {part} may not include {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
