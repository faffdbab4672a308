#include "cli/trace/trace_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/files/output.h"
#include "cli/run/report.h"
#include "support/arithmetic.h"
#include "support/text.h"
#include "trace/format.h"

namespace claro::cli {

TraceFile::TraceFile(const std::filesystem::path& path) : path_(path), file_(create_private(path)) {
  struct stat status{};
  failed_ = !file_ && (errno == ENOSPC || errno == EDQUOT);
  if (failed_)
    print_notice(cat("cannot write ", path_, ": ", std::strerror(errno), "; the program runs without a trace"));
  else if (!file_ || fstat(file_.get(), &status) != 0)
    throw UsageError(cat("cannot write ", path_, ": ", std::strerror(errno)));
  regular_ = S_ISREG(status.st_mode);
  json_.raw(trace::kOpening);
}

void TraceFile::end_event() {
  if (json_.raw("}\n").view().size() >= 256 * kKiB) flush();
}

size_t TraceFile::put(std::string_view bytes) {
  size_t done = 0;
  while (done < bytes.size()) {
    const std::string_view rest = bytes.substr(done);
    const ssize_t step = regular_ ? pwrite(file_.get(), rest.data(), rest.size(), size_ + done)
                                  : write(file_.get(), rest.data(), rest.size());
    if (step <= 0) break;
    done += step;
  }
  return done;
}

void TraceFile::flush() {
  const size_t bytes = json_.view().size();
  if (bytes != 0 && !failed_) {
    const std::string_view text = json_.raw(regular_ ? trace::kClosing : "").view();
    const size_t done = put(text);
    failed_ = done < text.size();
    if (!failed_) {
      size_ += bytes;
      stored_ = begun_;
    } else {
      print_notice(
          cat("cannot write ", path_, ": ", std::strerror(errno), "; the trace stops here, and the program goes on"));
      // Keeps the whole lines that leave room for the closing one.
      const std::string_view fitting = text.substr(0, done - std::min(done, trace::kClosing.size()));
      size_ += fitting.rfind('\n') + 1;
      stored_ += std::ranges::count(fitting, '\n');
      if (regular_ && ftruncate(file_.get(), size_) == 0 && size_ != 0) put(trace::kClosing);
    }
  }
  json_.clear();
}

void TraceFile::close() {
  flush();
  if (!regular_ && !failed_) put(trace::kClosing);
}

}  // namespace claro::cli
