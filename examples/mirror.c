/* Draws an arrow in a frame, and a kernel mirrors it. The kernel has a bug, which docs/debug.md finds. */

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { columns = 16, rows = 5 };

static const char* source =
    "int opposite(int x, int width) {\n"
    "  return width - x;\n"
    "}\n"
    "\n"
    "kernel void mirror(global uchar* picture, int width) {\n"
    "  local uchar row[64];\n"
    "  int x = get_global_id(0), y = get_global_id(1);\n"
    "  row[x] = picture[y * width + x];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  int from = opposite(x, width);\n"
    "  picture[y * width + x] = row[from];\n"
    "}\n";

static char picture[] =
    "+--------------+"
    "|        #     |"
    "|  ########    |"
    "|        #     |"
    "+--------------+";

static void require(cl_int status, const char* step) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "mirror: %s failed with %d\n", step, status);
  exit(EXIT_FAILURE);
}

int main(void) {
  cl_int status;
  cl_platform_id platform;
  cl_device_id device;
  require(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "finding a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  require(status, "making a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  require(status, "making a queue");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  require(clBuildProgram(program, 1, &device, "", NULL, NULL), "the build");
  cl_kernel kernel = clCreateKernel(program, "mirror", &status);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, columns * rows, picture, &status);

  const cl_int width = columns;
  const size_t items[] = {columns, rows}, row[] = {columns, 1};
  require(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "passing the picture");
  require(clSetKernelArg(kernel, 1, sizeof width, &width), "passing its width");
  require(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, items, row, 0, NULL, NULL), "the launch");
  require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, columns * rows, picture, 0, NULL, NULL), "reading");

  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) putchar(picture[y * columns + x] >= ' ' ? picture[y * columns + x] : '?');
    putchar('\n');
  }
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
