// Addressing and filtering. All axes go at once, and the compiler drops those that an image lacks.

#include "builtins/image.h"

#define AXIS_NUMBERS ((int4)(0, 1, 2, 3))

/// The texels on either side of a position along each axis, and how far it is from the first to the second.
typedef struct {
  int4 first, second;
  float4 fraction;
} Cell;

HELPER Cell locate(Image image, uint sampler, float4 position, uint axes, bool linear) {
  const uint addressing = addressing_of(sampler);
  const float4 size = __builtin_convertvector(extent(image), float4);
  float4 place = position;
  if (addressing == CLK_ADDRESS_REPEAT) place -= floor(place);
  if (addressing == CLK_ADDRESS_MIRRORED_REPEAT) place = fabs(place - 2 * rint(0.5f * place));
  if (sampler & CLK_NORMALIZED_COORDS_TRUE) place *= size;
  if (linear) place -= 0.5f;

  const int4 is_layer = AXIS_NUMBERS == (int)axes;
  float4 whole = is_layer ? rint(position) : floor(place);
  Cell cell = {.fraction = linear ? place - whole : 0};
  // These bounds keep both texels outside if they were, and give any number, a NaN too, an integer.
  whole = whole > -2 ? whole : -2;
  whole = whole < size ? whole : size;
  cell.first = __builtin_convertvector(whole, int4);
  cell.second = cell.first + 1;
  if (addressing == CLK_ADDRESS_REPEAT) {
    const int4 wrapped = cell.first < 0 ? extent(image) - 1 : cell.first < extent(image) ? cell.first : 0;
    cell.first = is_layer ? cell.first : wrapped;
    cell.second = wrapped + 1 < extent(image) ? wrapped + 1 : 0;
  }
  return cell;
}

uint4 fetch_nearest(Image image, uint sampler, float4 position, uint rank, uint axes) {
  return fetch(image, locate(image, sampler, position, axes, false).first, rank, bordered_axes(sampler, axes));
}

/// `corner` has a bit for each axis along which it is the second texel.
HELPER float4 add_corner(float4 sum, Image image, Cell cell, int corner, uint rank, uint axes, uint bordered) {
  const int4 is_second = ((int4)corner >> AXIS_NUMBERS & 1) != 0;
  const float4 weights = is_second ? cell.fraction : 1 - cell.fraction;
  const float weight = weights.x * ((axes > 1 ? weights.y : 1) * (axes > 2 ? weights.z : 1));
  return mad(decode(image, fetch(image, is_second ? cell.second : cell.first, rank, bordered)), weight, sum);
}

float4 sample(Image image, uint sampler, float4 position, uint rank, uint axes) {
  const bool linear = sampler & CLK_FILTER_LINEAR;
  const Cell cell = locate(image, sampler, position, axes, linear);
  const uint bordered = bordered_axes(sampler, axes);
  const int corners = linear ? 1 << axes : 1;
  float4 sum = -0.0f;
  if (!__claro_known_format(image)) {
    // The body holds every format's code, so there is to be one copy of it.
#pragma nounroll
    for (int corner = 0; corner < corners; ++corner) sum = add_corner(sum, image, cell, corner, rank, axes, bordered);
    return sum;
  }
  if (!linear) return decode(image, fetch(image, cell.first, rank, bordered));
#pragma unroll
  for (int corner = 0; corner < 8; ++corner)
    if (corner < corners) sum = add_corner(sum, image, cell, corner, rank, axes, bordered);
  return sum;
}
