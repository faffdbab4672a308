#include "cli/files/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "cli/command.h"
#include "cli/progress.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSourceExtensions =
    ".c .cc .cl .clcpp .cpp .cs .cu .cxx .f .f90 .go .h .hh .hpp .java .jl .js .m .pl .py .r .rb .rs .sh";

}  // namespace

void check_output(const fs::path& path, NamedBy named_by, Recogniser is_own, std::span<const std::string> inputs) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return;
  const auto refuse = [&](std::string_view reason) {
    throw UsageError(cat("the output would overwrite ", printable(path.native()), ", which ", reason,
                         "; name another output, or move that file away"));
  };
  for (const std::string& input : inputs)
    if (fs::equivalent(path, input, ignored)) refuse("is an input");
  const Bytes start = read_file(path, 4 * kKiB).value_or("");
  if (fs::is_empty(path, ignored) || (is_own && is_own(start))) return;
  if (start.starts_with("\177ELF") || start.starts_with("#!") || start.starts_with("!<arch>")) refuse("is a program");
  if (has_word(kSourceExtensions, lower_case(path.extension().native()))) refuse("is source code");
  if (named_by == NamedBy::claro) refuse("Claro did not write");
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  // Where standard output is redirected, its names lead to a regular file.
  return path == "-" || path == "/dev/stdout" || path.parent_path() == "/dev/fd" || fs::is_other(path, ignored);
}

FileDescriptor create_private(const fs::path& path) {
  constexpr mode_t kOwnerOnly = S_IRUSR | S_IWUSR;
  FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kOwnerOnly));
  // A file that was there keeps its mode otherwise.
  if (struct stat status{}; file && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode))
    fchmod(file.get(), kOwnerOnly);
  return file;
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (path == "-") return write(std::cout);
  const FileDescriptor created = create_private(path);
  std::ofstream file(path, std::ios::binary);
  if (file) {
    const Progress shown("writing " + path.native());
    write(file);
  }
  if (!file.flush()) throw std::runtime_error(cat("cannot write ", path.native(), ": ", std::strerror(errno)));
  std::cerr << "claro: wrote " << printable(path.native()) << '\n';
}

}  // namespace claro::cli
