#pragma once

// A call that breaks each rule, written against the plain OpenCL API so that it can run on any driver.

#include <array>
#include <span>
#include <string_view>

#include "common/opencl_fixture.h"

namespace claro::test {

/// Valid objects for a case to misuse.
struct Scene : Session {
  Scene();

  [[nodiscard]] Kernel kernel_named(const std::string& name) const { return kernel(built, name); }
  /// It takes an image to read and a sampler.
  [[nodiscard]] Kernel image_kernel() const { return kernel("kernel void k(image2d_t in, sampler_t how) {}", "k"); }
  [[nodiscard]] Owned<cl_mem> buffer_with(cl_mem_flags flags) const;
  [[nodiscard]] Event marker() const;
  [[nodiscard]] std::pair<Program, cl_int> link(cl_program input, const char* options) const;

  // These return the call's status.
  [[nodiscard]] cl_int new_buffer(cl_mem_flags flags, size_t size) const;
  [[nodiscard]] cl_int new_queue(cl_command_queue_properties flags) const;
  [[nodiscard]] cl_int read_into_host(cl_mem source, size_t offset, size_t size);
  /// Within `data`.
  [[nodiscard]] cl_int copy_rows(const std::array<size_t, 3>& region, size_t from_pitch, size_t to_pitch) const;

  Program built;
  Buffer<cl_int> data;  ///< 1024 bytes
  Kernel plain;         ///< with its arguments set
  std::array<char, 2048> host{};
};

enum class Needs { nothing, device_queues, cpu, claro };

struct RuleCase {
  std::string_view rule;
  /// Returns the status of the call that breaks the rule.
  cl_int (*trigger)(Scene&);
  Needs needs = Needs::nothing;
  std::string_view call;  ///< that breaks the rule, if other drivers cannot be trusted to refuse it
};

std::span<const RuleCase> rule_cases();

}  // namespace claro::test
