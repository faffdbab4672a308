// Pixels in memory, and their formats.

#include "builtins/image.h"

typedef enum { kUnorm, kSnorm, kSignedInteger, kUnsignedInteger, kFloating, kSrgb } Encoding;
typedef enum { kRedFirst, kBlueFirst, kAlpha, kLuminance, kIntensity } Layout;

#define CLARO_OF_IMAGES
#include "abi/shared_layouts.def"

typedef struct {
  uint channels, channel_bytes;
  Encoding encoding;
  Layout layout;
} Format;

HELPER Format format_of(Image image) {
  const uint known = __claro_known_format(image), bits = known ? known : image->format;
  return (Format){bits & 0xff, bits >> 8 & 0xff, bits >> 16 & 0xff, bits >> 24};
}

HELPER uint pixel_bytes(Format format) { return format.channels * format.channel_bytes; }
HELPER uint spare_bits(Format format) { return 32 - 8 * format.channel_bytes; }
HELPER bool is_signed(Format format) { return format.encoding == kSnorm | format.encoding == kSignedInteger; }
HELPER bool is_normalized(Format format) { return format.encoding <= kSnorm | format.encoding == kSrgb; }
HELPER uint largest(Format format) { return UINT_MAX >> (spare_bits(format) + is_signed(format)); }

HELPER int4 extended(Format format, uint4 channels) {
  return is_signed(format) ? as_int4(channels << spare_bits(format)) >> spare_bits(format) : as_int4(channels);
}

/// A colour, from channels of which those that the format lacks are 0, 0 and 1 already.
HELPER int4 as_color(Format format, int4 channels) {
  switch (format.layout) {
    case kBlueFirst: return channels.zyxw;
    case kAlpha: return (int4)(0, 0, 0, channels.x);
    case kLuminance: return channels.xxxw;
    case kIntensity: return channels.xxxx;
    default: return channels;
  }
}

HELPER int4 as_channels(Format format, int4 color) {
  return format.layout == kBlueFirst ? color.zyxw : format.layout == kAlpha ? color.wwww : color;
}

HELPER global void* address_of(Image image, Format format, int4 at, uint rank) {
  global uchar* row = image->pixels;
  if (rank > 2) row += (uint)at.z * image->pitch[1];
  if (rank > 1) row += (uint)at.y * image->pitch[0];
  return row + (ulong)(uint)at.x * pixel_bytes(format);
}

HELPER bool is_inside(Image image, int4 at, uint axes) {
  const int4 fits = as_uint4(at) < as_uint4(extent(image));
  return (axes < 1 | fits.x != 0) & (axes < 2 | fits.y != 0) & (axes < 3 | fits.z != 0);
}

int4 size_of(Image image) { return extent(image); }

// A pixel moves in one access, and is taken apart in registers.

uint4 fetch(Image image, int4 at, uint rank, uint bordered) {
  const Format format = format_of(image);
  const int4 nearest = __builtin_elementwise_min(__builtin_elementwise_max(at, (int4)0), extent(image) - 1);
  const global void* pixel = address_of(image, format, nearest, rank);
  uint4 words = 0;
  switch (pixel_bytes(format)) {
    case 1: words.x = *(const global uchar*)pixel; break;
    case 2: words.x = *(const global ushort*)pixel; break;
    case 4: words.x = *(const global uint*)pixel; break;
    case 8: words.xy = *(const global uint2*)pixel; break;
    default: words = *(const global uint4*)pixel;
  }
  words = is_inside(image, at, bordered) ? words : 0;
  if (format.channel_bytes == 1) return words.xxxx >> (uint4)(0, 8, 16, 24) & 0xff;
  return format.channel_bytes == 2 ? words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffff : words;
}

void store(Image image, int4 at, uint rank, uint4 channels) {
  const Format format = format_of(image);
  const uint4 kept = channels & UINT_MAX >> spare_bits(format);
  uint4 words = kept;
  if (format.channel_bytes == 1) words.x = kept.x | kept.y << 8 | kept.z << 16 | kept.w << 24;
  if (format.channel_bytes == 2) words.xy = kept.xz | kept.yw << 16;
  if (!is_inside(image, at, rank)) return;
  global void* pixel = address_of(image, format, at, rank);
  switch (pixel_bytes(format)) {
    case 1: *(global uchar*)pixel = words.x; break;
    case 2: *(global ushort*)pixel = words.x; break;
    case 4: *(global uint*)pixel = words.x; break;
    case 8: *(global uint2*)pixel = words.xy; break;
    default: *(global uint4*)pixel = words;
  }
}

HELPER float3 srgb_to_linear(float3 c) {
  return c <= 0.04045f ? c * (1 / 12.92f) : native_powr(mad(c - 1, 1 / 1.055f, 1), 2.4f);
}

