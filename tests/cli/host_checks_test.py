"""The host checks, hangs, callers and the choice of findings of `claro run`, on Claro and on PoCL."""

import json
import os
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path
from typing import Any

from run_case import CLARO, SUBJECT, Case

SOURCE = Path(__file__).with_name("host_subject.cpp").read_text().splitlines()
DRIVERS = [os.environ["OCL_ICD_VENDORS"], "/etc/OpenCL/vendors/pocl.icd"]
RACES = ["two-queues", "out-of-order", "two-kernels", "overwritten-input", "wrong-event", "marker-is-no-barrier",
         "sub-buffers", "columns", "image", "host-memory", "unmap", "one-gate"]
PYTHON_START = ("import numpy as np, pyopencl as cl, pyopencl.array\n"
                "context = cl.create_some_context(False); queue = cl.CommandQueue(context)\n")


def line_of(comment: str) -> int:
    return 1 + next(index for index, text in enumerate(SOURCE) if text.endswith("// " + comment))


def lines(stack: Any) -> list[int]:
    return [frame["line"] for frame in stack]


class HostCase(Case):
    def faults(self, kind: str = "host_fault") -> list[Any]:
        return [each for each in self.report["findings"] if each["kind"] == kind]

    def expect(self, cases: dict[str, str]) -> None:
        """Each step breaks its rule once, on each driver and under --check."""
        for flags, vendors in [([], each) for each in DRIVERS] + [(["--check"], DRIVERS[0])]:
            with self.subTest(flags=flags, vendors=vendors):
                self.claro(*flags, "--", SUBJECT, *cases, status=len(flags), OCL_ICD_VENDORS=vendors)
                self.assertEqual([each["rule"] for each in self.faults()], list(cases.values()), self.err)

    def need_watchpoints(self) -> None:
        self.claro(SUBJECT, "poll")
        if "for want of a watchpoint" in self.err:
            self.skipTest("this system gives no watchpoints")

    def python(self, *flags: str, body: str, status: int = 0) -> None:
        script = self.folder / "script.py"
        script.write_text(PYTHON_START + body)
        self.claro(*flags, "--", sys.executable, str(script), status=status, XDG_CACHE_HOME=str(self.folder))


