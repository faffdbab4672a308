import re
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def manual_block(page, mark):
    """The fenced block of that page which has the text `mark`."""
    block, = [text for text in re.findall(r"(?ms)^```\w*\n(.*?)^```$", (SOURCE / page).read_text()) if mark in text]
    return block


def run(*words, status=0, **options):
    """All that a command prints. It must end with that status."""
    result = subprocess.run(words, capture_output=True, text=True, timeout=200, **options)
    if result.returncode != status:
        raise AssertionError(f"{words} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout + result.stderr
