"""Kernels in a real gdb."""

import re
import shlex
import unittest
from pathlib import Path

from debugging import CLARO, HERE, SUBJECT, Debugging, line_of

STEPPABLE, VERSION_3 = "-g -cl-opt-disable", "-cl-std=CL3.0"


class Session(Debugging):
    def gdb(self, kernel: str, *commands: str, flags: str = "--debug", options: str = "", file: object = "kernels.cl",
            status: int = 0) -> None:
        """Without flags there is no `claro run`."""
        # gdb's news of threads would land in the middle of the program's lines.
        words = ["gdb", "-batch", "-iex", "set breakpoint pending on", "-iex", "set print thread-events off"]
        for command in commands:
            words += ["-ex", command]
        launcher = [CLARO, "run", *flags.split(), "--"] if flags else []
        self.said = self.execute(*launcher, *words, "--args", SUBJECT, file, options, kernel, status=status)

    def expect(self, *lines: str) -> None:
        """In this order, among others. Three dots stand for any text."""
        rest = iter(self.said.splitlines())
        for line in lines:
            pattern = re.compile(".*".join(re.escape(part) for part in " ".join(line.split()).split("...")))
            is_found = any(pattern.fullmatch(" ".join(each.split())) for each in rest)
            self.assertTrue(is_found, f"{line}\nin:\n{self.said}")

    def shown_lines(self) -> list[int]:
        return [int(number) for number in re.findall(r"(?m)^(\d+)\t", self.said)]


