#include "cli/replay/views.h"

#include <CL/cl.h>
#include <CL/cl_half.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "support/text.h"

namespace claro::cli::replay {
namespace {

using capture::Argument, capture::ElementType, capture::Memory, capture::Part, capture::Snapshot;

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

void store(auto value, char* bytes) { std::memcpy(bytes, &value, sizeof value); }

std::string shortest(auto real) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), real).ptr};
}

struct Channel {
  cl_channel_type type;
  Number number;
  bool is_normalized = false;
};

constexpr Channel kChannels[] = {
    {CL_SNORM_INT8, Number::i8, true},   {CL_SNORM_INT16, Number::i16, true}, {CL_UNORM_INT8, Number::u8, true},
    {CL_UNORM_INT16, Number::u16, true}, {CL_SIGNED_INT8, Number::i8},        {CL_SIGNED_INT16, Number::i16},
    {CL_SIGNED_INT32, Number::i32},      {CL_UNSIGNED_INT8, Number::u8},      {CL_UNSIGNED_INT16, Number::u16},
    {CL_UNSIGNED_INT32, Number::u32},    {CL_HALF_FLOAT, Number::f16},        {CL_FLOAT, Number::f32}};

View untyped(View view) {
  view.type = capture::vector_type(Number::u8, 1);
  view.is_typed = false;
  return view;
}

View view_of_image(View view, const capture::Image& image) {
  const auto* channel = std::ranges::find(kChannels, image.channel_type, &Channel::type);
  if (channel == std::end(kChannels) || image.pixel_bytes % bytes_of(channel->number) != 0) {
    view.type = {image.pixel_bytes, {{.count = image.pixel_bytes}}};
    view.is_typed = false;
    return view;
  }
  const uint32_t channels = image.pixel_bytes / bytes_of(channel->number);
  view.type = {image.pixel_bytes, {{.number = channel->number, .count = channels, .is_vector = channels > 1}}};
  view.is_normalized = channel->is_normalized;
  return view;
}

/// Several arguments may point into one allocation. Each describes it from its offset up to the next one's.
void add_views(const Launch& launch, uint32_t index, std::vector<View>& views) {
  std::vector<uint32_t> users;
  for (uint32_t each = 0; each < launch.arguments.size(); ++each)
    if (launch.arguments[each].kind == Argument::Kind::memory && launch.arguments[each].memory == index)
      users.push_back(each);
  const auto offset_of = [&](uint32_t user) { return launch.arguments[user].offset; };
  const auto is_const = [&](uint32_t user) { return launch.arguments[user].is_const; };
  if (users.empty() || (std::ranges::all_of(users, is_const) && launch.shares_storage(index))) return;
  std::ranges::sort(users, {}, [&](uint32_t user) { return std::tuple(offset_of(user), is_const(user), user); });
  users.erase(std::ranges::unique(users, {}, offset_of).begin(), users.end());

  const Memory& memory = launch.memories[index];
  const uint64_t start = start_in_snapshot(launch, index);
  if (memory.image) return views.push_back(view_of_image({users.front(), start, memory.bytes}, *memory.image));
  for (size_t place = 0; place < users.size(); ++place) {
    const Argument& argument = launch.arguments[users[place]];
    const uint64_t step = argument.type.parts.empty() ? 1 : argument.type.bytes;
    const uint64_t from = place == 0 ? argument.offset % step : argument.offset;
    const uint64_t to = place + 1 == users.size() ? memory.bytes : offset_of(users[place + 1]);
    if (place == 0 && from != 0)
      views.push_back(untyped({users[place], start, from, -static_cast<int64_t>(argument.offset)}));
    const View view{users[place], start + from, to - from, -static_cast<int64_t>((argument.offset - from) / step),
                    argument.type};
    views.push_back(argument.type.parts.empty() ? untyped(view) : view);
  }
}

std::string spell_pixel(const capture::Image& image, uint64_t index) {
  const auto& extent = image.extent;
  const std::array at{index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
  return cat('(', join(std::span(at).first(extent[2] > 1 ? 3 : extent[1] > 1 ? 2 : 1), ", "), ')');
}

}  // namespace

