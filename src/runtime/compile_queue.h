#pragma once

// Every compilation of the process takes its turn here. Several run at once, up to one for each processor.

#include <atomic>
#include <functional>
#include <memory>

#include "abi/compiler_process.h"
#include "runtime/cache.h"

namespace claro::runtime {

/// From the most urgent to the least.
enum class Urgency : uint8_t {
  awaited,   ///< a call or a launch needs it
  next,      ///< for a kernel beside one that was launched; on idle processors only
  better,    ///< a hot kernel's candidate, one at a time; its kernel has paid for it many times over
  possible,  ///< for a kernel that has only been created; on idle processors only
};

/// Read when a program is built, since the host may change its environment while a compilation runs.
struct CompileSettings {
  std::optional<Cache> cache = abi::compiler_identity().empty() ? std::nullopt : Cache::from_settings();
  abi::JobLimits limits = abi::limits_from_settings();
};

class CompileQueue;

/// One try at a compilation, by one thread. Another thread may end its processes at any time.
class Attempt {
 public:
  Attempt(const CompileSettings& given, Urgency urgency);
  Attempt(const Attempt&) = delete;
  ~Attempt();

  /// A compiler that has answered is kept a while for the next job.
  abi::Answer ask_compiler(abi::CompilerWork work);
  /// Another program that works for this attempt. Throws std::system_error.
  ChildProcess& start(const std::string& program);

  /// Nobody waits for background work, so processes that share a cache leave each entry to one of them. Returns when
  /// no other is making `key`.
  Cache::Claim claim(const Digest& key);

  const CompileSettings& settings;

 private:
  friend class CompileQueue;

  ChildProcess& adopt(std::unique_ptr<ChildProcess> process);

  const Urgency urgency_;
  // The queue's lock guards these.
  std::unique_ptr<ChildProcess> process_;
  bool is_abandoned_ = false;
  bool outlasts_forks_ = false;  ///< an awaited compilation starts again only once
};

/// Native code, and what a device's own tools make of it.
struct Compiled {
  Bytes code, machine_code;
};

/// A compilation that may run in the background. It is abandoned with this, at exit, and at a fork.
class Compilation {
 public:
  /// It may outlive whatever it was made for. Throws DeviceError.
  using Work = std::function<Compiled(Attempt&)>;
  enum class Stage : uint8_t { unwanted, queued, running, done, failed };

  Compilation(const CompileSettings& settings, Work work);
  Compilation(const Compilation&) = delete;
  ~Compilation();

  [[nodiscard]] Stage stage() const;
  /// Queues it, unless it is further along.
  void want(Urgency urgency);
  /// Abandons it, if only a guess wanted it.
  void withdraw_guess();
  /// This thread does the work, unless another is getting on with it. After a failure the next call tries again.
  Compiled& await();

 private:
  friend class CompileQueue;
  struct State;

  std::shared_ptr<State> state_;
};

/// How many processors the process has for compilers. Call it before anything is compiled.
void set_compiler_count(unsigned count);
unsigned compiler_count();

/// Native code is about to be wanted, so a compiler gets ready for it on another processor.
void prepare_compiler(const std::string& target);

}  // namespace claro::runtime
