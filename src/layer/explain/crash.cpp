#include "layer/explain/crash.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "layer/explain/signals.h"
#include "layer/explain/vendor.h"
#include "layer/report/supervisor.h"
#include "support/loaded_object.h"

namespace claro::layer {
namespace {

/// Some language runtimes fault all the time, and handle it.
constexpr int kMostDoubtfulNotes = 8;

/// The kernels that have been launched. It only grows, so a handler may walk it.
struct Launched {
  std::string name;
  const Launched* earlier;
};

constinit std::atomic<const Launched*> launched = nullptr;
constinit std::atomic<const char*> last_launched = nullptr;
constinit std::atomic<abi::RunningKernelFunction> claros_kernel = nullptr;
constinit std::atomic<int> doubtful_notes = 0;
const char* notes_file = nullptr;

const char* remember(const std::string& name) {
  for (const Launched* each = launched; each; each = each->earlier)
    if (each->name == name) return each->name.c_str();
  tell_supervisor(LaunchedKernel{name});  // for --kernel
  auto* added = new Launched{name, launched};
  while (!launched.compare_exchange_weak(added->earlier, added)) continue;
  return added->name.c_str();
}

std::optional<CrashNote> blame(const void* instruction) {
  const auto note = [](std::string_view kernel, bool is_certain) {
    CrashNote made{getpid(), is_certain};
    kernel.copy(made.kernel.data(), made.kernel.size() - 1);
    return made;
  };
  if (const abi::RunningKernelFunction running = claros_kernel)
    if (const char* kernel = running()) return note(kernel, true);
  const char* last = last_launched;
  if (!last) return std::nullopt;
  const LoadedObject object(instruction);
  if (!object.path) {  // code that was made at run time
    if (doubtful_notes >= kMostDoubtfulNotes) return std::nullopt;
    ++doubtful_notes;
    return note(last, false);
  }
  // PoCL makes a library of each kernel, under its name.
  std::string_view file = object.path;
  file.remove_prefix(file.rfind('/') + 1);
  for (const Launched* each = launched; each; each = each->earlier)
    if (file.starts_with(each->name) && file.substr(each->name.size()) == ".so") return note(each->name, true);
  return std::nullopt;
}

bool note_crash(const siginfo_t&, const void* instruction) {
  if (const auto note = blame(instruction)) {
    const FileDescriptor file(open(notes_file, O_WRONLY | O_APPEND | O_CLOEXEC));
    std::ignore = write(file.get(), &*note, sizeof *note);
  }
  return false;
}

/// False if nobody would read the notes.
bool install_handlers() {
  notes_file = (new std::string(run_file(kCrashesFile)))->c_str();
  if (access(notes_file, W_OK) != 0) return false;
  // A child runs none of its parent's kernels, and a thread that it lacks may hold the lock that LoadedObject takes.
  pthread_atfork(nullptr, nullptr, [] { last_launched = nullptr; });
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) listen_for(signal, note_crash);
  return true;
}

}  // namespace

void watch_for_crash(cl_kernel kernel) noexcept {
  KernelState* state = objects::kernel_state(kernel);
  if (!state) return;
  const char* name = state->lasting_name.load(std::memory_order_acquire);
  if (!name) [[unlikely]] {
    on_the_side([&] {
      static const bool is_watching = install_handlers();
      name = state->lasting_name = is_watching ? remember(kernel_name(kernel)) : "";
    });
  }
  last_launched.store(name, std::memory_order_relaxed);
}

void ask_about_crashes(abi::RunningKernelFunction running_kernel) { claros_kernel = running_kernel; }

}  // namespace claro::layer