Value read_number(Number number, const char* bytes) {
  using enum Number;
  switch (number) {
    case i8:
      return load<int8_t>(bytes);
    case u8:
      return load<uint8_t>(bytes);
    case i16:
      return load<int16_t>(bytes);
    case u16:
      return load<uint16_t>(bytes);
    case i32:
      return load<int32_t>(bytes);
    case u32:
      return load<uint32_t>(bytes);
    case i64:
      return load<int64_t>(bytes);
    case f16:
      return cl_half_to_float(load<cl_half>(bytes));
    case f32:
      return load<float>(bytes);
    case f64:
      return load<double>(bytes);
    default:
      return load<uint64_t>(bytes);
  }
}

void write_real(Number number, double value, char* bytes) {
  if (number == Number::f16) store(cl_half_from_double(value, CL_HALF_RTE), bytes);
  if (number == Number::f32) store(static_cast<float>(value), bytes);
  if (number == Number::f64) store(value, bytes);
}

bool is_finite(Number number, const char* bytes) {
  if (number == Number::f16) return std::isfinite(cl_half_to_float(load<cl_half>(bytes)));
  if (number == Number::f32) return std::isfinite(load<float>(bytes));
  return number != Number::f64 || std::isfinite(load<double>(bytes));
}

std::string format_number(Number number, Value value) {
  if (std::isnan(value)) return "NaN";
  if (number == Number::f64) return shortest(static_cast<double>(value));
  if (is_real(number)) return shortest(static_cast<float>(value));
  return value < 0 ? cat(static_cast<int64_t>(value)) : cat(static_cast<uint64_t>(value));
}

bool View::has_reals() const { return std::ranges::any_of(type.parts, capture::is_real, &Part::number); }

Element View::element_at(const Launch& launch, uint64_t offset) const {
  const uint64_t within = offset % type.bytes;
  const Part& part = *std::prev(std::ranges::upper_bound(type.parts, within, {}, &Part::offset));
  const uint64_t lane = (within - part.offset) / bytes_of(part.number);
  Element element{launch.name_of_argument(argument), first_index + static_cast<int64_t>(offset / type.bytes)};
  const auto& image = launch.memories[launch.arguments[argument].memory].image;
  element.spelling = cat(is_typed || image ? "" : "the bytes of ", element.argument,
                         image ? spell_pixel(*image, element.index) : cat('[', element.index, ']'), part.path,
                         part.is_vector   ? ".s" + hex(lane).substr(2)
                         : part.count > 1 ? cat('[', lane, ']')
                                          : "");
  element.number = part.number;
  return element;
}

std::vector<View> views_of(const Launch& launch) {
  std::vector<View> views;
  for (uint32_t index = 0; index < launch.memories.size(); ++index) add_views(launch, index, views);
  return views;
}

Launch with_changed_reals(const Launch& launch, const std::string& from, const std::string& to,
                          const std::function<void(Number, char* bytes)>& change) {
  const auto change_all = [&](const ElementType& type, std::span<char> bytes) {
    for_each_number(type, bytes.size(), [&](uint64_t offset, Number number) {
      if (is_real(number)) change(number, &bytes[offset]);
    });
  };
  Snapshot source = Snapshot::to_read(from), copy = Snapshot::to_write(to);
  capture::for_each_block(start_in_snapshot(launch, launch.memories.size()), capture::kBlockBytes,
                          [&](uint64_t offset, uint64_t bytes) { copy.write(offset, source.read(offset, bytes)); });
  // As if nothing were constant, so that each of two overlapping arguments is changed.
  Launch changed = launch, unconstrained = launch;
  for (Argument& argument : unconstrained.arguments) argument.is_const = false;
  for (const View& view : views_of(unconstrained))
    if (view.has_reals())
      view.for_each_block([&](uint64_t offset, uint64_t bytes) {
        const std::span<char> block = source.read(view.start + offset, bytes);
        change_all(view.type, block);
        copy.write(view.start + offset, block);
      });
  for (Argument& argument : changed.arguments) change_all(argument.type, argument.value);
  return changed;
}

}  // namespace claro::cli::replay
