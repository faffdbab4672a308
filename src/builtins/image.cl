// The built-ins on images, for each type of image and each access.

#include "builtins/image.h"

uint modes_of(sampler_t sampler) __asm("__image.modes_of");  // as DESCRIPTOR_OF

#define WIDEN(T)                                            \
  HELPER T##4 widen(T x) { return (T##4)(x, 0, 0, 0); }     \
  HELPER T##4 widen(T##2 xy) { return (T##4)(xy, 0, 0); } \
  HELPER T##4 widen(T##4 xyz) { return xyz; }
WIDEN(int)
WIDEN(float)

// What differs between the families of functions, by the suffix of their names. "d" is for depth images.

#define INTEGER_FAMILY(suffix, Color)                                                                            \
  HELPER Color texel_##suffix(Image image, uint4 channels) { return as_##Color(to_integers(image, channels)); }  \
  HELPER Color sample_##suffix(Image image, uint sampler, float4 position, uint rank, uint axes) {               \
    return texel_##suffix(image, fetch_nearest(image, sampler, position, rank, axes));                           \
  }                                                                                                              \
  HELPER uint4 channels_##suffix(Image image, Color color) { return from_integers(image, as_int4(color)); }
INTEGER_FAMILY(i, int4)
INTEGER_FAMILY(ui, uint4)

#define REAL_FAMILY(suffix, Color, FROM_FLOATS, TO_FLOATS)                                         \
  HELPER Color texel_##suffix(Image image, uint4 channels) {                                       \
    return FROM_FLOATS(to_color(image, decode(image, channels)));                                  \
  }                                                                                                \
  HELPER Color sample_##suffix(Image image, uint sampler, float4 position, uint rank, uint axes) { \
    return FROM_FLOATS(to_color(image, sample(image, sampler, position, rank, axes)));             \
  }                                                                                                \
  HELPER uint4 channels_##suffix(Image image, Color color) { return from_color(image, TO_FLOATS(color)); }
#define FIRST(color) (color).x
REAL_FAMILY(f, float4, , )
REAL_FAMILY(h, half4, convert_half4, convert_float4)
REAL_FAMILY(d, float, FIRST, widen)

#define COLORS(M, ...) \
  M(f, f, float4, __VA_ARGS__) M(h, h, half4, __VA_ARGS__) M(i, i, int4, __VA_ARGS__) M(ui, ui, uint4, __VA_ARGS__)
#define DEPTHS(M, ...) M(f, d, float, __VA_ARGS__)

// N is the width of the coordinates.

#define SAMPLED_READS(name, family, Color, Type, N, rank, axes)                                           \
  BUILTIN Color read_image##name(read_only Type image, sampler_t sampler, int##N at) {                    \
    const Image descriptor = descriptor_of(image);                                                        \
    return texel_##family(descriptor, fetch(descriptor, widen(at), rank, bordered_axes(modes_of(sampler), axes))); \
  }                                                                                                       \
  BUILTIN Color read_image##name(read_only Type image, sampler_t sampler, float##N position) {            \
    return sample_##family(descriptor_of(image), modes_of(sampler), widen(position), rank, axes);         \
  }

#define PLAIN_READ(name, family, Color, Type, N, rank)                        \
  BUILTIN Color read_image##name(Type image, int##N at) {                     \
    const Image descriptor = descriptor_of(image);                            \
    return texel_##family(descriptor, fetch(descriptor, widen(at), rank, 0)); \
  }

#define WRITE(name, family, Color, Type, N, rank)                             \
  BUILTIN void write_image##name(Type image, int##N at, Color color) {        \
    const Image descriptor = descriptor_of(image);                            \
    store(descriptor, widen(at), rank, channels_##family(descriptor, color)); \
  }

#define QUERY(Result, name, Type, part) \
  BUILTIN Result get_image_##name(Type image) { return size_of(descriptor_of(image)).part; }

#define QUERIES_1D(Type)                                                                            \
  DESCRIPTOR_OF(Type)                                                                               \
  QUERY(int, width, Type, x)                                                                        \
  BUILTIN int get_image_channel_order(Type image) { return descriptor_of(image)->channel_order; }   \
  BUILTIN int get_image_channel_data_type(Type image) { return descriptor_of(image)->channel_type; }
#define QUERIES_1D_ARRAY(Type) QUERIES_1D(Type) QUERY(size_t, array_size, Type, y)
#define QUERIES_2D(Type) QUERIES_1D(Type) QUERY(int, height, Type, y) QUERY(int2, dim, Type, xy)
#define QUERIES_2D_ARRAY(Type) QUERIES_2D(Type) QUERY(size_t, array_size, Type, z)
#define QUERIES_3D(Type) \
  QUERIES_1D(Type) QUERY(int, height, Type, y) QUERY(int, depth, Type, z) QUERY(int4, dim, Type, xyzw)

// clang-format off
#define UNSAMPLED_IMAGE(Type, FAMILIES, QUERIES, N, rank)                                               \
  QUERIES(read_only Type) QUERIES(write_only Type) QUERIES(read_write Type)                             \
  FAMILIES(PLAIN_READ, read_only Type, N, rank) FAMILIES(PLAIN_READ, read_write Type, N, rank)          \
  FAMILIES(WRITE, write_only Type, N, rank) FAMILIES(WRITE, read_write Type, N, rank)
#define IMAGE(Type, FAMILIES, QUERIES, N, rank, axes) \
  UNSAMPLED_IMAGE(Type, FAMILIES, QUERIES, N, rank) FAMILIES(SAMPLED_READS, Type, N, rank, axes)

UNSAMPLED_IMAGE(image1d_buffer_t, COLORS, QUERIES_1D, , 1)
IMAGE(image1d_t,             COLORS, QUERIES_1D,        , 1, 1)
IMAGE(image1d_array_t,       COLORS, QUERIES_1D_ARRAY, 2, 2, 1)
IMAGE(image2d_t,             COLORS, QUERIES_2D,       2, 2, 2)
IMAGE(image2d_depth_t,       DEPTHS, QUERIES_2D,       2, 2, 2)
IMAGE(image2d_array_t,       COLORS, QUERIES_2D_ARRAY, 4, 3, 2)
IMAGE(image2d_array_depth_t, DEPTHS, QUERIES_2D_ARRAY, 4, 3, 2)
IMAGE(image3d_t,             COLORS, QUERIES_3D,       4, 3, 3)
// clang-format on