HELPER float3 linear_to_srgb(float3 c) {
  return c < 0.0031308f ? c * 12.92f : mad(native_powr(c, 1 / 2.4f), 1.055f, -0.055f);
}

// Normalised integers stay unscaled, so that a filter scales once and not for each texel.
float4 decode(Image image, uint4 channels) {
  const Format format = format_of(image);
  if (format.encoding == kFloating) {
    const ushort4 halves = __builtin_convertvector(channels, ushort4);
    return format.channel_bytes == 2 ? vload_half4(0, (const private half*)&halves) : as_float4(channels);
  }
  int4 integers = extended(format, channels);
  if (format.encoding == kSnorm) integers = __builtin_elementwise_max(integers, (int4)-largest(format));
  float4 numbers = __builtin_convertvector(integers, float4);
  if (format.encoding == kSrgb) numbers.xyz = 255 * srgb_to_linear(numbers.xyz * (1 / 255.0f));
  return numbers;
}

// For each size of channel, the largest value times its rounded reciprocal is exactly 1.
float4 to_color(Image image, float4 decoded) {
  const Format format = format_of(image);
  float4 color = is_normalized(format) ? decoded * (1.0f / largest(format)) : decoded;
  if (format.channels < 2) color.y = 0;
  if (format.channels < 4) color.zw = (float2)(0, 1);
  return as_float4(as_color(format, as_int4(color)));
}

int4 to_integers(Image image, uint4 channels) {
  const Format format = format_of(image);
  int4 color = extended(format, channels);
  if (format.channels < 4) color.w = 1;
  return as_color(format, color);
}

uint4 from_color(Image image, float4 color) {
  const Format format = format_of(image);
  color = as_float4(as_channels(format, as_int4(color)));
  if (format.encoding == kFloating) {
    if (format.channel_bytes == 4) return as_uint4(color);
    ushort4 halves;
    vstore_half4(color, 0, (private half*)&halves);
    return __builtin_convertvector(halves, uint4);
  }
  // A NaN becomes 0.
  const float4 above = color > 0 ? color : 0;
  color = is_signed(format) ? (color < 0 ? (color < -2 ? -2 : color) : above) : above;
  color = color < 1 ? color : 1;
  if (format.encoding == kSrgb) color.xyz = linear_to_srgb(color.xyz);
  // The sum has no bits for a fraction, so its low bits are the product, rounded to the nearest even integer.
  const float kShifter = 0x1.8p23f;
  const int4 rounded = as_int4(color * (float)largest(format) + kShifter) - as_int(kShifter);
  return as_uint4(is_signed(format) ? __builtin_elementwise_max(rounded, (int4)~largest(format)) : rounded);
}

uint4 from_integers(Image image, int4 color) {
  const Format format = format_of(image);
  color = as_channels(format, color);
  if (!is_signed(format)) return __builtin_elementwise_min(as_uint4(color), (uint4)largest(format));
  const int4 most = largest(format);
  return as_uint4(__builtin_elementwise_min(__builtin_elementwise_max(color, ~most), most));
}

typedef uint __attribute__((aligned(1))) LooseWord;

HELPER int row_bytes(Image image) { return image->size[0] * pixel_bytes(format_of(image)); }

uint fetch_word(Image image, int2 at) {
  const int bytes = row_bytes(image);
  const global uchar* row = image->pixels + (uint)clamp(at.y, 0, image->size[1] - 1) * image->pitch[0];
  if (at.x >= 0 & at.x <= bytes - 4) return *(const global LooseWord*)(row + at.x);
  uint word = 0;
  for (int index = 0; index < 4; ++index) {
    const int x = at.x + index, nearest = clamp(x & -4, 0, bytes - 1 & -4) + (x & 3);
    word |= (uint)row[min(nearest, bytes - 1)] << 8 * index;
  }
  return word;
}

void store_word(Image image, int2 at, uint word) {
  const int bytes = row_bytes(image);
  if ((uint)at.x >= (uint)bytes | (uint)at.y >= (uint)image->size[1]) return;
  global uchar* place = image->pixels + (uint)at.y * image->pitch[0] + at.x;
  if (at.x <= bytes - 4)
    *(global LooseWord*)place = word;
  else
    for (int index = 0; index < bytes - at.x; ++index) place[index] = word >> 8 * index;
}

// Images and samplers are pointers by the time that a call and its definition meet. See image.h.

Image descriptor_of(Image image) __asm("__image.descriptor_of");
Image descriptor_of(Image image) { return image; }

uint modes_of(global void* sampler) __asm("__image.modes_of");
uint modes_of(global void* sampler) { return (ulong)sampler; }

global void* __translate_sampler_initializer(uint modes) { return (global void*)(ulong)modes; }
