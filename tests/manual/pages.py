"""Reads the manual's Markdown."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"])
FENCE = re.compile(r"(?ms)^( *)(```+|~~~+)(\w*)[^\n]*\n(.*?)^\1\2$")


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}, line {self.line}"


class Page:
    def __init__(self, path):
        self.path, self.name, self.text = path, path.name, path.read_text()
        self.blocks = [Block(self.name, self.text.count("\n", 0, match.start()) + 1, match[3],
                             re.sub(f"(?m)^{match[1]}", "", match[4])) for match in FENCE.finditer(self.text)]
        self.prose = FENCE.sub("", self.text)
        self.code_spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose)]

    def links(self):
        return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose))

    def anchors(self):
        """As GitHub makes them of the headings."""
        headings = [re.sub(r"\]\(.*?\)", "", heading) for heading in re.findall(r"(?m)^#+ (.*)", self.prose)]
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


MANUAL = [Page(path) for path in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]]
