#pragma once

// What the built-ins on images share.
//
// compiler/lowering/specialize_images copies each function that is declared here for the formats, samplers and integer
// constants of its calls, so a branch on one of those costs nothing. The image is always the first parameter.

#include "builtins/overloads.h"

typedef struct __attribute__((aligned(16))) {
  int size[4];
  global uchar* pixels;
  ulong pitch[2];
  uint format, channel_order, channel_type;
} ImageDescriptor;

typedef const global ImageDescriptor* Image;

/// The image's abi::PixelFormat if the code is specialised on it, and otherwise 0. Lowering answers it.
__attribute__((const)) uint __claro_known_format(Image image);

#define IMAGE_FUNCTION(Result, name, ...) Result name(Image image, ##__VA_ARGS__) __asm("__image." #name)

// A position has `rank` coordinates. The first `axes` of them are in the image, and one more may choose a layer.

IMAGE_FUNCTION(int4, size_of);

/// A texel's channels as memory has them. Outside the image it is zeros along the first `bordered` axes, and the
/// nearest texel along the others: no position is unsafe.
IMAGE_FUNCTION(uint4, fetch, int4 at, uint rank, uint bordered);
/// Numbers that can be filtered. `to_color` turns them, or a weighted sum of them, into what the kernel gets.
IMAGE_FUNCTION(float4, decode, uint4 channels);
IMAGE_FUNCTION(float4, to_color, float4 decoded);
IMAGE_FUNCTION(int4, to_integers, uint4 channels);

IMAGE_FUNCTION(uint4, from_color, float4 color);
IMAGE_FUNCTION(uint4, from_integers, int4 color);
/// Does nothing outside the image.
IMAGE_FUNCTION(void, store, int4 at, uint rank, uint4 channels);

// Four bytes of a 2-D image as memory has them, where `at.x` counts bytes. Outside the image a read gives the nearest
// word, and a write does nothing.
IMAGE_FUNCTION(uint, fetch_word, int2 at);
IMAGE_FUNCTION(void, store_word, int2 at, uint word);

IMAGE_FUNCTION(uint4, fetch_nearest, uint sampler, float4 position, uint rank, uint axes);
/// Returns decoded numbers.
IMAGE_FUNCTION(float4, sample, uint sampler, float4 position, uint rank, uint axes);

// OpenCL C cannot cast images and samplers, so image_pixel.cl defines the conversions on pointers.
#define DESCRIPTOR_OF(Type) BUILTIN Image descriptor_of(Type image) __asm("__image.descriptor_of");

// Not one load: LLVM would forget that it is invariant when it cuts it up.
HELPER int4 extent(Image image) { return (int4)(image->size[0], image->size[1], image->size[2], 0); }

HELPER uint addressing_of(uint sampler) {
  return sampler & (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT);
}
HELPER uint bordered_axes(uint sampler, uint axes) { return addressing_of(sampler) == CLK_ADDRESS_CLAMP ? axes : 0; }
