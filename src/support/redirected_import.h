#pragma once

#include <string_view>

namespace claro {

/// While it lives, one loaded library's calls of an imported function go to another. Nothing else in the process
/// changes.
class RedirectedImport {
 public:
  /// `library` is from dlopen. If it does not import `name`, nothing happens.
  RedirectedImport(void* library, std::string_view name, void* replacement);
  RedirectedImport(const RedirectedImport&) = delete;
  ~RedirectedImport();

 private:
  void exchange();

  void** slot_ = nullptr;
  void* other_;
  bool is_read_only_ = false;
};

}  // namespace claro
