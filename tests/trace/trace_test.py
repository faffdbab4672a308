"""What `claro trace` records, and that the program cannot tell."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
import unittest
from typing import Any

from machine import CLARO, CLARO_DRIVER, POCL
from tracing import POSING_LAYER, SUBJECT, Tracing

PYOPENCL = """
import numpy, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
cl.enqueue_copy(queue, buffer, numpy.ones(1024, "f"))
program = cl.Program(context, "kernel void twice(global float* v) { v[get_global_id(0)] *= 2; }").build()
events = [program.twice(queue, (1024,), None, buffer) for _ in range(40)]
queue.finish()
print([event.profile.end - event.profile.start for event in events])
"""


class Recording(Tracing):
    def test_arguments_are_decoded(self) -> None:
        for front in [[], ["--layer-only"]]:
            first_event = self.trace(*front, "--", SUBJECT, "chain").strip()
            calls = {event["name"]: event["args"] for event in self.events("call")}
            self.assertEqual(calls["clCreateBuffer"]["flags"], "CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR")
            self.assertEqual(calls["clSetKernelArg"]["arg_value"], calls["clCreateBuffer"]["result"])
            launch, read = calls["clEnqueueNDRangeKernel"], calls["clEnqueueReadBufferRect"]
            self.assertEqual((launch["global_work_size"], launch["event"]), ([2048], first_event))
            self.assertEqual((read["region"], read["event_wait_list"]), ([16, 4, 2], [first_event]))
            self.assertEqual(calls["clCreateKernel"]["errcode_ret"], "CL_INVALID_KERNEL_NAME")
            self.assertEqual([event["args"]["bytes"] for event in self.events("transfer")], [128])

    def test_functions_that_are_fetched_by_name_are_recorded_and_explained(self) -> None:
        self.pose_as("")
        for front in [[], ["--layer-only"]]:
            self.assertEqual(self.trace(*front, "--", SUBJECT, "extensions", "5"), "225 -30\n")
            self.assertEqual([event["args"]["bytes"] for event in self.events("transfer", "MemcpyINTEL")], [8192] * 5)
            self.assertEqual(len(self.events("call", "clEnqueueSumTEST")), 5)
            self.assertIn("clEnqueueSumTEST are in the trace, but their commands are not", self.messages)
            said = self.execute(CLARO, "run", *front, "--", SUBJECT, "extensions", "5").stderr
            self.assertRegex(said, r"clEnqueueMemcpyINTEL: CL_INVALID_VALUE.*\n *dst_ptr is NULL \[pointer-null")
            self.assertIn("not checked: calls to clEnqueueSumTEST", said)

    def test_queues_from_each_drivers_fetched_function_are_followed(self) -> None:
        self.pose_as("")
        self.trace(SUBJECT, "fetched_queues", "2")
        self.assertEqual(len(self.events("kernel")), 2)

    def test_unified_memory_has_its_allocations_and_transfers(self) -> None:
        self.trace("--", SUBJECT, "unified")
        calls = {event["name"]: event["args"] for event in self.events("call")}
        self.assertEqual(calls["clDeviceMemAllocINTEL"]["size"], 8192)
        self.assertEqual(calls["clDeviceMemAllocINTEL"]["result"], calls["clMemBlockingFreeINTEL"]["ptr"])
        self.assertEqual([(event["name"], event["args"]["bytes"]) for event in self.events("transfer")],
                         [("MemFillINTEL", 8192), ("MemcpyINTEL", 64)])

    def test_each_replay_is_one_command(self) -> None:
        self.trace("--", SUBJECT, "replay", "4")
        self.assertEqual([event["name"] for event in self.events("command")], ["CommandBufferKHR"] * 4)
        self.assertEqual(self.events("transfer"), [])
        points = [event["args"]["sync_point"] for event in self.events("call", "clCommandFillBufferKHR")]
        copy = self.events("call", "clCommandCopyBufferRectKHR")[0]["args"]
        self.assertEqual((copy["sync_point_wait_list"], copy["region"]), (points, [16, 1, 1]))
        report = self.execute(CLARO, "report", self.folder / "trace.json").stdout
        self.assertNotIn("were not recorded", report)
        self.assertRegex(report, r"Kernels\n(.*\n)+ *CommandBufferKHR .* 4 ")

    def test_times_are_the_programs_own_on_the_hosts_clock(self) -> None:
        for driver in [CLARO_DRIVER, POCL]:
            self.register(driver=driver)
            own = json.loads(self.trace("-e", f"XDG_CACHE_HOME={self.folder}", "--", sys.executable, "-c", PYOPENCL))
            kernels = sorted(self.events("kernel", "twice"), key=lambda event: event["bind_id"])
            self.assertEqual([round(event["dur"] * 1000) for event in kernels], own)
            calls = {event["bind_id"]: event for event in self.events("call", "clEnqueueNDRangeKernel")}
            finish = self.events("call", "clFinish")[0]
            for kernel in kernels:
                times = [calls[kernel["bind_id"]]["ts"] - 0.01, kernel["args"]["queued"], kernel["args"]["submitted"],
                         kernel["ts"]]
                self.assertEqual(times, sorted(times))
            self.assertLess(kernels[-1]["ts"] + kernels[-1]["dur"], finish["ts"] + finish["dur"] + 100)

    def test_children_are_under_their_parents(self) -> None:
        self.assertEqual(self.trace(SUBJECT, "family"), "sum 600\n")
        children = {event["args"]["number"]: event for event in self.events("child")}
        root = self.events("kernel")[0]
        self.assertEqual(len(children), 9)
        for child in children.values():
            parent = children.get(child["args"]["parent"], root)
            self.assertEqual(child["args"]["root"], root["bind_id"])
            self.assertEqual((parent["args"]["global"], child["args"]["global"]),
                             ([3], [2]) if parent is root else ([2], [100]))
            self.assertGreater(child["ts"], parent["ts"])

    def test_a_command_that_never_ends_hides_no_other(self) -> None:
        self.trace(SUBJECT, "overtake", "100")
        self.assertEqual(self.rows("kernels", "count"), [(100,)])
        self.assertIn("not seen to finish: 1", self.report()["notes"][0])

    def test_threads_and_processes_are_kept_apart(self) -> None:
        self.trace("sh", "-c", '"$0" threads 4 & "$0" fork 10; wait', SUBJECT)
        self.assertEqual(self.rows("processes", "commands"), [(10,), (20,), (2000,)])
        self.assertEqual(self.rows("kernels", "name", "count"), [("increment", 2030)])
        calls = self.events("call", "clEnqueueNDRangeKernel")
        self.assertEqual((len({call["tid"] for call in calls}), len({call["bind_id"] for call in calls})), (6, 2030))

    def test_ranks_write_their_own_files_which_merge(self) -> None:
        for rank in [0, 1]:
            self.environment["OMPI_COMM_WORLD_RANK"] = str(rank)
            self.trace(SUBJECT, "launches", str(rank + 3))
        report = self.report(*sorted(self.folder.glob("trace.rank?.json")))
        self.assertEqual([(row["rank"], row["commands"]) for row in report["processes"]], [(0, 3), (1, 4)])
        self.assertEqual([row["count"] for row in report["occupancy"]], [7])

    def test_nothing_is_lost_while_the_reader_is_stopped(self) -> None:
        self.trace(SUBJECT, "unread", "100000")
        self.assertIn(("clSetKernelArg", 100001), self.rows("calls", "name", "count"))

    @unittest.skipIf("SANITIZED" in os.environ, "a sanitizer holds freed memory back")
    def test_memory_does_not_grow(self) -> None:
        self.file = self.file.with_name("null")
        self.file.symlink_to(os.devnull)
        short, long = (int(self.trace(SUBJECT, "endure", batches)) for batches in ["20", "300"])
        self.assertLess(long - short, 2048)  # 8 bytes for each launch would exceed it


class Options(Tracing):
    def test_filters(self) -> None:
        self.trace("--call", "clEnqueue*,clFinish", "--skip-call", "*Buffer", "--kernel", "mir*", SUBJECT, "mirror",
                   "64")
        self.assertEqual(self.rows("calls", "name"), [("clEnqueueNDRangeKernel",)])
        self.assertEqual(self.rows("kernels", "name") + self.rows("transfers", "name"), [("mirror",), ("ReadBuffer",)])

    def test_a_kernel_pattern_that_matches_nothing_is_named(self) -> None:
        self.trace("--kernel", "mir*,miror", SUBJECT, "mirror", "64")
        self.assertIn("matches 'miror'", self.messages)
        self.assertNotIn("mir*", self.messages)

    def test_rcprofs_flags(self) -> None:
        (self.folder / "calls").write_text("clSetKernelArg\r\nclIcdGetPlatformIDsKHR\n")
        (self.folder / "kernels").write_text("increment\n")
        printed = self.trace("-t", "-O", "-T", "-w", "/usr", "-e", "A=b=c", "-e", "D=", "-F", f"{self.folder}/calls",
                             "-K", f"{self.folder}/kernels", "sh", "-c", 'pwd; echo "$A"; "$0" mirror 64', SUBJECT)
        self.assertEqual(printed, "/usr\nb=c\nsum 2048\n")
        self.assertRegex(self.messages, r"Kernels\n.*\n  increment .*\n\n")
        self.assertNotIn("clSetKernelArg", self.messages)

    def test_lists_as_people_save_them(self) -> None:
        text = "clSetKernelArg # not clFinish\r\n# clFlush\r\n\r\n\"clCreateKernel\", clCreateBufer\r\n"
        for encoding in ("utf-8-sig", "utf-16"):
            (self.folder / "calls").write_bytes(text.encode(encoding))
            self.trace("-F", f"{self.folder}/calls", "true")
            header = json.loads(self.file.read_text())["traceEvents"][0]["args"]
            self.assertEqual(sorted(header["skipped_calls"]), ["clCreateKernel", "clSetKernelArg"])
            self.assertIn("'clCreateBufer'", self.messages)
        self.trace("-K", str(self.folder), "true", status=2)

    def test_the_folder_and_the_status_are_the_programs(self) -> None:
        self.assertEqual(self.trace("sh", "-c", "pwd -P; exit 7", status=7), os.getcwd() + "\n")
        self.assertIn("never attached", self.messages)
        self.trace("no-such-program", status=127)

    def test_the_program_is_found_as_a_shell_finds_it(self) -> None:
        for folder in ("first/app", "second"):
            (self.folder / folder).mkdir(parents=True)
        program = self.folder / "second/app"
        program.write_text("#!/bin/sh\nexit 7\n\0libtsan.so.2\n")
        search = ["-e", f"PATH={self.folder}/first:{self.folder}/second"]
        self.file.write_text("earlier")
        self.trace(*search, "app", status=126)
        program.chmod(0o700)
        self.trace("-w", str(program.parent), "-e", "PATH=/bin", "app", status=127)
        self.assertEqual(self.file.read_text(), "earlier")
        self.trace("-w", str(program.parent), "-e", "PATH=/bin:", "app", status=7)
        self.trace(*search, "app", status=7)
        self.assertIn("sanitizer cannot start under LD_AUDIT", self.messages)

    def test_mistakes_are_named(self) -> None:
        for words, cause in [(["--call", "clNone"], "clNone"), (["-e", "A"], "NAME=VALUE"), (["-w", "/none"], "/none"),
                             (["-F", "/none"], "/none")]:
            self.trace(*words, "true", status=2)
            self.assertIn(cause, self.messages)


class Accidents(Tracing):
    def test_a_killed_program_loses_nothing(self) -> None:
        self.trace(SUBJECT, "die", "5", status=-signal.SIGKILL)
        self.assertEqual(self.rows("kernels", "count"), [(5,)])
        self.assertEqual(self.report()["notes"], ["the program was killed by signal 9"])

    def test_a_killed_tracer_leaves_what_finished(self) -> None:
        self.environment["TMPDIR"] = str(self.folder)
        with subprocess.Popen([CLARO, "trace", "-o", self.file, SUBJECT, "hang"], env=self.environment,
                              stdout=subprocess.DEVNULL) as tracer:
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline and not (self.file.exists() and "flow_in" in self.file.read_text()):
                time.sleep(0.05)
            time.sleep(0.1)
            tracer.kill()
        self.assertEqual(len(self.events("kernel")), 1)
        self.assertIn("incomplete", self.report()["notes"][0])

    def test_a_full_disk_stops_only_the_trace(self) -> None:
        def run(limit: int) -> Any:
            result = subprocess.run([CLARO, "trace", "-o", self.file, "sh", "-c", '"$0" calls 50000 && echo done',
                                     SUBJECT],
                                    env=self.environment, capture_output=True, text=True,
                                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
            self.assertEqual((result.returncode, result.stdout), (0, "done\n"), result.stderr)
            return result.stderr

        self.execute(SUBJECT, "calls")  # fills the cache
        self.assertIn("the trace stops here", run(2 << 20))
        self.assertGreater(len(self.events("call")), 5000)
        self.assertIn("without a trace", run(4096))
        self.assertEqual(self.execute(CLARO, "trace", "-o", "/dev/full", SUBJECT, "mirror", "64").stdout, "sum 2048\n")


class Invisibility(Tracing):
    def test_on_pocl(self) -> None:
        self.register(driver=POCL)
        self.assertEqual(self.trace(SUBJECT, "observe"), self.execute(SUBJECT, "observe").stdout)
        self.assertEqual(self.rows("kernels", "count"), [(8,)])

    def test_whichever_query_fails(self) -> None:
        log = self.folder / "queries"
        (self.folder / "binary").write_text("no code object")
        self.environment.update(OPENCL_LAYERS=POSING_LAYER, AMD_BINARY=str(self.folder / "binary"))
        expected, tried = self.execute(SUBJECT, "observe").stdout, set()
        self.assertIn("profile: status -7", expected)
        for pose in ["", "quirk", "amd", "nvidia"]:
            if pose == "quirk":
                self.register_quirk("gpu,amd-queries")
                (self.folder / "driver.icd").unlink()
            self.environment["POSE"] = "" if pose == "quirk" else pose
            self.assertEqual(self.trace("-e", f"QUERY_LOG={log}", SUBJECT, "observe"), expected)
            for query in set(log.read_text().split()) - tried:
                tried.add(query)
                with self.subTest(pose=pose, query=hex(int(query))):
                    self.assertEqual(self.trace("-e", f"FAIL_QUERY={query}", SUBJECT, "observe"), expected)
                    self.assertEqual(len(self.events("kernel")), 8)
        self.assertGreater(len(tried), 25)


class Occupancy(Tracing):
    def mirror(self, local: int, *keys: str) -> tuple[Any, ...]:
        self.assertEqual(self.trace("--occupancy", "--kernel", "mirror", SUBJECT, "mirror", str(local)), "sum 2048\n")
        return self.rows("occupancy", *keys)[0]

    def test_unknown_where_amds_queries_fail(self) -> None:
        (self.folder / "driver.icd").unlink()
        self.register_quirk("gpu,amd-queries")
        share, reason = self.mirror(64, "occupancy", "unknown_because")
        self.assertIsNone(share)
        self.assertRegex(reason, "no AMDGPU metadata.*refused CL_DEVICE_GFXIP_MINOR_AMD")

    def test_claros_cpu(self) -> None:
        self.environment["CLARO_THREADS"] = "1"
        self.assertEqual(self.mirror(4, "vector_width", "lane_use", "busy_workers", "occupancy", "limit",
                                     "better_local"),
                         (4, 1, 1, 0.25, "vector width", "16"))
        self.assertEqual(self.mirror(0, "local_chosen_by", "local", "occupancy"), ("driver", "256", 1))

    def test_nvidias_driver(self) -> None:
        self.pose_as("nvidia")
        self.assertEqual(self.mirror(256, "registers", "local_bytes", "occupancy", "limit", "better_local"),
                         (72, 1024, 0.375, "registers", "128"))
        self.assertIn("chose the local size", self.mirror(0, "unknown_because")[0])

    def test_amds_driver(self) -> None:
        self.pose_as("amd")
        self.environment["AMD_BINARY"] = str(self.folder / "binary")
        module = 'define amdgpu_kernel void @mirror() { call void asm sideeffect "", "~{v127}"() ret void }'
        subprocess.run(["llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj", "-o",
                        self.folder / "binary"],
                       input=module, text=True, check=True)
        self.assertEqual(self.mirror(256, "registers", "occupancy", "limit"), (128, 0.5, "registers"))


if __name__ == "__main__":
    unittest.main()
