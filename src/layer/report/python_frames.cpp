#include "layer/report/python_frames.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "support/fork.h"
#include "support/loaded_object.h"

namespace claro::layer {
namespace {

using Object = void*;

/// A function of Python's C API. Only those are used that need no header and no structure's layout.
template <class Function>
struct Import {
  explicit Import(const char* name, const char* older_name = nullptr) {
    void* found = dlsym(RTLD_DEFAULT, name);
    call = reinterpret_cast<Function*>(found || !older_name ? found : dlsym(RTLD_DEFAULT, older_name));
  }

  Function* call;
};

struct Interpreter {
  Import<int()> is_initialized{"Py_IsInitialized"}, is_finalizing{"Py_IsFinalizing", "_Py_IsFinalizing"};
  Import<int()> take_lock{"PyGILState_Ensure"};
  Import<Object()> running_thread{"PyThreadState_GetUnchecked", "_PyThreadState_UncheckedGet"};
  Import<Object()> main_interpreter{"PyInterpreterState_Main"}, newest_interpreter{"PyInterpreterState_Head"};
  Import<Object(Object)> newest_thread{"PyInterpreterState_ThreadHead"}, older_thread{"PyThreadState_Next"};
  Import<void(int)> release_lock{"PyGILState_Release"};
  Import<Object()> own_thread{"PyGILState_GetThisThreadState"};
  Import<Object(Object)> innermost_frame{"PyThreadState_GetFrame"}, caller_of{"PyFrame_GetBack"},
      code_of{"PyFrame_GetCode"};
  Import<int(Object)> line_of{"PyFrame_GetLineNumber"};
  Import<Object(Object, const char*)> attribute{"PyObject_GetAttrString"};
  Import<const char*(Object)> as_text{"PyUnicode_AsUTF8"};
  Import<void(Object)> release{"Py_DecRef"};
  Import<void(Object*, Object*, Object*)> take_error{"PyErr_Fetch"};
  Import<void(Object, Object, Object)> restore_error{"PyErr_Restore"};
  // Since 3.10. Before 3.11, reading the stack allocates nothing.
  Import<int()> pause_collector{"PyGC_Disable"}, resume_collector{"PyGC_Enable"};
};

const Interpreter* interpreter() {
  static const std::optional<Interpreter> found = []() -> std::optional<Interpreter> {
    std::optional<Interpreter> python;
    if (dlsym(RTLD_DEFAULT, "PyThreadState_GetFrame")) python.emplace();
    dlerror();  // a function that is missing is no error of the program's
    return python && python->is_finalizing.call && python->running_thread.call ? python : std::nullopt;
  }();
  return found ? &*found : nullptr;
}

std::string text_of(const Interpreter& python, Object code, const char* name) {
  Object value = python.attribute.call(code, name);
  const char* bytes = value ? python.as_text.call(value) : nullptr;
  std::string text = bytes ? bytes : "";
  python.release.call(value);
  return text;
}

/// Null if there is no memory. The code of a known line is kept alive, since its address is the key.
const ScriptFrame* line_at(const Interpreter& python, Object frame) noexcept try {
  using Key = std::pair<Object, int>;
  static constinit ForkSafeMutex mutex;
  static auto& known = *new std::map<Key, ScriptFrame>;
  const Key key{python.code_of.call(frame), std::max(python.line_of.call(frame), 0)};
  std::unique_lock lock(mutex);
  const auto found = known.find(key);
  const ScriptFrame* line = found == known.end() ? nullptr : &found->second;
  lock.unlock();
  if (line) {
    python.release.call(key.first);
    return line;
  }
  ScriptFrame fresh{text_of(python, key.first, "co_filename"), text_of(python, key.first, "co_name"),
                    static_cast<uint32_t>(key.second)};
  lock.lock();
  return &known.emplace(key, std::move(fresh)).first->second;
} catch (const std::bad_alloc&) {
  return nullptr;
}

bool is_in_pyopencl(uintptr_t address) {
  const char* path = LoadedObject(address).path;
  return path && std::strstr(path, "/pyopencl/_cl.");
}

/// An extension may call with a lock of its own, for which the holder of Python's lock waits. PyOpenCL has none.
bool may_wait_for_lock(const Interpreter& python, Object thread, CallSite site) noexcept try {
  Object main = python.main_interpreter.call();
  if (python.newest_interpreter.call() != main) return false;  // this thread may hold it under another name
  return (python.newest_thread.call(main) == thread && !python.older_thread.call(thread)) ||
         std::ranges::any_of(site.return_addresses(), is_in_pyopencl);
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace

size_t read_python_frames(std::span<const ScriptFrame*> frames, CallSite native) noexcept {
  const Interpreter* python = interpreter();
  if (!python || !python->is_initialized.call() || python->is_finalizing.call()) return 0;
  Object thread = python->own_thread.call();
  if (!thread) return 0;
  const bool holds_lock = python->running_thread.call() == thread;
  if (!holds_lock && !may_wait_for_lock(*python, thread, native)) return 0;
  const std::optional<int> taken = holds_lock ? std::nullopt : std::optional(python->take_lock.call());
  // A collection would run destructors in the middle of this call, and the call may come from one.
  const bool was_collecting = python->pause_collector.call && python->pause_collector.call();
  Object error[3] = {};
  python->take_error.call(&error[0], &error[1], &error[2]);

  size_t count = 0;
  for (Object frame = python->innermost_frame.call(thread); frame;) {
    if (const ScriptFrame* line = line_at(*python, frame)) frames[count++] = line;
    python->release.call(std::exchange(frame, count < frames.size() ? python->caller_of.call(frame) : nullptr));
  }

  python->restore_error.call(error[0], error[1], error[2]);
  if (was_collecting) python->resume_collector.call();
  if (taken) python->release_lock.call(*taken);
  return count;
}

const void* python_code() {
  return interpreter() ? reinterpret_cast<const void*>(interpreter()->innermost_frame.call) : nullptr;
}

}  // namespace claro::layer
