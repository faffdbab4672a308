// One template wraps every call. It tells what a call does from its schema.

#include "layer/record/record.h"

#include <tuple>

#include "layer/explain/by_name.h"
#include "layer/explain/objects.h"
#include "layer/explain/vendor.h"
#include "layer/record/call_record.h"
#include "layer/record/commands.h"
#include "layer/record/hidden_profiling.h"
#include "layer/report/supervisor.h"

namespace claro::layer {
namespace {

Dispatch profiling;

uint64_t pixel_bytes(cl_mem image) {
  const OwnCalls own;
  return ask<size_t>(untraced.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE).value_or(0);
}

/// A length of 0, or none, stands for a terminated string.
void note_content(cl_program program, const char* origin, cl_uint count, const void* texts, const size_t* lengths) {
  on_the_side([&] {
    std::vector<std::string_view> parts;
    for (cl_uint index = 0; index < count; ++index) {
      const char* text = static_cast<const char* const*>(texts)[index];
      parts.push_back(lengths && lengths[index] != 0 ? std::string_view(text, lengths[index]) : std::string_view(text));
    }
    note_program(program, origin, parts);
  });
}

void* wrap_function(cl_platform_id platform, const char* name, void* function);

template <class Which, class Function = Which::Function>
class Tracer;

template <class Which, class Result, class... Parameters>
class Tracer<Which, Result (*)(Parameters...)> {
 public:
  using Function = Result (*)(Parameters...);

  static Result from_table(Parameters... values) { return run(profiling.*Which::kSlot, values...); }

  [[gnu::always_inline]] static Result run(Function next, Parameters... values) {
    if (OwnCalls::active() || session->stopped.load(std::memory_order_relaxed)) [[unlikely]]
      return next(values...);
    const std::array<uint64_t, kCount> words{Argument::of(values).bits...};
    CallRecorder recorder(kSchema, number, words);
    Tracer tracer(recorder.record, values...);
    tracer.forward(next);
    recorder.write(tracer.answer_bytes());
    tracer.follow_up();
    if constexpr (kIs<call::clGetExtensionFunctionAddress, call::clGetExtensionFunctionAddressForPlatform>)
      return wrap_function(platform_among(tracer.arguments_), tracer.argument<kCount - 1>(),
                           reinterpret_cast<void*>(recorder.record.result));
    else if constexpr (std::is_pointer_v<Result>)
      return reinterpret_cast<Result>(recorder.record.result);
    else if constexpr (std::is_integral_v<Result>)
      return recorder.record.status;
  }

  static inline uint16_t number = 0;

 private:
  static constexpr const CallSchema& kSchema = kSchemaOf<Which>;
  template <class... Calls>
  static constexpr bool kIs = rules::OneOf<Which, Calls...>;
  static constexpr size_t kCount = sizeof...(Parameters);
  static constexpr uint8_t kStatus = kSchema.index_of({"errcode_ret"}),
                           kAnswerSize = kSchema.index_of({"param_value_size_ret"});
  static constexpr bool kLaunches = kIs<call::clEnqueueNDRangeKernel, call::clEnqueueTask>;
  static constexpr bool kMakesCommand = (std::is_same_v<Parameters, cl_event*> || ...);

  Tracer(CallRecord& record, Parameters... values) : record_(record), arguments_(values...) {}

  template <size_t Index>
  auto& argument() {
    return std::get<Index>(arguments_);
  }

  size_t answer_bytes() {
    if constexpr (kAnswerSize != kNoParameter)
      return record_.status == CL_SUCCESS && argument<kAnswerSize>() ? *argument<kAnswerSize>() : 0;
    return 0;
  }

