#include "cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <mutex>

#include "support/text.h"
#include "support/waiting.h"

namespace claro::cli {
namespace {

const Clock::time_point kFirstShown = Clock::now() + std::chrono::milliseconds(500);

/// It must not wrap, or it could not be erased.
std::string fitted(const std::string& text) {
  constexpr size_t kUsualColumns = 80;
  winsize window{};
  const size_t columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : kUsualColumns;
  return one_line(cat("claro: ", text, "...")).substr(0, columns - 1);
}

void paint(const std::stop_token& stop, const std::string& line) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any ended;
  const auto never = [] { return false; };
  ended.wait_until(lock, stop, kFirstShown, never);
  if (stop.stop_requested()) return;
  std::fputs(line.c_str(), stderr);
  ended.wait(lock, stop, never);
  std::fputs(cat('\r', std::string(line.size(), ' '), '\r').c_str(), stderr);
}

}  // namespace

Progress::Progress(const std::string& text) {
  if (isatty(STDERR_FILENO)) painter_ = std::jthread(paint, fitted(text));
}

}  // namespace claro::cli
