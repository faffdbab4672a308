#include "launch.c"

/* Pipes, images and samplers, which all belong to the main device. */

CLARO_SHARED claro_pipe claro_create_pipe(uint32_t packet_bytes, uint32_t packets) {
  claro_enter();
  cl_int code = claro_open(claro_main);
  claro_pipe made = code ? NULL : clCreatePipe(claro_main->context, 0, packet_bytes, packets, NULL, &code);
  claro_check(code, "clCreatePipe", "claro_create_pipe");
  claro_leave();
  return made;
}

CLARO_SHARED void claro_free_pipe(claro_pipe handle) {
  if (handle) clReleaseMemObject(handle);
}

CLARO_SHARED claro_image claro_create_image(const cl_image_format* format, const cl_image_desc* shape,
                                            const void* pixels) {
  claro_enter();
  cl_int code = claro_open(claro_main);
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (pixels ? CL_MEM_COPY_HOST_PTR : 0);
  claro_image made = code ? NULL : clCreateImage(claro_main->context, flags, format, shape, (void*)pixels, &code);
  claro_check(code, "clCreateImage", "claro_create_image");
  claro_leave();
  return made;
}

CLARO_SHARED claro_sampler claro_create_sampler(bool normalized, uint32_t addressing, uint32_t filter) {
  const cl_sampler_properties modes[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                         normalized,
                                         CL_SAMPLER_ADDRESSING_MODE,
                                         addressing,
                                         CL_SAMPLER_FILTER_MODE,
                                         filter,
                                         0};
  claro_enter();
  cl_int code = claro_open(claro_main);
  claro_sampler made = code ? NULL : clCreateSamplerWithProperties(claro_main->context, modes, &code);
  claro_check(code, "clCreateSamplerWithProperties", "claro_create_sampler");
  claro_leave();
  return made;
}

CLARO_SHARED void claro_free_image(claro_image image) {
  if (image) clReleaseMemObject(image);
}

CLARO_SHARED void claro_free_sampler(claro_sampler sampler) {
  if (sampler) clReleaseSampler(sampler);
}

static int claro_copy_image(claro_image image, void* pixels, bool reads) {
  /* An image reports 0 for each axis that it lacks. */
  const cl_image_info axes[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE};
  const size_t origin[] = {0, 0, 0};
  size_t region[] = {1, 1, 1}, found = 0;
  claro_enter();
  cl_int code = claro_open(claro_main);
  for (size_t axis = 0; axis < 4 && found < 3 && !code; ++axis) {
    size_t size = 0;
    code = clGetImageInfo(image, axes[axis], sizeof size, &size, NULL);
    if (size) region[found++] = size;
  }
  if (!code)
    code = reads ? clEnqueueReadImage(claro_main->queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL)
                 : clEnqueueWriteImage(claro_main->queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL);
  claro_check(code, "the copy", reads ? "claro_read_image" : "claro_write_image");
  claro_leave();
  return code;
}

CLARO_SHARED int claro_read_image(claro_image image, void* pixels) { return claro_copy_image(image, pixels, true); }

CLARO_SHARED int claro_write_image(claro_image image, const void* pixels) {
  return claro_copy_image(image, (void*)pixels, false);
}
