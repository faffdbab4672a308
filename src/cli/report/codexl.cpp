// The .atp and .occupancy files that rcprof 5.6 wrote for CodeXL.

#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>
#include <set>
#include <span>

#include "cli/report/formats.h"
#include "support/arithmetic.h"
#include "support/text.h"
#include "trace/constants.h"
#include "trace/json_reader.h"

namespace claro::cli::report {
namespace {

using trace::Json;

constexpr std::string_view kProfilerVersion = "5.6.0";

/// rcprof's numbers for the calls: each run of names counts up from its number.
constexpr std::pair<int, std::string_view> kCallIds[] = {
    {0,
     "GetPlatformIDs GetPlatformInfo GetDeviceIDs GetDeviceInfo CreateContext CreateContextFromType RetainContext "
     "ReleaseContext GetContextInfo CreateCommandQueue RetainCommandQueue ReleaseCommandQueue GetCommandQueueInfo "
     "CreateBuffer CreateSubBuffer CreateImage2D CreateImage3D RetainMemObject ReleaseMemObject "
     "GetSupportedImageFormats GetMemObjectInfo GetImageInfo SetMemObjectDestructorCallback CreateSampler "
     "RetainSampler ReleaseSampler GetSamplerInfo CreateProgramWithSource CreateProgramWithBinary RetainProgram "
     "ReleaseProgram BuildProgram UnloadCompiler GetProgramInfo GetProgramBuildInfo CreateKernel "
     "CreateKernelsInProgram RetainKernel ReleaseKernel SetKernelArg GetKernelInfo GetKernelWorkGroupInfo "
     "WaitForEvents GetEventInfo CreateUserEvent RetainEvent ReleaseEvent SetUserEventStatus SetEventCallback "
     "GetEventProfilingInfo Flush Finish EnqueueReadBuffer EnqueueReadBufferRect EnqueueWriteBuffer "
     "EnqueueWriteBufferRect EnqueueCopyBuffer EnqueueCopyBufferRect EnqueueReadImage EnqueueWriteImage "
     "EnqueueCopyImage EnqueueCopyImageToBuffer EnqueueCopyBufferToImage EnqueueMapBuffer EnqueueMapImage "
     "EnqueueUnmapMemObject EnqueueNDRangeKernel EnqueueTask EnqueueNativeKernel"},
    {73, "EnqueueMarker EnqueueWaitForEvents EnqueueBarrier"},
    {91,
     "SetCommandQueueProperty CreateSubDevices RetainDevice ReleaseDevice CreateImage CreateProgramWithBuiltInKernels "
     "CompileProgram LinkProgram UnloadPlatformCompiler GetKernelArgInfo EnqueueFillBuffer EnqueueFillImage "
     "EnqueueMigrateMemObjects EnqueueMarkerWithWaitList EnqueueBarrierWithWaitList "
     "GetExtensionFunctionAddressForPlatform"},
    {108,
     "GetExtensionFunctionAddress CreateCommandQueueWithProperties CreatePipe GetPipeInfo SVMAlloc SVMFree "
     "EnqueueSVMFree EnqueueSVMMemcpy EnqueueSVMMemFill EnqueueSVMMap EnqueueSVMUnmap CreateSamplerWithProperties "
     "SetKernelArgSVMPointer SetKernelExecInfo"},
    {137, "CloneKernel"},
};

/// Empty for a call that is newer than rcprof.
std::optional<int> call_id(std::string_view name) {
  if (!name.starts_with("cl")) return std::nullopt;
  for (const auto& [first, names] : kCallIds) {
    const std::string list = cat(' ', names, ' ');
    if (const size_t at = list.find(cat(' ', name.substr(2), ' ')); at != std::string::npos)
      return first + std::ranges::count(list.substr(0, at), ' ');
  }
  return std::nullopt;
}

/// The format has no escapes.
std::string plain(std::string text, std::string_view forbidden = "") {
  std::ranges::replace_if(
      text, [&](unsigned char letter) { return letter < ' ' || forbidden.find(letter) != std::string_view::npos; },
      '_');
  return text;
}

/// Unlike rcprof's, a field that is too long is still followed by a space.
std::string field(const auto& value, size_t width) {
  std::string text = plain(cat(value), " ");
  return text.append(text.size() < width ? width - text.size() : 1, ' ');
}

std::string spelling_of(Json value) {
  if (value.kind() == Json::text) return plain(std::string(value.spelling()), ";");
  trace::JsonWriter json;
  value.write(json);
  return plain(std::string(json.view()), ";");
}

std::string value_text(Json value) {
  if (value.is_null()) return "NULL";
  if (value.kind() != Json::list) {
    std::string text = spelling_of(value);
    if (value.kind() != Json::word) return text;
    return text == "true" ? "CL_TRUE" : text == "false" ? "CL_FALSE" : text;
  }
  std::vector<std::string> elements;
  value.for_each_element([&](Json element) { elements.push_back(spelling_of(element)); });
  return cat('[', join(elements, ","), ']');
}

struct CallText {
  std::string result, arguments, kernel = "0x0";
};

CallText text_of(const std::string& arguments, trace::JsonParser& parser) {
  CallText text;
  std::vector<std::string> values;
  try {
    parser.parse(arguments).for_each_member([&](std::string_view key, Json value) {
      if (key == "result")
        text.result = value_text(value);
      else if (key != "error" && key != "kernel_name")
        values.push_back(value_text(value));
      if (key == "kernel") text.kernel = values.back();
    });
  } catch (const trace::MalformedJson&) {
    values.clear();
  }
  text.arguments = join(values, ";");
  return text;
}

std::string first_word(const std::vector<std::string>& command) {
  return command.empty() ? "" : plain(command.front());
}
std::string other_words(const std::vector<std::string>& command) {
  return plain(join(std::span(command).subspan(!command.empty()), " "));
}

class AtpWriter {
 public:
  explicit AtpWriter(const Timeline& timeline) : timeline_(timeline), command_of_(timeline.events.size(), kNone) {
    for (const std::string& name : timeline.names.all()) ids_.push_back(call_id(name));
    for (Index index = 0; index < timeline.events.size(); ++index) {
      const Event& event = timeline.events[index];
      if (event.category == Category::call && ids_[event.name]) threads_[event.track].push_back(index);
      if (event.cause != kNone && event.category != Category::child && event.timed) command_of_[event.cause] = index;
    }
  }

