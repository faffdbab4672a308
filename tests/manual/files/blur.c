/* Makes the mistake that its argument names, for the findings that the manual shows. */

#include <string.h>
#include <unistd.h>

#include "setup.h"

static const char* source =
    "float pixel(global const float* row, int i) {\n"
    "  return row[i];\n"
    "}\n"
    "kernel void blur(global float* out, global const float* in) {\n"
    "  int i = get_global_id(0);\n"
    "  out[i] = (pixel(in, i - 1) + pixel(in, i)) / 2;\n"
    "}\n";
static const char* doubling =
    "kernel void scale(global float* out, global const float* in) {\n"
    "  int i = get_global_id(0);\n"
    "  float value = in[i];\n"
    "  out[i] = 2 * value;\n"
    "}\n";
static const char* copying =
    "kernel void blur(global float* out, global const float* in) { out[get_global_id(0)] = in[get_global_id(0)]; }";
static const char* stray = "kernel void blur(global float* out, global float* in) { out[1L << 45] = *in; }";

static float pixels[1024];
static size_t items = 1024, group = 64;
static cl_mem in, out;

static void run_blur(cl_kernel kernel, cl_event after) {
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), &in);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, after != NULL, after ? &after : NULL, NULL);
}

int main(int argc, char** argv) {
  assert(argc == 2);
  const char* mistake = argv[1];
  open_device();
  in = zeros(sizeof pixels);
  out = zeros(sizeof pixels);
  cl_command_queue reader = queue;

  if (!strcmp(mistake, "bounds")) {
    run_blur(build_kernel(source, "blur", ""), NULL);
  } else if (!strcmp(mistake, "unwritten")) {
    in = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof pixels, NULL, NULL);
    clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, items, pixels, 0, NULL, NULL);
    run_blur(build_kernel(doubling, "scale", ""), NULL);
  } else if (!strcmp(mistake, "race")) {
    reader = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    run_blur(build_kernel(copying, "blur", ""), NULL);
  } else if (!strcmp(mistake, "hang")) {
    run_blur(build_kernel(copying, "blur", ""), clCreateUserEvent(context, NULL));
    alarm(1);
  } else if (!strcmp(mistake, "empty")) {
    out = clCreateBuffer(context, CL_MEM_READ_WRITE, 0, NULL, NULL);
  } else if (!strcmp(mistake, "crash")) {
    run_blur(build_kernel(stray, "blur", ""), NULL);
  } else if (!strcmp(mistake, "none")) {
    cl_kernel kernel = build_kernel(copying, "blur", "");
    items = 1 << 18;
    in = zeros(items * sizeof(float));
    out = zeros(items * sizeof(float));
    for (int i = 0; i < 100; ++i) {
      run_blur(kernel, NULL);
      clFinish(queue);
    }
  } else {
    assert(!"a known mistake");
  }
  return clEnqueueReadBuffer(reader, out, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL) != CL_SUCCESS;
}
