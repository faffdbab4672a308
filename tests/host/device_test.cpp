// Without opencl.hpp's exceptions; the example program has them.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <gtest/gtest.h>

#include "claro/claro.hpp"

namespace claro {
namespace {

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_MENTIONS(text, part) EXPECT_NE((text).find(part), std::string::npos) << (text)

TEST(Devices, AreChosenByPredicateAndComparison) {
  const cl::Device only = best_device();
  EXPECT_EQ(
      best_device_where([](const cl::Device& device) { return device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0; })(),
      only());
  EXPECT_EQ(best_device_by([](const cl::Device&, const cl::Device&) { return false; })(), only());
  const std::string refusal = error_of([] { devices_where([](const cl::Device&) { return false; }); });
  EXPECT_MENTIONS(refusal, "the devices are:\n  0:0  ");
}

TEST(Fallback, SaysWhyAndKeepsEveryReason) {
  const cl::Device device = best_device();
  const cl::Context context(device);
  std::string notices;
  const auto listen = [&](const std::string& text) { notices += text; };
  int attempts = 0;
  const auto second_builds = [&](const cl::Device& next) {
    build(context, next, ++attempts == 2 ? "kernel void k() {}" : "kernel void k() { oops; }");
    return attempts;
  };
  EXPECT_EQ(with_fallback({device, device}, second_builds, listen), 2);
  EXPECT_MENTIONS(notices, "undeclared identifier 'oops'");
  const std::string refusal = error_of([&] { with_fallback({device}, second_builds, listen); });
  EXPECT_MENTIONS(refusal, "failed on every device");
  EXPECT_MENTIONS(refusal, "oops");
}

TEST(Launch, FitsLocalMemoryAndNamesAnUnsetArgument) {
  const cl::Device device = best_device();
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  cl::Kernel kernel(build(context, device, "kernel void k(local char* tile, int n) { tile[0] = n; }"), "k");
  const RangeRequest request{{4096}, false, {{0, device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() / 40}}};
  const std::string refusal = error_of([&] { launch(queue, kernel, request); });
  EXPECT_MENTIONS(refusal, "an argument is not set");
  kernel.setArg(1, 0);
  const Launch launched = launch(queue, kernel, request);
  EXPECT_EQ(launched.range.group_size(), 32);
  EXPECT_EQ(launched.event.wait(), CL_SUCCESS);
}

}  // namespace
}  // namespace claro
