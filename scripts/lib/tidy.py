"""Runs clang-tidy in parallel on a build's sources, skipping those that passed before and have not changed.

A file has not changed while its text, every header it includes, its flags, the configuration and clang-tidy
are the same. Passes are remembered in the user's cache folder, so they survive a fresh checkout.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parents[2]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "claro-lint"

Entry = dict[str, str]


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def tidy_version() -> str:
    text = subprocess.run([TIDY, "--version"], capture_output=True, text=True, check=True).stdout
    return "".join(line for line in text.splitlines() if "version" in line)


def inputs_of(entry: Entry) -> list[Path] | None:
    """Every file that the compiler reads, or None if it cannot tell."""
    words = shlex.split(entry["command"])
    words[words.index("-o") + 1] = "-"
    words.remove("-c")
    listing = subprocess.run([*words, "-M"], cwd=entry["directory"], capture_output=True, text=True)
    if listing.returncode != 0:
        return None
    names = re.findall(r"(?:\\ |\S)+", listing.stdout.replace("\\\n", " "))[1:]
    return [Path(entry["directory"], name.replace("\\ ", " ")) for name in names]


def record_of(entry: Entry) -> Path | None:
    """The file whose presence says that this very input has passed."""
    inputs = inputs_of(entry)
    if inputs is None:
        return None
    inputs += [path for folder in Path(entry["file"]).parents if (path := folder / ".clang-tidy").exists()]
    facts = [tidy_version(), entry["command"].replace(str(ROOT), ""), *map(digest_of, inputs)]
    return PASSES / hashlib.sha256("\n".join(facts).encode()).hexdigest()


def passes(build: Path, entry: Entry) -> bool:
    record = record_of(entry)
    if record and record.exists():
        return True
    result = subprocess.run([TIDY, "-p", build, "--quiet", entry["file"]], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
        return False
    if record:
        try:
            PASSES.mkdir(parents=True, exist_ok=True)
            record.touch()
        except OSError as error:
            print(f"cannot remember a pass: {error}", file=sys.stderr)
    return True


def main(build: Path) -> int:
    database: list[Entry] = json.loads((build / "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in database if not Path(entry["file"]).is_relative_to(build)}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(functools.partial(passes, build), entries.values()))
    print(f"clang-tidy: {sum(results)} of {len(results)} files pass")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