class Mistakes(HostCase):
    def test_commands_without_order(self) -> None:
        self.expect(dict.fromkeys(RACES, "command-race"))
        first = self.faults()[0]
        self.assertIn("kernel 'copy' on queue 1 writes it as argument 'b'", first["what"])
        self.assertIn(line_of("the second of two queues"), lines(first["stack"]))
        self.assertIn(line_of("the first of two queues"), lines(first["other_stack"]))

    def test_memory_that_changes_under_a_pending_command(self) -> None:
        self.expect({"source-changed": "pending-source-changed", "source-reused": "pending-source-changed",
                     "source-unmapped": "pending-memory-freed", "svm-freed": "pending-memory-freed",
                     "after-unmap-as-source": "used-after-unmap", "result-abandoned": "pending-result-abandoned"})
        self.assertIn(line_of("the changed source"), lines(self.faults()[0]["stack"]))

    @unittest.skipIf("SANITIZED" in os.environ, "it knows the blocks of glibc's heap")
    def test_a_freed_source(self) -> None:
        self.expect({"source-freed": "pending-memory-freed"})

    def test_the_hosts_own_accesses(self) -> None:
        self.need_watchpoints()
        self.expect({"result-early": "pending-result-used", "after-unmap": "used-after-unmap",
                     "result-on-stack": "pending-result-used", "result-copied": "pending-result-used",
                     "after-unmap-and-launch": "used-after-unmap", "map-early": "pending-result-used",
                     "small-result-inside": "pending-result-used", "result-inside-in-loop": "pending-result-used"})
        places = [("the early use", "the early read"), ("the late use", "the unmap")]
        for fault, (use, command) in zip(self.faults(), places):
            self.assertEqual(fault["caller"]["line"], line_of(use))
            self.assertIn(line_of(command), lines(fault["other_stack"]))

    def test_memory_that_is_watched_in_part_is_not_called_clean(self) -> None:
        self.claro(SUBJECT, "poll", "mapped-again")
        self.assertIn("not checked: early uses of what a non-blocking read", self.err)
        self.assertIn("not checked: uses of pointers after their unmap", self.err)

    def test_a_stream_of_writes_is_sampled(self) -> None:
        self.claro(SUBJECT, "stream-changed")
        self.assertEqual([each["rule"] for each in self.faults()], ["pending-source-changed"])
        self.assertIn("not checked: most of the memory of pending transfers", self.err)

    def test_a_later_handler_gets_no_signal_of_the_layers(self) -> None:
        self.claro(SUBJECT, "own-trap-handler", status=0)

    def test_a_library_may_call_with_a_lock_that_pythons_running_thread_waits_for(self) -> None:
        self.python(body=f"""import ctypes, threading
path = {os.environ["LOCKING_LIBRARY"]!r}
other = threading.Thread(target=ctypes.CDLL(path).finish_under_lock, args=[ctypes.c_void_p(queue.int_ptr)])
other.start()
while not ctypes.PyDLL(path).wait_for_lock():  # PyDLL keeps the interpreter's lock
    other.join(0.001)
other.join()
""")

    def test_pyopencl_has_its_lines_beside_other_threads(self) -> None:
        self.python(body="""import threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
buffer = cl.Buffer(context, 0, 64)
cl.enqueue_fill_buffer(queue, buffer, np.uint8(0), 0, 64)
cl.enqueue_copy(cl.CommandQueue(context), np.empty(64, np.uint8), buffer)
queue.finish()
""")
        self.assertEqual([each["caller"]["line"] for each in self.faults()], [7])

    def test_check_sees_any_byte_and_thread(self) -> None:
        self.claro("--check", "--", SUBJECT, "result-anywhere", "after-unmap-anywhere", status=1)
        self.assertEqual([each["rule"] for each in self.faults()], ["pending-result-used", "used-after-unmap"])

    def test_sound_programs_raise_nothing(self) -> None:
        for flags, vendors in [([], DRIVERS[0]), (["--layer-only"], DRIVERS[1]), (["--check"], DRIVERS[0])]:
            with self.subTest(flags=flags, vendors=vendors):
                self.claro(*flags, "--", SUBJECT, "sound", status=0, OCL_ICD_VENDORS=vendors)
                self.assertEqual((self.faults(), [gap for gap in self.report["unchecked"] if "whether kernel" in gap]),
                                 ([], []), self.err)

    def test_what_cannot_be_told_is_not_called_clean(self) -> None:
        self.claro(SUBJECT, "unknown-parts", "odd-and-even")
        self.assertEqual(self.faults(), [])
        self.assertIn("not checked: whether kernel 'part' and kernel 'part' race", self.err)
        self.assertIn("not checked: whether kernel 'even' and kernel 'odd' race", self.err)
        self.claro("--no-host-checks", SUBJECT, "two-queues")
        self.assertEqual(self.faults(), [])
        self.assertIn("not checked: races between commands", self.err)

    def test_a_binary_that_was_made_under_the_checks_keeps_them(self) -> None:
        self.python(body="""made = cl.Program(context, "kernel void k(global int* p) { p[1] = 0; }").build()
buffer = cl.Buffer(context, 0, 64)
cl.Program(context, context.devices, made.binaries).build().k(queue, (1,), None, buffer)
cl.enqueue_copy(cl.CommandQueue(context), np.empty(64, np.uint8), buffer)
queue.finish()
""")
        self.assertEqual([(each["rule"], each["caller"]["line"]) for each in self.faults()], [("command-race", 6)])

    def test_threads_with_queues_of_their_own_raise_nothing(self) -> None:
        self.claro("--check", "--", SUBJECT, "threads", status=0)
        self.assertEqual(self.faults(), [])

    def test_a_command_buffer_does_what_its_commands_do(self) -> None:
        self.claro(SUBJECT, "replay")
        self.assertEqual([each["rule"] for each in self.faults()], ["command-race"])
        self.assertIn("clEnqueueCommandBufferKHR on queue 1 writes it", self.err)

    def test_the_program_sees_its_own_reference_counts(self) -> None:
        self.claro(SUBJECT, "counts")
        self.assertEqual(self.out, subprocess.check_output([SUBJECT, "counts"], text=True))


