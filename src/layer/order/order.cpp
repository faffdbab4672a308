// One template wraps every call. It tells what a command does from the names of its parameters.

#include "layer/order/order.h"

#include <pthread.h>

#include <tuple>

#include "layer/call_schema.h"
#include "layer/explain/by_name.h"
#include "layer/explain/claro_driver.h"
#include "layer/explain/objects.h"
#include "layer/order/effects.h"
#include "layer/order/host_calls.h"
#include "layer/order/submission.h"
#include "layer/order/tracker.h"
#include "layer/report/supervisor.h"
#include "layer/trace_protocol.h"
#include "support/settings.h"

namespace claro::layer {
namespace {

Dispatch with_host_calls;

enum class Life : uint8_t { unused, in_use, inherited };
constinit std::atomic<Life> life = Life::unused;

/// The commands so far are the parent's, and so are the threads that would finish them.
void give_up_in_child() {
  forget_waits_in_child();
  if (life == Life::unused) return;
  life = Life::inherited;
  lift_traps_in_child();
}

void* wrap_function(cl_platform_id platform, const char* name, void* function);

template <class Which, class Function = Which::Function>
class Follower;

template <class Which, class Result, class... Parameters>
class Follower<Which, Result (*)(Parameters...)> {
 public:
  using Function = Result (*)(Parameters...);

  static Result from_table(Parameters... values) {
    return run((life == Life::inherited ? driver : with_host_calls).*Which::kSlot, values...);
  }

  [[gnu::always_inline]] static Result run(Function next, Parameters... values) {
    if (life == Life::inherited) [[unlikely]] {
      if constexpr (kEnqueues)
        report_unchecked("the commands of a process that was forked after its parent had a queue");
      return next(values...);
    }
    report_deferred_access();
    const InsideCall inside(!kIs<call::clRetainEvent, call::clReleaseEvent>);
    if constexpr (kEnqueues)
      return Follower(values...).enqueue(next);
    else if constexpr (std::is_void_v<Result>)
      return next(values...);
    else
      return Follower(values...).forward(next);
  }

 private:
  using Names = std::initializer_list<std::string_view>;
  template <class... Calls>
  static constexpr bool kIs = rules::OneOf<Which, Calls...>;

  static consteval size_t at(Names names) { return kSchemaOf<Which>.index_of(names); }
  static consteval bool has(Names names) { return at(names) != kNoParameter; }

  static constexpr bool kIsOldBarrier = kIs<call::clEnqueueBarrier, call::clEnqueueWaitForEvents>;
  static constexpr bool kEnqueues = kIsOldBarrier || (std::is_same_v<Parameters, cl_event*> || ...);
  static constexpr bool kMaps = kIs<call::clEnqueueMapBuffer, call::clEnqueueMapImage>;

  explicit Follower(Parameters... values) : arguments_(values...) {}

  template <size_t Index>
  auto& get() {
    return std::get<Index>(arguments_);
  }

  Result forward(Function next) {
    constexpr bool kFreesSafely = kIs<call::clMemBlockingFreeINTEL>;
    if constexpr (kFreesSafely || kIs<call::clMemFreeINTEL>) note_free(Which::kInfo, get<1>(), kFreesSafely);
    if constexpr (kIs<call::clCommandNDRangeKernelKHR>) site_of_launch = CallSite::here();
    const Result result = std::apply(next, arguments_);
    if constexpr (kIs<call::clGetExtensionFunctionAddress, call::clGetExtensionFunctionAddressForPlatform>)
      return wrap_function(platform_among(arguments_), get<at({"func_name"})>(), result);
    if constexpr (std::is_pointer_v<Result>) {
      if (result) made(result);
    } else if constexpr (kFreesSafely) {
      note_unknown_wait();
    } else if constexpr (has({"sync_point"})) {
      if (Effects* recorded = result == CL_SUCCESS ? recorded_effects(get<0>()) : nullptr)
        on_the_side([&] { describe(*recorded); });
    }
    return result;
  }

  void made(auto result) {
    if constexpr (std::is_same_v<Result, cl_command_queue>) {
      life = Life::in_use;
      note_queue(result, true);
    } else if constexpr (std::is_same_v<Result, cl_mem>) {
      on_the_side([&] { storage::note_memory_object(result); });
    } else if constexpr (std::is_same_v<Result, cl_command_buffer_khr>) {
      if (Effects* recorded = recorded_effects(result)) *recorded = {};
    } else if constexpr (kIs<call::clHostMemAllocINTEL, call::clDeviceMemAllocINTEL, call::clSharedMemAllocINTEL>) {
      on_the_side([&] { storage::note_allocation(result, get<at({"size"})>(), false); });
    }
  }

