// Sums a vector on the best device that works, with Claro's host library: portable_sum [SELECTOR]

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <claro/claro.hpp>
#include <numeric>

namespace {

constexpr const char* kSource = R"(
  kernel void sum(global uint* total, global const uint* values, uint count, local uint* tile) {
    size_t item = get_local_id(0);
    tile[item] = get_global_id(0) < count ? values[get_global_id(0)] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item > 0) return;
    for (size_t i = 1; i < get_local_size(0); ++i) tile[0] += tile[i];
    atomic_add(total, tile[0]);
  })";

void print_sum(const cl::Device& device, std::vector<cl_uint>& values) {
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  cl::Kernel kernel(claro::build(context, device, kSource), "sum");
  cl_uint total = 0;
  const cl::Buffer result(context, CL_MEM_COPY_HOST_PTR, sizeof total, &total);
  const cl::Buffer input(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(cl_uint), values.data());
  kernel.setArg(0, result);
  kernel.setArg(1, input);
  kernel.setArg(2, static_cast<cl_uint>(values.size()));

  claro::RangeRequest request{{values.size()}};
  request.may_round_up = true;
  request.local_arguments = {{3, sizeof(cl_uint)}};
  const claro::Launch launch = claro::launch(queue, kernel, request);
  queue.enqueueReadBuffer(result, CL_TRUE, 0, sizeof total, &total);
  std::printf("%u, in groups of %zu on %s\n", total, launch.range.group_size(),
              device.getInfo<CL_DEVICE_NAME>().c_str());
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<cl_uint> values(10007);
  std::iota(values.begin(), values.end(), 1);
  try {
    claro::with_fallback(argc > 1 ? claro::devices(argv[1]) : claro::devices(),
                         [&](const cl::Device& device) { print_sum(device, values); });
    return 0;
  } catch (const claro::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
