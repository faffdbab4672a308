"""PyOpenCL's generated kernels give the same results as NumPy."""

import unittest

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import array, clmath
from pyopencl.algorithm import RadixSort, copy_if
from pyopencl.clrandom import PhiloxGenerator
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.scan import InclusiveScanKernel

COUNT = 100_003  # a prime, so that no group size divides it
CONTEXT = cl.Context(cl.get_platforms()[0].get_devices()[:1])
QUEUE = cl.CommandQueue(CONTEXT)


def philox(counter: list[int], key: list[int]) -> list[int]:
    """Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3"."""
    for _ in range(10):
        high0, low0 = divmod(0xD2511F53 * counter[0], 2**32)
        high1, low1 = divmod(0xCD9E8D57 * counter[2], 2**32)
        counter = [high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return counter


class PyOpenCL(unittest.TestCase):
    def setUp(self) -> None:
        generator = np.random.default_rng(1)
        self.floats = generator.uniform(0.1, 10, COUNT).astype(np.float32)
        self.integers = generator.integers(0, 2**14, COUNT, dtype=np.int32)
        self.device_floats = array.to_device(QUEUE, self.floats)
        self.device_integers = array.to_device(QUEUE, self.integers)

    def test_elementwise(self) -> None:
        combine = ElementwiseKernel(CONTEXT, "float a, float *x, int *k, float *out", "out[i] = a * x[i] + k[i] % 7")
        out = array.empty_like(self.device_floats)
        combine(2.5, self.device_floats, self.device_integers, out)
        assert_allclose(out.get(), 2.5 * self.floats + self.integers % 7, rtol=1e-6)

    def test_maths_functions(self) -> None:
        for name in ("exp", "log", "sin", "sqrt"):
            for dtype, tolerance in ((np.float32, 1e-6), (np.float64, 2e-15)):
                with self.subTest(function=name, dtype=dtype):
                    actual = getattr(clmath, name)(array.to_device(QUEUE, self.floats.astype(dtype))).get()
                    assert_allclose(actual, getattr(np, name)(self.floats.astype(np.float64)), rtol=tolerance)

    def test_reduction(self) -> None:
        self.assertEqual(array.sum(self.device_integers).get(), self.integers.sum())
        self.assertEqual(array.max(self.device_floats).get(), self.floats.max())
        exact = self.floats.astype(np.float64)
        assert_allclose(array.dot(self.device_floats, self.device_floats).get(), exact @ exact, rtol=1e-4)

    def test_scan(self) -> None:
        InclusiveScanKernel(CONTEXT, np.int32, "a + b", neutral="0")(self.device_integers)
        assert_array_equal(self.device_integers.get(), np.cumsum(self.integers))

    def test_compaction(self) -> None:
        kept, count, _ = copy_if(self.device_integers, "ary[i] % 3 == 0")
        assert_array_equal(kept.get()[:count.get()], self.integers[self.integers % 3 == 0])

    def test_sort_is_stable(self) -> None:
        sort = RadixSort(CONTEXT, "int *keys, float *values", key_expr="keys[i]", sort_arg_names=["keys", "values"])
        (keys, values), _ = sort(self.device_integers, self.device_floats, key_bits=14)
        order = np.argsort(self.integers, kind="stable")
        assert_array_equal(keys.get(), self.integers[order])
        assert_array_equal(values.get(), self.floats[order])

    def test_random_bits(self) -> None:
        source = """
            #include <pyopencl-random123/philox.cl>
            kernel void bits(global uint4* out) {
              philox4x32_ctr_t counter = {{get_global_id(0), 1, 2, 3}};
              philox4x32_key_t key = {{4, 5}};
              counter = philox4x32(counter, key);
              out[get_global_id(0)] = (uint4)(counter.v[0], counter.v[1], counter.v[2], counter.v[3]);
            }"""
        out = array.empty(QUEUE, (1001, 4), np.uint32)
        cl.Program(CONTEXT, source).build().bits(QUEUE, (len(out),), None, out.data)
        assert_array_equal(out.get(), [philox([i, 1, 2, 3], [4, 5]) for i in range(len(out))])

    def test_random_distributions(self) -> None:
        ours, theirs = PhiloxGenerator(CONTEXT, seed=1), np.random.default_rng(1)
        levels = np.linspace(0.05, 0.95, 19)
        for name in ("uniform", "normal"):
            with self.subTest(name):
                actual = getattr(ours, name)(QUEUE, COUNT, np.float32).get()
                expected = getattr(theirs, name)(size=COUNT)
                assert_allclose(np.quantile(actual, levels), np.quantile(expected, levels), atol=0.04)


if __name__ == "__main__":
    unittest.main()
