#pragma once

// What every subcommand does before it writes a file.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "support/files.h"

namespace claro::cli {

/// Whether the command line has a file's whole name, or Claro made it from a default, a stem or an MPI rank.
enum class NamedBy { user, claro };

/// Tells from a file's first bytes whether Claro wrote it, as the same kind of output. Null for a kind that only
/// the user names, and that is neither a program nor source code.
using Recogniser = bool (*)(std::string_view start);

/// Throws UsageError if writing `path` would replace one of `inputs`, or a file that Claro did not write and that is a
/// program, is source code, or was not named by the user.
void check_output(const std::filesystem::path& path, NamedBy named_by, Recogniser is_own,
                  std::span<const std::string> inputs = {});

/// Whether `path` is "-", a device or a pipe, beside which no second file belongs.
bool is_stream(const std::filesystem::path& path);

/// Opens an empty file that only its owner may read, since a trace holds a program's arguments and data. Sets errno.
FileDescriptor create_private(const std::filesystem::path& path);

/// Writes such a file and says so, or writes to standard output for "-". Throws std::runtime_error.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace claro::cli