class Stepping(Session):
    def test_the_build_options_are_enough(self) -> None:
        self.gdb("plain", "break plain", "run", "print *a@3", "backtrace", flags="", options=STEPPABLE)
        first = line_of("first")
        self.expect(f"...Breakpoint 1, plain (a=0x...) at .../plain.cl:{first}", f"{first} int i = ... // first",
                    "$1 = {0, 1, 2}", "#0 plain (a=0x...", "#1 ... from ...libclaro.so", "#2 ... from ...libclaro.so")

    def test_steps_follow_the_source_and_lead_to_the_next_work_item(self) -> None:
        self.gdb("plain", "tbreak plain", "run", *["next"] * 12, "print get_global_id(0)")
        first = line_of("first")
        loop = [first + 3, first + 4]
        self.assertEqual(self.shown_lines(),
                         [first, first + 1, *loop * 3, loop[0], first + 6, first + 7, first + 8, first])
        self.expect("$1 = 1")

    def test_one_work_items_variables(self) -> None:
        self.gdb("plain", f"break plain.cl:{line_of('store')} if get_global_id(0) == 37", "run", "info locals",
                 "print sample.colour.y", "print primes", "print SQUARE(GROUP) + EXTRA", "set var result = -1",
                 "continue", options="-DEXTRA=4")
        self.expect("work_item = {global_id = {37, 0, 0}, local_id = {5, 0, 0}, group_id = {2, 0, 0}, "
                    "global_size = {64, 1, 1}, local_size = {16, 1, 1}}",
                    "i = 37", "sample = {count = 37, colour = {1, 2, 3, 4}}", "history = {74, 111, 185}",
                    "result = 13690", "$1 = 2", "$2 = {2, 3, 5}", "$3 = 260", "0 10 40 ... 12960 -1 14440 ...")

    def test_helpers_and_headers(self) -> None:
        for options in ["", "-claro-keep-calls"]:
            with self.subTest(options):
                self.gdb("plain", "break twice if is_work_item(9, 0, 0)", "run", "next", "info locals", "backtrace 3",
                         "up", "print sample.count", options=options)
                self.expect(f"...Breakpoint 1, twice (value=9) at {HERE}/helpers.cl:2", "3 return doubled; ...",
                            "#0 twice (value=9) ...", "#1 ...weigh (sample=..., factor=45) at .../plain.cl:14",
                            f"#2 ...plain (a=0x...) at .../plain.cl:{line_of('call')}", "$1 = 9")
                self.assertEqual(re.findall("doubled = .*", self.said)[-1:], ["doubled = 18"])

    def test_barriers_and_local_memory(self) -> None:
        self.gdb("sum", f"break sum.cl:{line_of('in two regions')} if is_work_item(19, 0, 0)", "run",
                 *["print reach", "continue"] * 3, "print reach", "delete",
                 f"break {line_of('after the barriers')} if get_local_id(0) == 3", "continue", "print before",
                 "print tile[0]", "delete", "continue")
        self.expect("$1 = 8", "$2 = 4", "$3 = 2", "$4 = 1", "$5 = 19", "$6 = 376", "120 120 ... 888 888")

    def test_a_kernel_with_barriers_is_entered_once_by_each_work_item(self) -> None:
        self.gdb("sum", "break sum", "ignore 1 1000", "run", "info breakpoints")
        self.expect("breakpoint already hit 64 times")

    def test_recursion(self) -> None:
        self.gdb("recursive", f"break recursive.cl:{line_of('deepest')} if n == 1", "run", "backtrace 5", "finish")
        self.expect("#0 factorial (n=1) ...", "#3 ... factorial (n=4) ...", "#4 ... recursive (a=0x...",
                    "Value returned is $1 = 1")

    def test_a_sub_group_stops_together(self) -> None:
        self.gdb("lanes", f"break lanes.cl:{line_of('with lanes')} if is_work_item(21, 0, 0)", "run", "print own",
                 "print pair[2]", "print launches", "print work_item[5].global_id", "next", "next", options=VERSION_3)
        self.expect("$1 = {18, 19, ..., 33}", "$2 = {first = 1, second = 2}", "$3 = 41", "$4 = {21, 0, 0}")
        self.assertEqual(self.shown_lines(), [line_of("with lanes") + step for step in (0, 1, -3)])

    def test_line_directives_and_a_variable_that_has_the_name(self) -> None:
        source = '\n\n#line 40 "far/away.cl"\nkernel void k(global int* a) {\n  int work_item = 7;\n  *a = 1;\n}\n'
        self.gdb("k", "break away.cl:42 if get_global_id(0) == 2", "run", "print work_item",
                 "print __work_item.local_id", file=self.write("k.cl", source))
        self.expect("42 *a = 1;", "$1 = 7", "$2 = {2, 0, 0}")

    def test_one_line(self) -> None:
        source = "kernel void k(global int* a) { a[get_global_id(0)] = 5; }"
        self.gdb("k", "break k if get_global_id(0) == 3", "run", "print a[2]@2", file=self.write("k.cl", source))
        self.expect("$1 = {5, 3}")

    def test_cxx(self) -> None:
        source = ("template <class T> struct Box {\n  T held;\n  T doubled() const {\n    return 2 * held;\n  }\n};\n"
                  "kernel void k(global int* a) { a[get_global_id(0)] = Box<int>{21}.doubled(); }")
        self.gdb("k", "break k.cl:4", "run", "print *this", "print get_local_size(0)", options="-cl-std=CLC++2021",
                 file=self.write("k.cl", source))
        self.expect("$1 = {held = 21}", "$2 = 16")

    def test_spirv(self) -> None:
        module = self.folder / "lines.spv"
        self.execute("spirv-as", HERE.parent / "spirv/lines.spvasm", "-o", module)
        self.execute(CLARO, "compile", "-q", *STEPPABLE.split(), module, "-o", self.folder / "lines.clbin")
        self.gdb("described", "break described if get_global_id(0) == 2", "run", "print work_item.local_id", flags="",
                 file=self.folder / "lines.clbin")
        self.expect("...Breakpoint 1, described () at .../two.cpp:...", "$1 = {2, 0, 0}")

    def test_a_crash_of_optimised_code_has_its_line(self) -> None:
        self.gdb("crash", "run", "backtrace 1", flags="", options="-g")
        self.expect("... SIGSEGV...", f"#0 ...crash () at .../crash.cl:{line_of('wild')}")

    def test_without_the_option_the_driver_tells_gdb_nothing(self) -> None:
        self.gdb("crash", "run", "backtrace 1", "info sharedlibrary", flags="")
        self.expect("#0 0x... in ?? ()")
        self.assertNotIn("debugger-interface", self.said)


