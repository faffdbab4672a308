"""The pages, flags, settings and source files that the manual names exist, and it names every flag and setting."""

import re
import subprocess
import unittest

from pages import BUILD, MANUAL, SOURCE, Page

CLARO = BUILD / "bin/claro"
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
OF_OTHER_PROGRAMS = {"--user"}  # named without their program
SETTING = re.compile(r"\bCLARO_[A-Z_]+")


def output(*words):
    return subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=60).stdout


def flags_of(*words):
    return set(FLAG.findall(output(*words))) | {"--help"}


SUBCOMMANDS = {name: flags_of(CLARO, name, "--help")
               for name in re.findall(r"(?m)^  (\w+) ", output(CLARO, "--help").split("Subcommands:")[1])}
OWN_PAGES = {"run": "run.md", "trace": "trace.md", "report": "trace.md", "capture": "capture.md",
             "replay": "capture.md", "doctor": "doctor.md", "info": "info.md", "compile": "compile.md",
             "bench": "benchmarks.md"}
SETTINGS = set(SETTING.findall(output(CLARO, "--manual")))


class References(unittest.TestCase):
    maxDiff = None

    def test_links_and_anchors_resolve(self):
        broken = []
        for page in [*MANUAL, Page(SOURCE / "CHANGELOG.md")]:
            for link in page.links():
                if link.startswith("https://"):
                    continue
                name, _, anchor = link.partition("#")
                target = page.path.parent / name if name else page.path
                if not target.exists() or anchor and anchor not in Page(target).anchors():
                    broken.append(f"{page.name}: {link}")
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self):
        readme, *others = MANUAL
        self.assertEqual({f"docs/{page.name}" for page in others} - set(readme.links()), set())

    def test_flags_exist(self):
        anywhere = set().union(OF_OTHER_PROGRAMS, *SUBCOMMANDS.values(), flags_of(CLARO, "--help"),
                               flags_of(BUILD / "tools/claro-differential", "--help"),
                               flags_of(BUILD / "libexec/claro/claro-compiler"))
        unknown = []
        for page in MANUAL:
            for span in page.code_spans:
                if command := re.search(r"\bclaro (\w+)( .*?)??(?: -- .*)?$", span):
                    known, words = SUBCOMMANDS.get(command[1]), command[2] or ""
                elif span.startswith("-"):
                    known, words = anywhere, span
                else:
                    continue
                if known is None or not known >= set(FLAG.findall(words)):
                    unknown.append(f"{page.name}: {span}")
        self.assertEqual(unknown, [])

    def test_a_subcommands_page_has_all_its_flags(self):
        texts = {page.name: page.text for page in MANUAL}
        missing = [f"claro {name} {flag}" for name, flags in SUBCOMMANDS.items()
                   for flag in flags - {"--help", *FLAG.findall(texts[OWN_PAGES[name]])}]
        self.assertEqual(missing, [])

    def test_the_manual_has_all_settings_and_no_others(self):
        named = {name for page in MANUAL for name in SETTING.findall(page.text)}
        self.assertEqual(SETTINGS - named, set())
        # CMake's variables and the macros of generated headers start the same way.
        files = [SOURCE / "CMakeLists.txt", *SOURCE.glob("cmake/*.cmake"), *SOURCE.glob("src/cli/compile/**/*.*")]
        others = {name for path in files for name in SETTING.findall(path.read_text())}
        self.assertEqual(named - SETTINGS - others, set())

    def test_source_files_exist(self):
        roots = [SOURCE / folder for folder in ["", "src", "src/compiler", "src/layer"]]
        missing = []
        for page in MANUAL:
            for span in page.code_spans:
                if not (path := re.fullmatch(r"(?!build/)([a-z_]+)/[a-z0-9_/.*-]+", span)):
                    continue
                homes = [root for root in roots if (root / path[1]).is_dir()]
                if homes and not any(any(home.glob(span + end)) for home in homes for end in ["", ".*"]):
                    missing.append(f"{page.name}: {span}")
        self.assertEqual(missing, [])


if __name__ == "__main__":
    unittest.main()
