#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "layer/protocol.h"

namespace claro::cli {

/// The end of layer/protocol.h that `claro run` holds.
class Listener {
 public:
  explicit Listener(const std::filesystem::path& folder);

  /// Readable when a process wants to be heard.
  [[nodiscard]] int events() const { return socket_.get(); }

  /// Answers every process that is waiting.
  void serve(const std::function<layer::FindingId(const layer::Message&)>& answer) const;

  [[nodiscard]] std::unique_ptr<layer::Counters> counts() const;

 private:
  FileDescriptor socket_;
  std::filesystem::path counts_file_;
};

}  // namespace claro::cli