class Arranging(Session):
    def test_stops_at_an_item(self) -> None:
        self.gdb("plain", "run", "print work_item.global_id", "next", "continue", flags="--debug --item plain:41")
        self.expect("... SIGTRAP...", "$1 = {41, 0, 0}", "... // first", "...exited normally]")
        self.gdb("plain", "run", flags="--debug --item sum:41")
        self.assertNotIn("SIGTRAP", self.said)

    def test_stops_at_a_finding(self) -> None:
        self.gdb("past_the_end", "run", "print next", "print get_group_id(0)", "continue", flags="--debug --check",
                 status=1)
        self.expect("...writes index 64 of buffer 'a'...", "... SIGTRAP...", "... // finding", "$1 = 64", "$2 = 3",
                    "...exited normally]")

    def test_variables_that_gdb_sees_are_still_checked(self) -> None:
        self.gdb("unset", "run", "print numbers[0]", flags="--debug --check", status=1)
        self.expect("...'numbers'...", "... SIGTRAP...", "... // uses it", "$1 = 1")

    def test_stops_at_a_call_that_fails_only_if_asked(self) -> None:
        self.gdb("absent", "run", "backtrace", flags="--debug --check")
        self.expect("...clCreateKernel: CL_INVALID_KERNEL_NAME...", "... SIGTRAP...", "#... main ...")
        self.gdb("absent", "run")
        self.assertNotIn("SIGTRAP", self.said)

    def test_stop_at_first_spares_the_debugger(self) -> None:
        self.gdb("past_the_end", "run", "print next", flags="--debug --check --stop-at-first", status=1)
        self.expect("... SIGTRAP...", "$1 = 64")

    def test_a_fault_that_is_not_shown_stops_nothing(self) -> None:
        self.gdb("past_the_end", "run", flags="--debug --check --kernel plain")
        self.expect("...exited normally]")

    def test_a_child_that_gdb_does_not_follow_runs_on(self) -> None:
        script = self.write("run.sh", f"#!/bin/sh\n{SUBJECT} kernels.cl '' plain\necho status $?\n")
        script.chmod(0o755)
        self.said = self.execute(CLARO, "run", "--debug", "--item", "3", "--", script)
        self.expect("0 10 40 ...", "status 0")

    def test_the_loaders_functions_have_their_own_symbols(self) -> None:
        self.gdb("plain", "break clEnqueueReadBuffer", "run", "backtrace 2")
        self.expect("#0 ... clEnqueueReadBuffer ...", "#1 ... main ...")

    def test_mistakes(self) -> None:
        for words, said in [("--item 3 -- true", "--debug"), ("--debug --item 1,2,3,4 -- true", "a global id"),
                            ("--debug --item k: -- true", "a global id"),
                            ("--debug --device pocl -- true", "CPU device")]:
            self.assertIn(said, self.execute(CLARO, "run", *words.split(), status=2))
        self.assertIn("cannot run absent", self.execute(CLARO, "run", "--debug", "--", "absent", status=127))
        self.environment["PATH"] = str(self.folder)
        self.assertIn("needs gdb", self.execute(CLARO, "run", "--debug", "--", SUBJECT, status=2))

    def test_the_manuals_walk_through(self) -> None:
        blocks = re.findall(r"```console\n(.*?)```", (HERE.parents[1] / "docs/debug.md").read_text(), re.DOTALL)
        runs = re.split(r"(?m)^\$ ", "".join(blocks))[1:]
        self.assertEqual(len(runs), 3)
        self.write(".gdbinit", "set prompt\nset width 0\nset print thread-events off\n")
        for run in runs:
            command, *lines = run.splitlines()
            words = [re.sub("^build", str(Path(CLARO).parents[1]), word) for word in shlex.split(command)]
            typed = "".join(line.removeprefix("(gdb) ") + "\n" for line in lines if line.startswith("(gdb) "))
            self.said = self.execute(*words, typed=typed, status=int("--check" in words))
            self.expect(*(line for line in lines if not line.startswith("(gdb) ")))


if __name__ == "__main__":
    unittest.main()
