// Draws a corner of the Mandelbrot set, lit as if it were embossed, on the first OpenCL device.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <png.h>

#include <CL/opencl.hpp>
#include <chrono>
#include <iostream>
#include <sstream>
#include <vector>

namespace {

constexpr int kWidth = 1280, kHeight = 720;

constexpr const char* kSource = R"(
float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

float3 colour_at(float2 c, float pixel_size) {
  float2 z = 0.0f, slope = 0.0f;  // the slope is dz/dc, in pixels
  for (int i = 0; i < 1500; i++) {
    slope = 2.0f * times(z, slope) + (float2)(pixel_size, 0.0f);
    z = times(z, z) + c;
    if (dot(z, z) > 1e4f) {
      float log_radius = log(length(z));
      float phase = 2.1f * log(i + 1 - log2(log_radius)) + 0.4f;
      float3 paint = 0.55f + 0.45f * cos(phase * 1.6f + (float3)(0.0f, 0.7f, 1.5f));
      float2 normal = normalize(times(z, (float2)(slope.x, -slope.y)));
      float light = 0.8f + 0.3f * dot(normal, (float2)(-0.6f, 0.8f));
      float pixels_away = length(z) * log_radius / length(slope);
      return fmax(paint * light * fmin(0.25f + sqrt(pixels_away), 1.0f), 0.0f);
    }
  }
  return (float3)(0.02f, 0.02f, 0.05f);
}

kernel void draw(global uchar4* image, float2 centre, float pixel_size) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  float3 sum = 0.0f;
  for (int sample = 0; sample < 4; sample++) {
    float2 offset = (float2)(x - width / 2 + 0.5f * (sample & 1), height / 2 - y + 0.5f * (sample >> 1));
    sum += colour_at(centre + offset * pixel_size, pixel_size);
  }
  image[y * width + x] = convert_uchar4_sat((float4)(sum * (255.0f / 4), 255.0f));
}
)";

std::vector<cl_uchar4> draw(size_t group_side) {
  const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
  const cl::Device device = context.getInfo<CL_CONTEXT_DEVICES>().front();
  const cl::CommandQueue queue(context, device);
  std::cout << "Drawing on " << cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>() << ": "
            << device.getInfo<CL_DEVICE_NAME>() << '\n'
            << std::flush;

  const auto start = std::chrono::steady_clock::now();
  std::vector<cl_uchar4> pixels(kWidth * kHeight);
  const size_t bytes = pixels.size() * sizeof(cl_uchar4);
  const cl::Buffer image(context, CL_MEM_WRITE_ONLY, bytes);
  const cl::Program program(context, kSource);
  program.build(device);
  cl::Kernel kernel(program, "draw");
  kernel.setArg(0, image);
  kernel.setArg(1, cl_float2{{-0.7453f, 0.1127f}});
  kernel.setArg(2, 0.0065f / kWidth);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {kWidth, kHeight}, {group_side, group_side});
  queue.enqueueReadBuffer(image, CL_TRUE, 0, bytes, pixels.data());

  const auto taken = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
  std::cout << "Built the kernel and drew " << kWidth << " x " << kHeight << " pixels in " << taken.count() << " ms\n";
  return pixels;
}

bool save(const std::vector<cl_uchar4>& pixels, const char* path) {
  png_image png{.version = PNG_IMAGE_VERSION, .width = kWidth, .height = kHeight, .format = PNG_FORMAT_RGBA};
  if (png_image_write_to_file(&png, path, 0, pixels.data(), 0, nullptr)) return true;
  std::cerr << "fractal: cannot write " << path << ": " << png.message << '\n';
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  int group_side = 16;
  if (argc < 2 || argc > 3 || (argc == 3 && !(std::istringstream(argv[2]) >> group_side)) || group_side < 1) {
    std::cerr << "usage: fractal OUTPUT.png [WORK_GROUP_SIDE]\n";
    return 2;
  }
  try {
    return save(draw(group_side), argv[1]) ? 0 : 1;
  } catch (const cl::Error& error) {
    std::cerr << "fractal: " << error.what() << " returned " << error.err() << '\n';
    return 1;
  }
}
