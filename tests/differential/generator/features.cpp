// What a kernel draws before any code is written: its features, build options, types and range.

#include <algorithm>
#include <bit>

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

constexpr int kMostItems = 600;
constexpr int kMostAlongZ = 64;  // in a group on a GPU

}  // namespace

void Generator::choose_features() {
  Features& f = features_;
  for (bool* common : {&f.loops, &f.jumps}) *common = random_.percent(85);
  for (bool* even : {&f.switches, &f.gotos, &f.helpers, &f.pointers, &f.private_arrays, &f.division, &f.built_ins})
    *even = random_.percent(50);
  for (bool* rare : {&f.casts, &f.structs, &f.vectors, &f.floats, &f.atomics}) *rare = random_.percent(35);
  f.rounding = random_.percent(33);
  f.groups = random_.percent(f.rounding ? 85 : 70);
  f.barriers = f.groups && random_.percent(65);
  f.sub_group_functions = f.groups && random_.percent(f.rounding ? 15 : 33) && language_.sub_group_size;
  f.work_group_functions = f.groups && random_.percent(f.sub_group_functions ? 30 : 12) && language_.sub_group_size;
  if (f.sub_group_functions || f.work_group_functions) program_.sub_group_size = language_.sub_group_size;
  // A loop that waits makes a kernel scalar code on the CPU, which would leave too few for the vectorizer.
  for (bool* waits : {&f.retries, &f.locks}) *waits = random_.percent(program_.sub_group_size ? 30 : 6);
  f.overwrites = random_.percent(f.barriers ? 45 : 15);
  f.aliases = random_.percent(15);
  f.histograms = random_.percent(15);
  f.many_sums = random_.percent(10);
  f.runs = random_.percent(f.barriers ? 0 : 15);
  f.uniform_percent = random_.pick({5, 25, 25, 60});
  budget_ = random_.between(4, 24);
  if (!random_.percent(12)) return;
  f = {.groups = random_.percent(30), .division = true, .is_small = true, .uniform_percent = 60};
  program_.sub_group_size = 0;
  budget_ = random_.pick({0, 0, 1});
}

void Generator::choose_types() {
  palette_ = {random_.pick({kInt, kUint}), fresh_type(), fresh_type(), fresh_type()};
  for (int fields = features_.structs ? random_.between(2, 4) : 0; fields > 0; --fields) {
    const Type type = number_type();
    program_.layout.add(type.size() > 16 ? type.with_lanes(2) : type, type.lanes == 1 ? random_.pick({0, 0, 3}) : 0);
  }
}

void Generator::choose_options() {
  const bool opencl_2 = random_.percent(30) && language_.opencl_2;
  program_.options = opencl_2 ? "-cl-std=CL2.0" : program_.sub_group_size ? "-cl-std=CL3.0" : "-cl-std=CL1.2";
  program_.c11_atomics = random_.percent(40) && (opencl_2 || program_.sub_group_size);
  if (!random_.percent(features_.rounding ? 35 : 10)) return;
  features_.relaxed_math = random_.percent(50);
  program_.options += features_.relaxed_math ? " -cl-fast-relaxed-math" : " -cl-mad-enable";
  // The sign of a zero would be open.
  if (features_.relaxed_math) features_.floats = false;
}

void Generator::choose_range() {
  Range& range = program_.range;
  range.dimensions = features_.is_small ? random_.pick({2, 2, 2, 3}) : random_.pick({1, 1, 1, 2, 2, 3});
  range.driver_picks_local = !features_.groups && random_.percent(50);
  const bool shifted = random_.percent(30);
  int room = random_.pick({8, 32, 64, 64, 128, 256});
  for (int d = 0; d < range.dimensions; ++d) {
    if (d == 2) room = std::min(room, kMostAlongZ);
    const bool last = d + 1 == range.dimensions;
    const unsigned size = random_.between(1, last || random_.percent(40) ? room : std::min(room, 8));
    range.local[d] =
        random_.percent(features_.rounding ? 25 : 45) ? std::min<unsigned>(std::bit_ceil(size), room) : size;
    room /= static_cast<int>(range.local[d]);
    if (shifted) range.offset[d] = random_.below(range.dimensions == 1 ? 300 : 4);
  }
  if (features_.is_small)
    range.local = {random_.pick<size_t>({8, 16, 16, 19, 32}), random_.pick<size_t>({3, 4, 8, 9}), 1};
  range.global = range.local;
  for (int d = 0; d < range.dimensions; ++d)
    range.global[d] *= random_.between(1, std::min(range.local[d] < 8 ? 12 : 3, kMostItems / range.item_count()));
  // As in programs for CPUs, where lanes can only be found across groups.
  if (!features_.groups || features_.is_small || !random_.percent(12)) return;
  range.offset = {0, 0, 0};
  range.local = {1, 1, 1};
  for (int d = 0; d < range.dimensions; ++d) range.global[d] = d == 0 ? random_.between(8, 70) : random_.between(1, 2);
}

}  // namespace claro::differential
