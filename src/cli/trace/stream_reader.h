#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "layer/trace_protocol.h"
#include "support/files.h"

namespace claro::cli {

/// The first `bytes` of a file, shared with the processes that have mapped it too. Null if that fails.
std::shared_ptr<void> map_shared(const FileDescriptor& file, size_t bytes);

/// The reading end of one stream of layer/trace_protocol.h.
class StreamReader {
 public:
  explicit StreamReader(std::filesystem::path path);

  /// False if the file could not be mapped. Nothing else may be used then.
  explicit operator bool() const { return header_ != nullptr; }
  [[nodiscard]] const layer::StreamHeader& header() const { return *header_; }

  /// Makes `read` stop at what has been written by now.
  void mark() { mark_ = header_->written; }
  /// Visits the records of one batch, each as its bytes, and returns false if there are more before the mark.
  bool read(std::string& buffer, const std::function<void(std::string_view)>& visit);

  /// Deletes the file and returns true, if its writer is gone and all of it has been read.
  bool retire();

 private:
  bool fetch(char* out, uint64_t bytes);

  std::filesystem::path path_;
  std::shared_ptr<layer::StreamHeader> header_;
  uint64_t position_ = 0, mark_ = 0, freed_ = 0;
};

}  // namespace claro::cli
