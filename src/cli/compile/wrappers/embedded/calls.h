#ifndef CLARO_CALLS_H
#define CLARO_CALLS_H

/* A kernel's function returns when the kernel and all that it enqueued have finished: 0, or an OpenCL error code.
   All generated files in a process share one device. Any thread may call; launches take turns. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CLARO_LAYOUT(fact) static_assert(fact, "the host lays this type out differently from the device")
extern "C" {
#else
#define CLARO_LAYOUT(fact) __extension__ _Static_assert(fact, "the host lays this type out differently from the device")
#endif

/* The work-items of a launch. A local size of 0 leaves the choice to the kernel's attribute or the device. */
typedef struct claro_range { /* NOLINT(readability-identifier-naming) */
  unsigned dimensions;
  size_t global_size[3], local_size[3], offset[3];
} claro_range;

static inline claro_range claro_1d(size_t x) {
  const claro_range range = {1, {x, 1, 1}, {0, 0, 0}, {0, 0, 0}};
  return range;
}

static inline claro_range claro_2d(size_t x, size_t y) {
  const claro_range range = {2, {x, y, 1}, {0, 0, 0}, {0, 0, 0}};
  return range;
}

static inline claro_range claro_3d(size_t x, size_t y, size_t z) {
  const claro_range range = {3, {x, y, z}, {0, 0, 0}, {0, 0, 0}};
  return range;
}

/* `range`, in work-groups of the size of `group`. */
static inline claro_range claro_grouped(claro_range range, claro_range group) {
  for (int axis = 0; axis < 3; ++axis) range.local_size[axis] = group.global_size[axis];
  return range;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): these are CL/cl.h's */
typedef struct _cl_mem* claro_pipe;
typedef struct _cl_mem* claro_image;
typedef struct _cl_sampler* claro_sampler;
struct _cl_image_format;
struct _cl_image_desc;
/* NOLINTEND(bugprone-reserved-identifier) */

#pragma GCC visibility push(default)

/* Memory that the host and kernels share, on every device; NULL on failure. A call that is given other memory runs
   on Claro's CPU. */
void* claro_alloc(size_t bytes);
void claro_free(void* memory);

/* NULL on failure. */
claro_pipe claro_create_pipe(uint32_t packet_bytes, uint32_t packets);
void claro_free_pipe(claro_pipe handle);

/* As clCreateImage and clCreateSampler, with the types and constants of CL/cl.h; NULL on failure. `pixels` is copied,
   and may be NULL. */
claro_image claro_create_image(const struct _cl_image_format* format, const struct _cl_image_desc* shape,
                               const void* pixels);
claro_sampler claro_create_sampler(bool normalized, uint32_t addressing, uint32_t filter);
void claro_free_image(claro_image image);
void claro_free_sampler(claro_sampler sampler);

/* These copy a whole image, with no gaps between its rows. They return 0 or an OpenCL error code. */
int claro_read_image(claro_image image, void* pixels);
int claro_write_image(claro_image image, const void* pixels);

/* Why this thread's latest call failed; empty if it did not. */
const char* claro_error(void);

/* Who hears of each failure. At first it is printed to standard error; NULL silences that. */
void claro_on_error(void (*handler)(const char* message));

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
