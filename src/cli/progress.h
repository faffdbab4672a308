#pragma once

#include <string>
#include <thread>

namespace claro::cli {

/// While it lives, a terminal shows `text` on a line that is then erased. Nothing is shown in the first half second of
/// a command, or if standard error is no terminal. Print nothing meanwhile.
class Progress {
 public:
  explicit Progress(const std::string& text);

 private:
  std::jthread painter_;
};

}  // namespace claro::cli
