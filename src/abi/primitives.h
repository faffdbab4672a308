#pragma once

// The functions that built-ins leave undefined and each back end supplies.

#include <cstdint>
#include <string_view>

namespace claro::abi {

/// Address spaces as SPIR numbers them.
enum class AddressSpace : uint8_t { private_memory = 0, global = 1, constant = 2, local = 3, generic = 4 };

namespace primitive {

// ulong (uint dimension), where the dimension is the constant 0, 1 or 2.
constexpr std::string_view kGlobalId = "__claro_global_id";
constexpr std::string_view kGlobalSize = "__claro_global_size";
constexpr std::string_view kGlobalOffset = "__claro_global_offset";
constexpr std::string_view kLocalId = "__claro_local_id";
constexpr std::string_view kLocalSize = "__claro_local_size";
constexpr std::string_view kEnqueuedLocalSize = "__claro_enqueued_local_size";
constexpr std::string_view kGroupId = "__claro_group_id";
constexpr std::string_view kGroupCount = "__claro_group_count";

constexpr std::string_view kDimensions = "__claro_dimensions";       ///< uint ()
constexpr std::string_view kBarrier = "__claro_barrier";             ///< void ()
constexpr std::string_view kPrintfBuffer = "__claro_printf_buffer";  ///< global void* ()

constexpr std::string_view kProgramVariables = "__claro_program_variables";  ///< global void* ()
constexpr std::string_view kOutbox = "__claro_outbox";                       ///< global Outbox* ()

// bool (generic void*)
constexpr std::string_view kIsLocal = "__claro_is_local";
constexpr std::string_view kIsPrivate = "__claro_is_private";

// Sub-groups are cut from the flattened local id. These three are uint (); the width folds to a constant.
constexpr std::string_view kSubGroupWidth = "__claro_sub_group_width";
constexpr std::string_view kSubGroupId = "__claro_sub_group_id";
constexpr std::string_view kLane = "__claro_lane";
// The active work-items of a sub-group call these together.
constexpr std::string_view kShuffle = "__claro_shuffle";  ///< uint (uint value, uint lane modulo the width)
constexpr std::string_view kBallot = "__claro_ballot";    ///< uint (bool): a bit for each lane that passes true
constexpr std::string_view kSubGroupBarrier = "__claro_sub_group_barrier";  ///< void ()
/// bool (): false, but only once the back end has worked out which work-items reach each of those together.
constexpr std::string_view kNever = "__claro_never";

/// void (): on the CPU, keeps LLVM from moving or copying code in a way that one work-item alone could not notice.
constexpr std::string_view kInStep = "__claro_in_step";

/// void (): stands in each built-in that only some lanes of a sub-group may reach. The packer takes it out.
constexpr std::string_view kForSomeLanes = "__claro_for_some_lanes";

/// void* (ulong bytes, ulong stack_limit): private memory for one run of a recursive function.
constexpr std::string_view kFrame = "__claro_frame";

/// local void* (): kGroupScratchBytes for the work-group functions. Lowering makes it a variable.
constexpr std::string_view kGroupScratch = "__claro_group_scratch";
constexpr uint64_t kGroupScratchBytes = 2048;

/// bool (): whether llvm.fma is one instruction. It folds to a constant.
constexpr std::string_view kHasFma = "__claro_has_fma";

/// bool (), which folds to a constant. Only where it holds may code call kEstimate.
constexpr std::string_view kOnGpu = "__claro_on_gpu";
/// The names that start so are float (float): the instructions that give a function to about 22 bits.
constexpr std::string_view kEstimate = "__claro_estimate_";

}  // namespace primitive
}  // namespace claro::abi
