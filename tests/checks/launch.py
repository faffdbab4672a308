"""An ordinary program that wants a GPU: launch.py FILE.cl|FILE.spv OPTIONS [KERNEL...].

It runs each kernel on 64 work-items in groups of 16, and prints what is then in `a`. An argument's name says what it
is.
"""

import ctypes
import json
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

FLAGS = cl.mem_flags
path, options, *chosen = sys.argv[1:]
context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.ALL if chosen else cl.device_type.GPU)[:1])
queue = cl.CommandQueue(context)
if "3.0" in options:
    ON_DEVICE = cl.command_queue_properties
    default_queue = cl.CommandQueue(context, properties=[
        cl.queue_properties.PROPERTIES,
        ON_DEVICE.ON_DEVICE | ON_DEVICE.ON_DEVICE_DEFAULT | ON_DEVICE.OUT_OF_ORDER_EXEC_MODE_ENABLE])


def buffer(contents, flags=FLAGS.READ_WRITE):
    return cl.Buffer(context, flags | FLAGS.COPY_HOST_PTR, hostbuf=contents)


def svm(count, kind=np.int32):
    kept.append(cl.fsvm_empty(context, count, kind))
    return kept[-1]


def extension(name, *words):
    fetch = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
    fetch.restype = ctypes.c_void_p
    address = fetch(ctypes.c_void_p(context.devices[0].platform.int_ptr), name.encode())
    return ctypes.CFUNCTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * len(words))(address)(*words)


def usm(count, freed=False):
    start = extension("clSharedMemAllocINTEL", context.int_ptr, None, None, 4 * count, 0, None)
    if freed:
        extension("clMemBlockingFreeINTEL", context.int_ptr, start)
    return np.ctypeslib.as_array((ctypes.c_int32 * count).from_address(start))


def blank(written_bytes=0):
    made = cl.Buffer(context, FLAGS.READ_WRITE, 256)
    if written_bytes:
        cl.enqueue_copy(queue, made, COUNTING.view(np.uint8)[:written_bytes])
    return made


def copy_of(source):
    made = buffer(COUNTING)
    cl.enqueue_copy(queue, made, source)
    return made


def filled_in_parts():
    made = blank(64)
    cl.enqueue_fill_buffer(queue, made, np.int32(1), 192, 64)
    cl.enqueue_copy(queue, made.get_sub_region(128, 64), buffer(COUNTING[:16]))
    view, _ = cl.enqueue_map_buffer(queue, made, cl.map_flags.WRITE, 64, 16, np.int32)
    view[:] = 1
    view.base.release(queue)
    return made


def mapped(flags, first=0):
    made = buffer(COUNTING)
    kept.append(cl.enqueue_map_buffer(queue, made, flags, 4 * first, 64 - first, np.int32))
    return made


def coarse(is_mapped=False):
    made = cl.SVM(cl.csvm_empty(context, 64, np.int32))
    kept.append(made.map_rw(queue) if is_mapped else made)
    return made


def image(flags, written_rows=0, mapped_columns=0):
    made = cl.Image(context, flags, cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT), (8, 8))
    if written_rows:
        cl.enqueue_copy(queue, made, np.ones(256, np.float32), origin=(0, 0), region=(8, written_rows))
    if mapped_columns:
        kept.append(cl.enqueue_map_image(queue, made, cl.map_flags.READ, (0, 0), (mapped_columns, 8),
                                         (1,), np.float32))
    return made


def holder(held):
    pointers = svm(2, np.uint64)
    pointers[:] = held.ctypes.data, 0
    return cl.SVM(pointers)


kept = []
COUNTING = np.arange(64, dtype=np.int32)
LASTING, LASTING_PICTURE = blank(), image(FLAGS.READ_WRITE)
MAKERS = {
    "a": lambda: buffer(COUNTING),
    "b": lambda: buffer(COUNTING),
    "zeros": lambda: buffer(0 * COUNTING),
    "in": lambda: buffer(COUNTING, FLAGS.READ_ONLY),
    "odd": lambda: buffer(np.zeros(255, np.uint8)),
    "part": lambda: buffer(np.zeros(256, np.int32)).get_sub_region(128, 128),
    "blank": blank,
    "quarter": lambda: blank(64),
    "copied_quarter": lambda: copy_of(blank(64)),
    "patchwork": filled_in_parts,
    "shared_blank": lambda: LASTING,
    "out": lambda: buffer(COUNTING, FLAGS.WRITE_ONLY),
    "being_written": lambda: mapped(cl.map_flags.WRITE),
    "being_read": lambda: mapped(cl.map_flags.READ),
    "half_mapped": lambda: mapped(cl.map_flags.WRITE, 32),
    "coarse": coarse,
    "coarse_mapped": lambda: coarse(is_mapped=True),
    "none": lambda: None,
    "tile": lambda: cl.LocalMemory(64),
    "n": lambda: np.int32(64),
    "plane": lambda: np.array([8, 8], np.int32),
    "picture": lambda: image(FLAGS.WRITE_ONLY),
    "canvas": lambda: image(FLAGS.READ_WRITE),
    "top_half": lambda: image(FLAGS.READ_ONLY, 4),
    "shared_picture": lambda: LASTING_PICTURE,
    "mapped_picture": lambda: image(FLAGS.READ_WRITE, 8, 8),
    "left_mapped": lambda: image(FLAGS.READ_WRITE, 8, 4),
    "svm": lambda: cl.SVM(svm(64)),
    "svm_middle": lambda: cl.SVM(svm(64)[32:]),
    "holder": lambda: holder(svm(64)),
    "usm": lambda: cl.SVM(usm(64)),
    "freed": lambda: cl.SVM(usm(64, freed=True)),
    "stale_holder": lambda: holder(usm(64, freed=True)),
}

code = Path(path).read_bytes() if path.endswith(".spv") else Path(path).read_text()
program = cl.Program(context, code).build(options + " -w -cl-kernel-arg-info", cache_dir=False)
results = {}
for kernel in program.all_kernels():
    if chosen and chosen != ["all"] and kernel.function_name not in chosen:
        continue
    names = [kernel.get_arg_info(index, cl.kernel_arg_info.NAME) for index in range(kernel.num_args)]
    arguments = {name: MAKERS[name]() for name in names}
    kept.append(arguments)  # to Oclgrind, a buffer in the place of a released one may seem written
    kernel.set_args(*arguments.values())
    sizes = ((8, 8), (4, 8)) if "plane" in names else ((64,), (16,))
    cl.enqueue_nd_range_kernel(queue, kernel, *sizes).wait()
    if "a" in arguments:
        result = np.empty_like(COUNTING)
        cl.enqueue_copy(queue, result, arguments["a"])
        results[kernel.function_name] = result.tolist()
print(json.dumps(results))