  Result enqueue(Function next) {
    Submission submission(Which::kInfo, queue());
    if (submission.command) on_the_side([&] { describe(submission); });
    if (!submission.begin(wait_list())) return std::apply(next, arguments_);
    if constexpr (kIs<call::clEnqueueNativeKernel>) note_host_code();
    if constexpr (kIs<call::clEnqueueSVMFree>)
      if (get<3>()) note_host_code();

    // Outputs that the program did not ask for go to the stage's own variables.
    cl_event own_event = nullptr;
    cl_event* event = &own_event;
    if constexpr (!kIsOldBarrier) {
      cl_event*& given = std::get<cl_event*>(arguments_);
      // The old marker must be refused if it has no event.
      if (!given && !submission.command->is_blocking && !kIs<call::clEnqueueMarker>) given = event;
      if (given) event = given;
    }
    cl_int status = CL_SUCCESS;
    if constexpr (kMaps)
      if (!get<at({"errcode_ret"})>()) get<at({"errcode_ret"})>() = &status;

    const Result result = std::apply(next, arguments_);
    if constexpr (kMaps) {
      status = *get<at({"errcode_ret"})>();
      if (status == CL_SUCCESS) submission.mapping.addresses = mapped_at(result);
    } else {
      status = result;
    }
    submission.end(status, status == CL_SUCCESS ? *event : nullptr, event != &own_event);
    // The program may wait for these through the other API.
    if constexpr (kIs<call::clEnqueueReleaseGLObjects, call::clEnqueueReleaseEGLObjectsKHR>) note_unknown_wait();
    return result;
  }

  cl_command_queue queue() {
    if constexpr (kIs<call::clEnqueueCommandBufferKHR>)
      return queue_of_replay(get<0>(), get<1>(), get<2>());
    else
      return get<0>();
  }

  std::span<const cl_event> wait_list() {
    if constexpr (constexpr size_t kList = at({"event_wait_list", "event_list"}); kList != kNoParameter)
      if (get<kList>()) return {get<kList>(), get<kList - 1>()};
    return {};
  }

  Region mapped_at(void* start) {
    if constexpr (kIs<call::clEnqueueMapBuffer>) {
      return Region::at(start, get<at({"size"})>());
    } else {
      const size_t *row_pitch = get<at({"image_row_pitch"})>(), *slice_pitch = get<at({"image_slice_pitch"})>();
      return pixels_at(reinterpret_cast<uintptr_t>(start), get<1>(), get<at({"region"})>(), row_pitch ? *row_pitch : 0,
                       slice_pitch ? *slice_pitch : 0);
    }
  }

  void describe(Submission& submission) {
    Command& command = *submission.command;
    if constexpr (kIsOldBarrier || kIs<call::clEnqueueBarrierWithWaitList>) command.role = Command::Role::barrier;
    if constexpr (kIs<call::clEnqueueMarker, call::clEnqueueMarkerWithWaitList>) command.role = Command::Role::marker;
    if constexpr (constexpr size_t kBlocking = kSchemaOf<Which>.blocking_index(); kBlocking != kNoParameter)
      command.is_blocking = get<kBlocking>() != CL_FALSE;
    if constexpr (kMaps) submission.mapping = {get<1>()};
    if constexpr (kIs<call::clEnqueueUnmapMemObject>) submission.mapping = {get<1>(), true, Region::at(get<2>(), 0)};
    if constexpr (has({"kernel"})) site_of_launch = command.origin.site;
    if constexpr (kIs<call::clEnqueueCommandBufferKHR>) {
      if (const Effects* recorded = queue() ? recorded_effects(get<2>()) : nullptr) command.effects = *recorded;
      command.effects.kernel = nullptr;
      for (HostUse& use : command.effects.host_uses) use.kind = HostUse::Kind::backing;
    }
    describe(command.effects);
  }

  /// What the command does to its one buffer or image.
  Mode mode() {
    if constexpr (kMaps || kIs<call::clEnqueueSVMMap>)
      return get<at({"map_flags", "flags"})>() & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION) ? Mode::write
                                                                                                 : Mode::read;
    else
      return has({"blocking_read"}) ? Mode::read : Mode::write;
  }

  /// The part of a buffer or of the host's memory that a rectangular command names.
  template <size_t Origin, size_t RowPitch>
  Region box(const void* base = nullptr) {
    return Region::box(reinterpret_cast<uintptr_t>(base), size3(get<Origin>()), size3(get<at({"region"})>()),
                       get<RowPitch>(), get<RowPitch + 1>());
  }

  /// One side of a command. Those parameters that it does not have are kNoParameter.
  template <size_t Buffer, size_t Image, size_t Pointer, size_t Offset, size_t Origin, size_t RowPitch>
  void describe_side(Effects& effects, Mode mode) {
    if constexpr (Image != kNoParameter)
      add_image(effects, get<Image>(), get<Origin>(), get<at({"region"})>(), mode);
    else if constexpr (Pointer != kNoParameter)
      add_addresses(effects, Region::at(get<Pointer>(), get<at({"size"})>()), mode);
    else if constexpr (Buffer != kNoParameter && RowPitch != kNoParameter)
      add_buffer(effects, get<Buffer>(), box<Origin, RowPitch>(), mode);
    else if constexpr (Buffer != kNoParameter && has({"size"}))
      add_buffer(effects, get<Buffer>(), Region::line(get<Offset>(), get<at({"size"})>()), mode);
    else if constexpr (Buffer != kNoParameter)
      add_buffer(effects, get<Buffer>(),
                 pixels_at(get<Offset>(), get<at({"src_image", "dst_image"})>(), get<at({"region"})>()), mode);
  }

