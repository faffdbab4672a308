"""Whoever starts `claro run` can treat it as the program itself."""

import os
import pty
import signal
import subprocess
import sys
import unittest

RUN = [os.environ["CLARO"], "run", "--"]
os.environ.pop("LD_PRELOAD", None)  # a sanitizer's runtime would catch the programs' SIGSEGV

# Prints its id, and then the name of each signal that it gets.
LISTENER = """
import os, signal
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGRTMIN, signal.SIGRTMAX}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print(os.getpid(), flush=True)
while True:
    print(signal.Signals(signal.sigwait(wanted)).name, flush=True)
"""


class Transparency(unittest.TestCase):
    def start_listener(self) -> int:
        self.claro = self.enterContext(subprocess.Popen([*RUN, sys.executable, "-c", LISTENER], text=True,
                                                        stdout=subprocess.PIPE, process_group=0))
        self.addCleanup(self.end_listener)
        self.program = int(self.next_line())
        return self.program

    def end_listener(self) -> None:
        if self.claro.poll() is None:
            os.kill(self.program, signal.SIGKILL)

    def next_line(self) -> str:
        assert self.claro.stdout
        return self.claro.stdout.readline().strip()

    def test_arguments_and_streams_are_untouched(self) -> None:
        words = ["[a,b]", "", "--fix", "--", "bench", "a b", "++"]
        result = subprocess.run([*RUN, "sh", "-c", 'cat; printf "<%s>" "$@"; echo oops >&2; exit 42', "sh", *words],
                                input=b"\0\xff", capture_output=True)
        self.assertEqual(result.stdout, b"\0\xff" + "".join(f"<{word}>" for word in words).encode())
        self.assertTrue(result.stderr.startswith(b"oops\n"))
        self.assertEqual(result.returncode, 42)

    def test_signal_settings_and_descriptors_are_inherited(self) -> None:
        def prepare() -> None:
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2})

        for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
            self.assertEqual(subprocess.check_output(RUN + command, preexec_fn=prepare),
                             subprocess.check_output(command, preexec_fn=prepare))

    def test_a_program_that_cannot_run_gets_a_shells_status(self) -> None:
        for program, status in (("no-such-program", 127), ("/etc/passwd", 126), ("/", 126)):
            result = subprocess.run([*RUN, program], capture_output=True, text=True)
            self.assertEqual(result.returncode, status)
            self.assertIn(f"cannot run {program}: ", result.stderr)

    def test_it_dies_of_the_programs_signal(self) -> None:
        for number in (signal.SIGSEGV, signal.SIGINT, signal.SIGKILL, signal.SIGPIPE):
            self.assertEqual(subprocess.call([*RUN, "sh", "-c", f"ulimit -c 0; kill -{number:d} $$"]), -number)

    def test_a_signal_arrives_once_whether_sent_to_claro_or_the_group(self) -> None:
        self.start_listener()
        for send in (os.kill, os.killpg, os.kill):
            for number in (signal.SIGTERM, signal.SIGRTMIN):
                send(self.claro.pid, number)
                os.kill(self.claro.pid, signal.SIGRTMAX)
                self.assertEqual([self.next_line(), self.next_line()], [number.name, "SIGRTMAX"])

    def test_it_stops_and_continues_with_the_program(self) -> None:
        program = self.start_listener()
        for stopped, continued in ((self.claro.pid, self.claro.pid), (-self.claro.pid, -self.claro.pid),
                                   (program, program)):
            os.kill(stopped, signal.SIGTSTP)
            self.assertEqual(os.WSTOPSIG(os.waitpid(self.claro.pid, os.WUNTRACED)[1]), signal.SIGTSTP)
            os.kill(continued, signal.SIGCONT)
            os.kill(self.claro.pid, signal.SIGUSR1)
            self.assertEqual(self.next_line(), "SIGUSR1")

    def test_ctrl_c_is_the_programs_to_handle(self) -> None:
        child, terminal = pty.fork()
        if child == 0:
            os.execv(RUN[0], [*RUN, "sh", "-c", "trap 'exit 7' INT; echo ready; while :; do sleep 0.1; done"])
        os.read(terminal, 100)
        os.write(terminal, b"\x03")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 7)
        os.close(terminal)


if __name__ == "__main__":
    unittest.main()