  /// Outputs that the program did not ask for go to the tracer's own variables.
  void forward(Function next) {
    if constexpr (kStatus != kNoParameter)
      if (!argument<kStatus>()) argument<kStatus>() = &record_.status;
    if constexpr (kAnswerSize != kNoParameter)
      if (!argument<kAnswerSize>() && argument<kAnswerSize - 1>()) argument<kAnswerSize>() = &answer_bytes_;
    if constexpr (kMakesCommand) {
      if constexpr (kIs<call::clEnqueueCommandBufferKHR>)
        queue_ = find_queue(queue_of_replay(argument<0>(), argument<1>(), argument<2>()));
      else
        queue_ = find_queue(argument<0>());
      command_ = begin_command(queue_, number);
      // The old marker must be refused if it has no event.
      if (auto& event = std::get<cl_event*>(arguments_); command_ && !event && !kIs<call::clEnqueueMarker>)
        event = &event_;
    }
    // Children may end before the call returns. Any other handle is trusted only once the driver has taken it.
    if constexpr (kLaunches)
      if (command_ && objects::is_live(argument<1>(), ObjectType::kernel))
        record_.kernel = command_->record.kernel = describe_kernel(argument<1>(), queue_->device);
    // An event that the tracer held would put off the end of these objects, and so their callbacks.
    if constexpr (kIs<call::clReleaseContext, call::clReleaseCommandQueue, call::clReleaseMemObject,
                      call::clReleaseProgram>)
      harvest_all(kIs<call::clReleaseContext>);

    constexpr uint8_t kBlocking = kSchema.blocking_index();
    if constexpr (kBlocking != kNoParameter)
      if (command_ && argument<kBlocking>()) note_blocking(*queue_, *command_);
    record_.start = ticks();
    if constexpr (std::is_void_v<Result>)
      std::apply(next, arguments_);
    else if constexpr (std::is_pointer_v<Result>)
      record_.result = reinterpret_cast<uint64_t>(std::apply(next, arguments_));
    else
      record_.status = std::apply(next, arguments_);
    record_.end = ticks();
    if constexpr (kBlocking != kNoParameter)
      if (command_ && argument<kBlocking>()) note_return(*queue_, *command_);

    if constexpr (kStatus != kNoParameter) record_.status = *argument<kStatus>();
    if constexpr (kMakesCommand)
      if (command_ && record_.status == CL_SUCCESS) describe_command(command_->record);
  }

  void describe_command(CommandRecord& command) {
    constexpr uint8_t kSize = kSchema.index_of({"size"}), kRegion = kSchema.index_of({"region"});
    constexpr uint8_t kImage = kSchema.index_of({"image", "src_image", "dst_image"});
    record_.command = command.id;
    command.call_start = record_.start;
    command.call_end = record_.end;
    if constexpr (kSize != kNoParameter && !kIs<call::clEnqueueMemAdviseINTEL>) command.bytes = argument<kSize>();
    if constexpr (kRegion != kNoParameter)
      if (argument<kRegion>()) command.bytes = volume(std::span(argument<kRegion>(), 3));
    if constexpr (kImage != kNoParameter) command.bytes *= pixel_bytes(argument<kImage>());
    if constexpr (kIs<call::clEnqueueTask>) command.dimensions = command.global[0] = command.local[0] = 1;
    if constexpr (kIs<call::clEnqueueNDRangeKernel>) {
      command.dimensions = std::clamp<cl_uint>(argument<2>(), 1, 3);
      for (cl_uint axis = 0; axis < std::min<cl_uint>(argument<2>(), 3); ++axis) {
        if (argument<4>()) command.global[axis] = argument<4>()[axis];
        if (argument<5>()) command.local[axis] = argument<5>()[axis];
      }
    }
    if constexpr (kLaunches)
      if (command.kernel == 0) record_.kernel = command.kernel = describe_kernel(argument<1>(), queue_->device);
  }

  void follow_up() {
    if constexpr (kMakesCommand) {
      if (!command_) return;
      cl_event* event = std::get<cl_event*>(arguments_);
      if (record_.status != CL_SUCCESS || !event || !*event) return abandon_command(*queue_, *command_);
      const bool blocked = command_->record.blocking;
      follow_command(*queue_, *command_, *event, event != &event_);
      if (blocked) harvest(queue_);
    } else if constexpr (kIs<call::clFinish>) {
      harvest(find_queue(argument<0>()));
    } else if constexpr (kIs<call::clBuildProgram, call::clCompileProgram>) {
      note_build(argument<0>(), argument<3>(), record_);
    } else if constexpr (std::is_same_v<Result, cl_program>) {
      note_new_program(reinterpret_cast<cl_program>(record_.result));
    } else if (record_.status == CL_SUCCESS) {
      note_success();
    }
  }

