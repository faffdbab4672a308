#include "cli/bench/source_shapes.h"

#include <bit>

#include "support/text.h"

namespace claro::cli {
namespace {

using bench::Workload;

constexpr int kItems = 256, kGroup = 64;

}  // namespace

SizedProgram many_kernels(int count) {
  Workload w(0);
  const auto in = w.random_input<uint32_t>(kItems, 0, 0x1p32);
  std::string source;
  for (int k = 0; k < count; ++k) {
    source += cat("kernel void k", k, "(global uint* out, global const uint* in) {\n  uint sum = 0;\n",
                  "  for (int j = 0; j <= get_global_id(0); j++) sum += in[j] ^ ", k, ";\n",
                  "  out[get_global_id(0)] = sum;\n}\n");
    uint32_t sum = 0;
    const auto sums = Workload::tabulate<uint32_t>(kItems, [&](size_t i) { return sum += in[i] ^ k; });
    w.launch(cat('k', k), {kItems}, {}, w.output(sums), in);
  }
  return {source, std::move(w)};
}

SizedProgram mixed_lines(int count) {
  Workload w(0);
  const auto in = w.random_input<uint32_t>(kItems + count, 0, 0x1p32);
  std::string source =
      "kernel void lines(global uint* out, global const uint* in) {\n"
      "  int i = get_global_id(0);\n  uint a = i, b = 1;\n";
  for (int line = 0; line < count; ++line)
    source += line % 4 == 0   ? cat("  a = a * 69069u + (b ^ ", line, ");\n")
              : line % 4 == 1 ? cat("  b += in[i + ", line, "];\n")
              : line % 4 == 2 ? cat("  b ^= rotate(a, ", line % 31 + 1, "u);\n")
                              : cat("  if (b & 4) a -= in[i + ", line, "];\n");
  const auto expected = Workload::tabulate<uint32_t>(kItems, [&](uint32_t i) {
    uint32_t a = i, b = 1;
    for (int line = 0; line < count; ++line) {
      if (line % 4 == 0) a = a * 69069 + (b ^ line);
      if (line % 4 == 1) b += in[i + line];
      if (line % 4 == 2) b ^= std::rotl(a, line % 31 + 1);
      if (line % 4 == 3 && (b & 4)) a -= in[i + line];
    }
    return a + b;
  });
  w.launch("lines", {kItems}, {}, w.output(expected), in);
  return {source + "  out[i] = a + b;\n}\n", std::move(w)};
}

SizedProgram long_expression(int terms) {
  Workload w(0);
  const auto in = w.random_input<double>(kItems + 2, 0, 1);
  std::string source =
      "kernel void sum(global double* out, global const double* in) {\n"
      "  int i = get_global_id(0);\n  double x[] = {in[i], in[i + 1], in[i + 2]};\n  out[i] = 0";
  for (int t = 0; t < terms; ++t) source += cat("\n    + (x[", t % 3, "] + ", t, ".5) * x[", t / 3 % 3, "]");
  const auto expected = Workload::tabulate<double>(kItems, [&](size_t i) {
    double sum = 0;
    for (int t = 0; t < terms; ++t) sum += (in[i + t % 3] + t + 0.5) * in[i + t / 3 % 3];
    return sum;
  });
  w.launch("sum", {kItems}, {}, w.output(expected, {1e-9}), in);
  return {source + ";\n}\n", std::move(w)};
}

SizedProgram conditional_barriers(int count) {
  constexpr uint32_t kTaken = 0x5a3c96e1;
  Workload w(0);
  std::string source =
      "kernel void steps(global uint* out, uint taken) {\n"
      "  local uint shared[64];\n  uint id = get_local_id(0), a = get_global_id(0);\n";
  auto values = Workload::tabulate<uint32_t>(kItems, std::identity());
  for (int step = 0; step < count; ++step) {
    source +=
        cat("  if (taken * ", 2 * step + 1, "u >> 31) {\n    shared[id] = a;\n    barrier(CLK_LOCAL_MEM_FENCE);\n",
            "    a = a * 3 + shared[(id + ", step, ") % 64];\n    barrier(CLK_LOCAL_MEM_FENCE);\n  }\n");
    if (kTaken * (2 * step + 1) >> 31)
      values = Workload::tabulate<uint32_t>(
          kItems, [&](size_t i) { return values[i] * 3 + values[i - i % kGroup + (i + step) % kGroup]; });
  }
  w.launch("steps", {kItems}, {kGroup}, w.output(values), kTaken);
  return {source + "  out[get_global_id(0)] = a;\n}\n", std::move(w)};
}

SizedProgram call_chain(int depth) {
  Workload w(0);
  std::string source = "uint f0(uint x) { return x + get_global_id(0); }\n";
  for (int level = 1; level <= depth; ++level)
    source += cat("uint f", level, "(uint x) { return f", level - 1, "(x * 69069u + ", level, ") ^ x >> 7; }\n");
  const auto expected = Workload::tabulate<uint32_t>(kItems, [&](uint32_t i) {
    uint32_t x = i, mixed = 0;
    for (int level = depth; level > 0; x = x * 69069 + level--) mixed ^= x >> 7;
    return (x + i) ^ mixed;
  });
  w.launch("chain", {kItems}, {}, w.output(expected));
  source += cat("kernel void chain(global uint* out) { out[get_global_id(0)] = f", depth, "(get_global_id(0)); }\n");
  return {source, std::move(w)};
}

SizedProgram divergent_branches(int count) {
  Workload w(0);
  const auto in = w.random_input<uint32_t>(kItems + count, 0, 0x1p32);
  std::string source =
      "kernel void branches(global uint* out, global const uint* in) {\n  int i = get_global_id(0);\n  uint a = "
      "in[i];\n";
  for (int line = 0; line < count; ++line)
    source += cat("  if (a >> ", line % 32, " & 1) a += in[i + ", line, "]; else a = a * 69069u + ", line, ";\n");
  const auto expected = Workload::tabulate<uint32_t>(kItems, [&](uint32_t i) {
    uint32_t a = in[i];
    for (int line = 0; line < count; ++line) a = a >> line % 32 & 1 ? a + in[i + line] : a * 69069 + line;
    return a;
  });
  w.launch("branches", {kItems}, {}, w.output(expected), in);
  return {source + "  out[i] = a;\n}\n", std::move(w)};
}

}  // namespace claro::cli