  void write(std::ostream& out) {
    const trace::Header& header = timeline_.files.front().header;
    out << "TraceFileVersion=3.2\nProfilerVersion=" << kProfilerVersion
        << "\nApplication=" << first_word(header.command) << "\nApplicationArgs=" << other_words(header.command)
        << "\nWorkingDirectory=" << plain(header.directory) << "\nUserTimer=False\nOS Version=" << plain(header.system)
        << "\nDisplayName=" << first_word(header.command)
        << "\nCLExcludedAPIs=" << plain(join(header.skipped_calls, ",")) << '\n';
    for (Texts seen; const trace::Device& device : timeline_.devices) {
      if (const size_t known = seen.all().size(); seen.add(device.name) < known) continue;
      const auto line = [&](const char* key, const std::string& value) {
        out << "Device " << plain(device.name, " ") << ' ' << key << " = " << plain(value) << '\n';
      };
      line("Platform Vendor", device.platform_vendor), line("Platform Name", device.platform);
      line("Platform Version", device.platform_version), line("CLDriver Version", device.driver_version);
      line("CLRuntime Version", device.version), line("NumberAppAddressBits", cat(device.address_bits));
    }
    section(out, "=====ocl API Trace Output=====", &AtpWriter::call_line);
    section(out, "=====ocl Timestamp Output=====", &AtpWriter::times_line);
  }

 private:
  void section(std::ostream& out, const char* title, std::string (AtpWriter::*line)(Index)) {
    out << title << '\n';
    for (std::set<int64_t> ids; const auto& [track, calls] : threads_) {
      // Its reader gives up on a repeated id, as merged traces may have.
      int64_t id = timeline_.tracks[track].id;
      while (!ids.insert(id).second) ++id;
      out << id << '\n' << calls.size() << '\n';
      for (const Index call : calls) out << (this->*line)(call) << '\n';
    }
  }

  const CallText& arguments_of(const Event& call) {
    const auto [place, is_new] = texts_.try_emplace(call.arguments);
    if (is_new) place->second = text_of(timeline_.arguments[call.arguments], parser_);
    return place->second;
  }

  std::string call_line(Index index) {
    const Event& call = timeline_.events[index];
    const CallText& text = arguments_of(call);
    // rcprof's reader needs the '=' even after no result.
    return cat(text.result, " = ", timeline_.names[call.name], " ( ", text.arguments, " )");
  }

