#pragma once

#include <CL/cl.h>

#include <memory>

#include "differential/runner/launch.h"

namespace claro::differential {

/// The first OpenCL device. It lives until its process ends. Throws std::runtime_error when a call fails.
class Device {
 public:
  Device();

  DeviceFacts facts();
  /// Returns the launch's memory as the kernel left it.
  Bytes run(const Launch& launch);

 private:
  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

  template <class T>
  T number(cl_device_info name) const;
  int sub_group_size();
  void build(cl_program program, const std::string& options);
  Owned<cl_kernel> compile(const std::string& source, const std::string& options, const std::string& name);
  Bytes run_on_buffers(cl_kernel kernel, const Launch& launch);
  Bytes run_on_svm(cl_kernel kernel, const Launch& launch);
  void enqueue(cl_kernel kernel, const Launch& launch);

  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  /// The last program. Its other variants start from the binary, which spares them the front end.
  struct {
    std::string source, options;
    std::vector<unsigned char> binary;
  } built_;
};

}  // namespace claro::differential
