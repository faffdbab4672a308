#include "calls.h"

typedef struct claro_program {
  const char* file;
  const unsigned char* binary; /* for Claro */
  size_t binary_bytes;
  const unsigned char* source; /* for other platforms */
  size_t source_bytes;
  const char* options[2]; /* for OpenCL 2 and for OpenCL 3 */
  struct claro_held* held;
  unsigned session; /* in which `held` was made; 0 for none */
} claro_program;

enum claro_trait {
  claro_keeps_to_arguments = 1, /* it reaches only the memory that they point into */
  claro_takes_no_objects = 2,   /* images, samplers and pipes, which belong to one device */
  claro_uses_no_variables = 4   /* of the program's, which each device has its own of */
};

typedef struct claro_kernel {
  claro_program* program;
  const char* name;
  int enqueues;
  unsigned traits; /* zero claims nothing, since the files of older releases have padding here */
  size_t required_group[3];
  struct claro_held* held;
  unsigned session;
} claro_kernel;

enum claro_passing { claro_by_value, claro_by_pointer, claro_device_queue };

typedef struct claro_argument {
  enum claro_passing passing;
  const char* name;
  const void* address;
  size_t bytes;
} claro_argument;

__attribute__((unused)) static size_t claro_array_bytes(size_t count, size_t element) {
  return count > SIZE_MAX / element ? SIZE_MAX : count * element;
}

/* The number in the name changes with the layout of the structs above, since files from two releases may meet in one
 * program. */
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) int claro_launch_v1(claro_kernel* kernel, const claro_range* range,
                                                               const claro_argument* arguments, unsigned count);