  std::string times_line(Index index) {
    const Event& call = timeline_.events[index];
    const std::string& name = timeline_.names[call.name];
    std::string line = cat(field(*ids_[call.name], 5), field(name, 45), field(call.start, 21), field(call.end(), 21));
    if (command_of_[index] == kNone || !name.starts_with(kEnqueue)) return line;

    const Event& command = timeline_.events[command_of_[index]];
    const Work& work = timeline_.works[command.detail];
    const Queue& queue = timeline_.queues[work.queue];
    if (!types_.contains(call.name)) types_[call.name] = trace::command_type(name.substr(kEnqueue.size()));
    const uint64_t type = types_[call.name];
    line += cat(field(type, 8), field(trace::constant_name(type), 40), field(command.queued, 21),
                field(command.submitted, 21), field(command.start, 21), field(command.end(), 21), field(work.queue, 10),
                field(queue.handle, 25), field(contexts_.add(queue.context), 10), field(queue.context, 25),
                field(timeline_.devices[queue.device].name, 30));
    if (command.category == Category::transfer) line += field(work.bytes, 20);
    if (command.category != Category::kernel) return line;
    const auto sizes = [&](const trace::Size3& size) {
      return cat('{', join(std::span(size).first(work.shape.dimensions), ","), '}');
    };
    return cat(line, field(arguments_of(call).kernel, 25), field(timeline_.names[command.name], 0),
               field(sizes(work.shape.global), 0), work.shape.driver_chose_local ? "{NULL}" : sizes(work.shape.local));
  }

  static constexpr std::string_view kEnqueue = "clEnqueue";

  const Timeline& timeline_;
  std::vector<Index> command_of_;
  std::vector<std::optional<int>> ids_;
  std::map<Index, std::vector<Index>> threads_;
  std::unordered_map<Index, CallText> texts_;
  std::map<Index, uint64_t> types_;
  Texts contexts_;
  trace::JsonParser parser_;
};

/// All but the thread.
std::string occupancy_row(const LaunchGroup& group, const trace::Occupancy& found) {
  const std::string start = cat(csv_field(plain(group.kernel->name)), ',', csv_field(plain(group.device->name)), ',',
                                group.device->compute_units, ',');
  if (!found.gpu || !found.share) return start + "0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,-1,0,0";
  const trace::GpuModel& gpu = *found.gpu;
  const trace::Demand& demand = found.demand;
  const trace::WaveLimits limits = gpu.limits(demand);
  const uint64_t largest = group.kernel->max_group_size.value_or(demand.group_size);
  const std::string_view name = group.device->architecture;
  // "gfx1030" is of generation 10, and "gfx8" of 8.
  const std::string_view generation = name.starts_with("gfx") ? name.substr(3, name.starts_with("gfx1") ? 2 : 1) : "0";
  const std::array figures{gpu.max_waves,
                           gpu.max_groups,
                           gpu.registers,
                           gpu.scalar_registers,
                           gpu.local_bytes,
                           demand.registers,
                           demand.scalar_registers,
                           demand.local_bytes,
                           gpu.wave_size,
                           demand.group_size,
                           divide_up(demand.group_size, gpu.wave_size),
                           largest,
                           divide_up(largest, gpu.wave_size),
                           volume(group.shape->global),
                           uint64_t{UINT32_MAX},
                           limits.by_registers,
                           limits.by_scalar_registers,
                           limits.by_local_memory,
                           limits.by_groups};
  return cat(start, join(figures, ","), ',', trace::to_json(std::round(*found.share * 1e4) / 100), ',', generation, ',',
             gpu.simds);
}

}  // namespace

void write_atp(std::ostream& out, const Timeline& timeline) { AtpWriter(timeline).write(out); }

bool is_occupancy_file(std::string_view start) {
  return start.starts_with(cat("# ProfilerVersion=", kProfilerVersion, '\n'));
}

void write_occupancy(std::ostream& out, const Timeline& timeline, const Launches& launches) {
  const std::vector<std::string>& command = timeline.files.front().header.command;
  out << "# ProfilerVersion=" << kProfilerVersion << "\n# Application=" << first_word(command)
      << "\n# ApplicationArgs=" << other_words(command) << "\n# ListSeparator=,\n# KernelCount="
      << std::ranges::count(timeline.events, Category::kernel, &Event::category)
      << "\nThread ID,Kernel Name,Device Name,Number of compute units,Max. number of wavefronts per CU,"
         "Max. number of work-group per CU,Max. number of VGPR,Max. number of SGPR,Max. amount of LDS,"
         "Number of VGPR used,Number of SGPR used,Amount of LDS used,Size of wavefront,Work-group size,"
         "Wavefronts per work-group,Max work-group size,Max wavefronts per work-group,Global work size,"
         "Maximum global work size,Nbr VGPR-limited waves,Nbr SGPR-limited waves,Nbr LDS-limited waves,"
         "Nbr of WG-limited waves,Kernel occupancy,Graphics IP Version,Number of SIMDs per CU\n";
  std::vector<std::string> rows(launches.groups.size());
  for (const Event& event : timeline.events) {
    if (event.category != Category::kernel) continue;
    const Index group = launches.group_of_work[event.detail];
    if (rows[group].empty())
      rows[group] = occupancy_row(launches.groups[group], trace::assess(launches.groups[group].inputs()));
    out << (event.cause == kNone ? 0 : timeline.tracks[timeline.events[event.cause].track].id) << ',' << rows[group]
        << '\n';
  }
}

}  // namespace claro::cli::report
