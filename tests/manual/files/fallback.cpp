#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <claro/claro.hpp>

int main() {
  const char* source = "kernel void blur(void) {}";
  const size_t width = 30;
  const size_t height = 20;
#include "fragment.inc"
}