  void note_new_program(cl_program program) {
    if (program) {
      if constexpr (kIs<call::clCreateProgramWithSource>)
        note_content(program, "source", argument<1>(), argument<2>(), argument<3>());
      else if constexpr (kIs<call::clCreateProgramWithBinary>)
        note_content(program, "binary", argument<1>(), argument<4>(), argument<3>());
      else if constexpr (kIs<call::clCreateProgramWithIL, call::clCreateProgramWithILKHR>)
        note_content(program, "IL", 1, &argument<1>(), &argument<2>());
      else
        note_content(program, kIs<call::clLinkProgram> ? "link" : "built-in", 0, nullptr, nullptr);
    }
    if constexpr (kIs<call::clLinkProgram>) note_build(program, argument<3>(), record_);
  }

  void note_success() {
    if constexpr (std::is_same_v<Result, cl_kernel>) {
      note_kernel(reinterpret_cast<cl_kernel>(record_.result));
    } else if constexpr (kIs<call::clCreateKernelsInProgram>) {
      if (argument<2>() && argument<3>())  // the explainer always asks for the number
        for (cl_kernel kernel : std::span(argument<2>(), *argument<3>())) note_kernel(kernel);
    } else if constexpr (kIs<call::clSetKernelArg>) {
      if (!argument<3>()) note_local_argument(argument<0>(), argument<1>(), argument<2>());
    } else if constexpr (kIs<call::clWaitForEvents>) {
      for (cl_uint index = 0; index < argument<0>(); ++index) harvest(queue_of(argument<1>()[index]));
    }
  }

  CallRecord& record_;
  std::tuple<Parameters...> arguments_;
  TracedQueue* queue_ = nullptr;
  PendingCommand* command_ = nullptr;
  cl_event event_ = nullptr;
  size_t answer_bytes_ = 0;
};

template <class Which>
using Stage = Tracer<Which>;

uint64_t around_unknown(UnknownFunction& function, const UnknownFunction::Words& words) noexcept {
  if (session->stopped.load(std::memory_order_relaxed)) return function.run(words);
  CallRecord record{{sizeof record, RecordKind::unknown_call}, ticks()};
  record.result = function.run(words);
  record.end = ticks();
  on_the_side([&] {
    write_record(record.header, function.name);
    if (function.name.starts_with("clEnqueue") && !function.was_called.test_and_set())
      notify(cat("calls to ", function.name, " are in the trace, but their commands are not"));
  });
  return record.result;
}

void* wrap_function(cl_platform_id platform, const char* name, void* function) {
  if (!function || !name) return function;
  if (void* wrapped = wrap_by_name<Stage>(platform, name, function, around_unknown)) return wrapped;
  on_the_side([&] { notify(cat("calls to ", name, " are not in the trace: the program fetches too many functions")); });
  return function;
}

}  // namespace

const Dispatch& record_calls(const Dispatch& next) {
  static_assert(kCallSchemas.size() <= std::tuple_size_v<decltype(SessionPage::skipped_calls)>);
  static Dispatch table;
  table = profiling = untraced = next;
  if (!join_session()) return table;
  profile_every_queue(profiling);
  uint16_t calls = 0;
#define CLARO_CALL(name, parameters)    \
  Tracer<call::name>::number = calls++; \
  if (next.name) table.name = Tracer<call::name>::from_table;
#include "rules/api_calls.def"
#undef CLARO_CALL
#define CLARO_CALL(name, parameters) Tracer<call::name>::number = calls++;
#include "rules/extension_calls.def"
#undef CLARO_CALL
  return table;
}

}  // namespace claro::layer