class Hangs(HostCase):
    def start(self, *words: str, **environment: str) -> "subprocess.Popen[str]":
        process = self.enterContext(subprocess.Popen([CLARO, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                                     text=True, env={**os.environ, **environment}))
        self.addCleanup(process.kill)
        return process

    def time_out(self, *command: str, **environment: str) -> Any:
        """A busy machine may need longer to get as far as the hang."""
        for seconds in (1, 3, 9, 27):
            self.claro(f"--timeout={seconds}", "--", *command, status=124, **environment)
            waiting = self.report["waiting"]
            if waiting and waiting[0]["waits_for"] and waiting[0]["waits_for"][-1]["kernel"] in (None, "spin"):
                break
        self.assertEqual((len(waiting), self.report["stopped_at"]), (1, "timeout"), self.err)
        return waiting[0]

    def test_the_running_kernel_is_named(self) -> None:
        for vendors in DRIVERS:
            with self.subTest(vendors):
                wait = self.time_out(SUBJECT, "endless-kernel", OCL_ICD_VENDORS=vendors)
                self.assertEqual((wait["call"], lines(wait["stack"])), ("clFinish", [line_of("the last wait")]))
                self.assertEqual([step["kernel"] for step in wait["waits_for"]], ["mirror", "spin"])
                self.assertIn(line_of("the endless launch"), lines(wait["waits_for"][1]["stack"]))

    def test_the_user_event_is_named_with_its_maker(self) -> None:
        for step, call in (("unset-event", "clEnqueueReadBuffer"), ("unset-event-polled", "clGetEventInfo")):
            with self.subTest(step):
                wait = self.time_out("sh", "-c", '"$@"; true', "sh", SUBJECT, step)
                self.assertEqual((wait["call"], wait["waits_for"][1]["stack"][0]["line"]),
                                 (call, line_of("the user event")))
                self.assertRegex(self.err, r"waits for kernel 'copy'.*\n *which waits for a user event")
                state = Path(f"/proc/{wait['pid']}/stat")
                while state.exists() and ") Z " not in state.read_text():  # the script's child is killed too
                    time.sleep(0.01)

    def test_a_wait_that_has_ended_is_not_blamed(self) -> None:
        process = self.start("run", "--", SUBJECT, "slow-then-sleep")
        assert process.stdout
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        self.assertNotIn("waiting", process.communicate()[1])
        self.assertEqual(process.returncode, -signal.SIGINT)

    def test_a_program_that_catches_the_interrupt_is_explained_at_once(self) -> None:
        process = self.start("run", "--", SUBJECT, "catch-interrupt", "say-ready", "unset-event")
        assert process.stdout and process.stderr
        process.stdout.readline()
        os.set_blocking(process.stderr.fileno(), False)
        said = b""
        while b"user event" not in said and process.poll() is None:
            process.send_signal(signal.SIGINT)
            time.sleep(0.7)
            said += process.stderr.buffer.read() or b""  # type: ignore[attr-defined]
        self.assertIsNone(process.poll())

    def test_the_trace_has_the_unfinished_commands(self) -> None:
        path = self.folder / "trace.json"
        for step, names in (("endless-kernel", {"spin"}), ("unset-event", {"copy", "ReadBuffer"})):
            for seconds in (1, 3, 9, 27):
                process = self.start("trace", "-o", str(path), f"--timeout={seconds}", "--", SUBJECT, step)
                said = process.communicate()[1]
                events = json.loads(path.read_text())["traceEvents"]
                unfinished = {each["name"] for each in events if each.get("args", {}).get("unfinished")}
                if unfinished == names and "still waiting" in said:
                    break
            self.assertEqual((unfinished, process.returncode, "still waiting" in said), (names, 124, True))
            report = subprocess.run([CLARO, "report", path], capture_output=True, text=True, check=True)
            self.assertIn("not seen to finish", report.stdout + report.stderr)


class Callers(HostCase):
    def test_several_frames_are_shown(self) -> None:
        self.claro(SUBJECT, "two-queues")
        self.assertRegex(self.err, r"in \(anonymous namespace\)::fetch.*\n(.*\n)* +called from main \(host_subject")

    def test_each_launch_of_a_faulty_kernel_is_named(self) -> None:
        self.claro("--check", "--", SUBJECT, "overrun", status=1)
        self.assertEqual([each["stack"][1]["line"] for each in self.faults("kernel_fault")],
                         [line_of("the first overrun"), line_of("the second overrun")])
        self.assertRegex(self.err, r"launched in \(anonymous namespace\)::launch")

    def test_under_python_they_are_the_scripts_lines(self) -> None:
        self.python("--check", status=1, body="""buffer = cl.Buffer(context, 0, 64)
def read_too_much():
    cl.enqueue_copy(queue, np.empty(65, np.uint8), buffer)
program = cl.Program(context, "kernel void k(global int* p) { p[16] = 0; }").build()
program.k(queue, (1,), None, buffer).wait()
read_too_much()
""")
        self.assertEqual([lines(each["stack"]) for each in self.report["findings"] if each["kind"] != "probe"][:2],
                         [[7], [5, 8]])
        self.assertIn("in read_too_much (script.py:5)", self.err)


class Selecting(HostCase):
    def suppress(self, text: str, *words: str, status: int = 0) -> None:
        (self.folder / "quiet.txt").write_text(text, encoding="utf-8-sig")
        self.claro("--suppressions", str(self.folder / "quiet.txt"), *words, status=status)

    def test_a_suppression_needs_all_its_conditions(self) -> None:
        for line, left in (("kernel-out-of-bounds", 0), ("kernel-* kernel=over* text='b[get_global_id(0) + 1]'", 0),
                           ("kernel-* function=main file=cli/host_subject.cpp", 0), ("* kernel=overrun text=a[", 2),
                           ("command-race", 2), ("* call=overrun", 2), ("* file=subject.cpp", 2)):
            with self.subTest(line):
                self.suppress(f"# Why not.\r\n{line}\r\n", "--check", "--", SUBJECT, "overrun", status=min(left, 1))
                self.assertEqual((len(self.faults("kernel_fault")), len(self.report["suppressed"])), (left, 2 - left))
                self.assertEqual("quiet.txt:2\n    Why not." in self.err, left == 0)

    def test_what_is_suppressed_neither_stops_nor_fails_a_run(self) -> None:
        self.suppress("buffer-empty call=clCreate*\nobject-leaked\n", "--strict", "--stop-at-first", SUBJECT, "fail")
        self.assertIn("nothing found but what is suppressed", self.err)

    def test_a_bad_suppression_is_named(self) -> None:
        for text, cause in (("\nno-such-rule", ":2: no rule matches"), ("* colour=red", "not KEY=PATTERN"),
                            ("* kernel=", "not KEY=PATTERN"), ('* text="open', "quote"), (None, "missing")):
            path = self.folder / ("missing" if text is None else "bad")
            if text:
                path.write_text(text)
            result = subprocess.run([CLARO, "run", "--suppressions", path, "true"], capture_output=True, text=True)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)

    def test_pyopencls_scan_passes(self) -> None:
        self.python("--check=races",
                    body="print(cl.array.cumsum(cl.array.arange(queue, 5000, dtype=np.int32))[-1].get())")
        self.assertEqual(self.out, "12497500\n")
        self.assertTrue(all(each["suppression"]["reason"] for each in self.report["suppressed"]))

    def test_the_kernel_filter(self) -> None:
        self.claro("--check", "--kernel", "mirror,over*", SUBJECT, "overrun", "finish", status=1)
        self.assertIn("no kernel that the program launched matches 'mirror'", self.err)
        self.claro("--check", "--kernel", "copy", SUBJECT, "overrun", "finish")
        self.assertIn("not checked: 1 kernel that --kernel leaves out", self.err)

    def test_stop_at_first(self) -> None:
        for flags, step in (([], "fail"), ([], "two-queues"), (["--check"], "overrun")):
            self.claro("--stop-at-first", *flags, "--", "sh", "-c", '"$@"; echo after', "sh", SUBJECT, step,
                       "say-ready", status=1)
            self.assertEqual((self.out, len(self.findings("id")), self.report["stopped_at"]), ("", 1, "finding"))

    def test_wrong_usage(self) -> None:
        for words in (["--timeout=0"], ["--timeout=soon"], ["--timeout=nan"], ["--timeout=5m"], ["--kernel=k"]):
            self.assertEqual(subprocess.run([CLARO, "run", *words, "true"], capture_output=True).returncode, 2, words)


if __name__ == "__main__":
    unittest.main()
