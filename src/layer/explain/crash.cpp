#include "layer/explain/crash.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "layer/explain/vendor.h"
#include "layer/protocol.h"
#include "support/settings.h"

namespace claro::layer {
namespace {

constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE};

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
std::array<struct sigaction, kSignals.size()> earlier_actions;

const char* remember(const std::string& name) {
  for (const Launched* each = launched; each; each = each->earlier)
    if (each->name == name) return each->name.c_str();
  auto* added = new Launched{name, launched};
  while (!launched.compare_exchange_weak(added->earlier, added)) continue;
  return added->name.c_str();
}

std::optional<CrashNote> blame(void* instruction) {
  const auto note = [](std::string_view kernel, bool is_certain) {
    CrashNote made{getpid(), is_certain};
    kernel.copy(made.kernel.data(), made.kernel.size() - 1);
    return made;
  };
  if (const abi::RunningKernelFunction running = claros_kernel)
    if (const char* kernel = running()) return note(kernel, true);
  dl_find_object object{};
  if (_dl_find_object(instruction, &object) != 0) {  // code that was made at run time
    const char* last = last_launched;
    if (!last || doubtful_notes >= kMostDoubtfulNotes) return std::nullopt;
    ++doubtful_notes;
    return note(last, false);
  }
  // PoCL makes a library of each kernel, under its name.
  std::string_view file = object.dlfo_link_map->l_name;
  file.remove_prefix(file.rfind('/') + 1);
  for (const Launched* each = launched; each; each = each->earlier)
    if (file.starts_with(each->name) && file.substr(each->name.size()) == ".so") return note(each->name, true);
  return std::nullopt;
}

void note_and_pass_on(int signal, siginfo_t* info, void* context) {
  const int programs_errno = errno;
  const bool is_fault = info->si_code > 0;  // and not a signal that somebody sent
  auto* instruction = reinterpret_cast<void*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
  if (const auto note = is_fault ? blame(instruction) : std::nullopt) {
    const FileDescriptor file(open(notes_file, O_WRONLY | O_APPEND | O_CLOEXEC));
    std::ignore = write(file.get(), &*note, sizeof *note);
  }
  errno = programs_errno;

  const struct sigaction& earlier = earlier_actions[std::ranges::find(kSignals, signal) - kSignals.begin()];
  if (earlier.sa_handler != SIG_DFL)
    return earlier.sa_flags & SA_SIGINFO ? earlier.sa_sigaction(signal, info, context) : earlier.sa_handler(signal);
  sigaction(signal, &earlier, nullptr);
  if (!is_fault) raise(signal);  // a fault comes again by itself
}

/// False if nobody would read the notes.
bool install_handlers() {
  const std::optional<std::string> folder = settings::kRunFolder.get();
  notes_file = (new std::string(cat(folder.value_or(""), '/', kCrashesFile)))->c_str();
  if (!folder || access(notes_file, W_OK) != 0) return false;
  for (size_t index = 0; index < kSignals.size(); ++index) {
    sigaction(kSignals[index], nullptr, &earlier_actions[index]);
    struct sigaction own = earlier_actions[index];
    if (own.sa_handler == SIG_IGN) continue;
    own.sa_sigaction = note_and_pass_on;
    own.sa_flags |= SA_SIGINFO;
    sigaction(kSignals[index], &own, nullptr);
  }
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