  /// The `ptr` of a read or a write.
  Region host_side() {
    const void* start = get<at({"ptr"})>();
    if constexpr (has({"host_origin"})) {
      return box<at({"host_origin"}), at({"host_row_pitch"})>(start);
    } else if constexpr (has({"image"})) {
      constexpr size_t kPitch = at({"row_pitch", "input_row_pitch"});
      return pixels_at(reinterpret_cast<uintptr_t>(start), get<1>(), get<at({"region"})>(), get<kPitch>(),
                       get<kPitch + 1>());
    } else {
      return Region::at(start, get<at({"size"})>());
    }
  }

  void describe(Effects& effects) {
    static constexpr size_t kOne = 1;
    constexpr size_t kSharedTarget = has({"size"}) ? at({"svm_ptr"}) : kNoParameter;
    describe_side<at({"buffer"}), at({"image"}), kSharedTarget, at({"offset"}), at({"buffer_origin", "origin"}),
                  at({"buffer_row_pitch"})>(effects, mode());
    describe_side<at({"src_buffer"}), at({"src_image"}), at({"src_ptr"}), at({"src_offset"}), at({"src_origin"}),
                  at({"src_row_pitch"})>(effects, Mode::read);
    describe_side<at({"dst_buffer"}), at({"dst_image"}), at({"dst_ptr"}), at({"dst_offset"}), at({"dst_origin"}),
                  at({"dst_row_pitch"})>(effects, Mode::write);
    if constexpr (has({"blocking_read", "blocking_write"}))
      add_addresses(effects, host_side(), has({"blocking_read"}) ? Mode::write : Mode::read);
    if constexpr (kIs<call::clEnqueueSVMMap>) effects.host_uses.clear();  // it moves nothing there
    if constexpr (has({"global_work_size"}))
      add_launch(effects, get<at({"kernel"})>(), get<at({"work_dim"})>(), get<at({"global_work_offset"})>(),
                 get<at({"global_work_size"})>());
    if constexpr (kIs<call::clEnqueueTask>) add_launch(effects, get<1>(), 1, nullptr, &kOne);
    if constexpr (kIs<call::clEnqueueNativeKernel>) add_unknown_reach(effects);
    if constexpr (constexpr size_t kList = at({"mem_list", "mem_objects"}); kList != kNoParameter)
      for (cl_mem memory : std::span(get<kList>(), get<kList>() ? get<kList - 1>() : 0))
        add_whole(effects, memory, kIs<call::clEnqueueNativeKernel> ? Mode::read_or_write : Mode::none);
    if constexpr (kIs<call::clEnqueueSVMFree>) {
      if (get<2>() && !get<3>())
        for (const void* start : std::span(get<2>(), get<1>())) add_free(effects, start);
    }
  }

  std::tuple<Parameters...> arguments_;
};

template <class Which>
using Stage = Follower<Which>;

uint64_t around_unknown(UnknownFunction& function, const UnknownFunction::Words& words) noexcept {
  const InsideCall inside;
  return function.run(words);
}

void* wrap_function(cl_platform_id platform, const char* name, void* function) {
  void* wrapped = function && name ? wrap_by_name<Stage>(platform, name, function, around_unknown) : nullptr;
  return wrapped ? wrapped : function;
}

}  // namespace

const Dispatch& follow_order(const Dispatch& next) {
  static Dispatch table = next;
  checks_memory = !run_folder_has(kWaitsOnlyFile);
  if (checks_memory && run_folder_has(kSessionFile)) return table;
  is_checking = settings::kCheck.get().has_value();
  pthread_atfork(nullptr, nullptr, give_up_in_child);
  with_host_calls = driver = next;
  add_host_calls(with_host_calls);
#define CLARO_CALL(name, parameters) \
  if (next.name) table.name = Follower<call::name>::from_table;
#include "rules/api_calls.def"
#undef CLARO_CALL
  // These are frequent, and run no command. What they read of the program's memory, the program uses.
  table.clSetKernelArg = next.clSetKernelArg;
  table.clSetKernelArgSVMPointer = next.clSetKernelArgSVMPointer;
  return table;
}

void finish_following() {
  if (life != Life::in_use) return;
  report_deferred_access();
  track([](Tracker& tracker, Outbox& outbox) { tracker.transfers.report_abandoned(outbox); });
}

}  // namespace claro::layer
