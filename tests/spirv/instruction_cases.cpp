#include "spirv/instruction_cases.h"

#include <algorithm>
#include <bit>

namespace claro::test {
namespace {

using U = uint32_t;

/// Of `term(j)` for `j` from `first` to before `end`.
U sum(U first, U end, const auto& term) {
  U total = 0;
  for (U j = first; j < end; ++j) total += term(j);
  return total;
}

U floor_mod(int x, int y) { return (x % y + y) % y; }

// clang-format off
const InstructionCase kCases[] = {
    {"signed_modulo",
     {R"(%x = OpISub %uint %i %u32
         %a = OpSMod %uint %x %u5
         %b = OpSMod %uint %x %um5
         %c = OpIMul %uint %b %u100
         %r = OpIAdd %uint %a %c)"},
     [](U i, U) { return floor_mod(static_cast<int>(i) - 32, 5) + 100 * floor_mod(static_cast<int>(i) - 32, -5); }},
    {"real_modulo",
     {R"(%y = OpISub %uint %i %u32
         %x = OpConvertSToF %float %y
         %a = OpFMod %float %x %fm5
         %b = OpFRem %float %x %f7
         %c = OpFMul %float %b %f100
         %d = OpFAdd %float %a %c
         %r = OpConvertFToS %uint %d)"},
     [](U i, U) -> U { return floor_mod(static_cast<int>(i) - 32, -5) + 100 * ((static_cast<int>(i) - 32) % 7); }},
    {"carries",
     {R"(%a = OpIAddCarry %pair %i %um32
         %b = OpISubBorrow %pair %i %u10
         %c = OpUMulExtended %pair %i %um1
         %d = OpSMulExtended %pair %i %um1
         %a1 = OpCompositeExtract %uint %a 1
         %b1 = OpCompositeExtract %uint %b 1
         %c1 = OpCompositeExtract %uint %c 1
         %d1 = OpCompositeExtract %uint %d 1
         %all = OpCompositeConstruct %uint4 %a1 %b1 %c1 %d1
         %r = OpUDot %uint %all %weights)",
      "%weights = OpConstantComposite %uint4 %u1 %u2 %u4 %u1000"},
     [](U i, U) -> U { return (i >= 32) + 2 * (i < 10) + (i == 0 ? 0 : 4 * (i - 1) - 1000); }},
    {"packed_dot_products",
     {R"(%x = OpIMul %uint %i %u4
         %a = OpSDot %uint %x %u3 PackedVectorFormat4x8Bit
         %r = OpUDotAccSat %uint %x %u2 %a PackedVectorFormat4x8Bit)"},
     [](U i, U) -> U { return std::min<uint64_t>(UINT32_MAX, uint64_t{8} * i + static_cast<U>(3 * static_cast<int8_t>(4 * i))); }},
    {"bits",
     {R"(%a = OpBitFieldInsert %uint %u1 %i %u4 %u3
         %b = OpBitFieldSExtract %uint %a %u4 %u3
         %c = OpBitReverse %uint %b
         %d = OpBitCount %uchar %i
         %r = OpShiftRightLogical %uint %c %d)"},
     [](U i, U) { return __builtin_bitreverse32(((i & 7) ^ 4) - 4) >> std::popcount(i); }},
    {"saturation_and_rounding",
     {R"(%x = OpIMul %uint %i %u5
         %a = OpSatConvertUToS %uchar %x
         %y = OpConvertUToF %float %i
         %z = OpFDiv %float %y %f8
         %up = OpConvertFToU %uint %z
         %b = OpUConvert %uint %a
         %r = OpIAdd %uint %b %up)",
      "", "OpDecorate %up FPRoundingMode RTP"},
     [](U i, U) { return std::min(5 * i, 127U) + (i + 7) / 8; }},
    {"vectors_of_two_lengths",
     {R"(%a = OpCompositeConstruct %uint2 %i %u100
         %b = OpCompositeConstruct %uint4 %u200 %a %u300
         %c = OpVectorShuffle %uint4 %a %b 5 0 2 1
         %at = OpBitwiseAnd %uint %i %u3
         %r = OpVectorExtractDynamic %uint %c %at)"},
     [](U i, U) { return i % 4 == 0 ? 300 : i % 4 == 1 ? i : i % 4 == 2 ? 200 : 100; }},
    {"nested_composites",
     {R"(%a = OpCompositeInsert %outer %i %nothing 1 2 1
         %b = OpCopyLogical %packed %a
         %odd = OpULessThan %bool %i %u9
         %c = OpSelect %packed %odd %b %undefined
         %r = OpCompositeExtract %uint %c 1 2 1)",
      R"(%row = OpTypeArray %uint2 %u3
         %outer = OpTypeStruct %uchar %row
         %packed = OpTypeStruct %uchar %row
         %nothing = OpConstantNull %outer
         %undefined = OpUndef %packed)",
      "OpDecorate %packed CPacked"},
     [](U i, U) { return i < 9 ? i : 0; }},
    {"a_phi_with_two_edges_from_one_block",
     {R"(OpSwitch %id %other 3 %join 5 %join 4294967299 %other
         %other = OpLabel
         OpBranch %join
         %join = OpLabel
         %r = OpPhi %uint %u7 %start %i %other)"},
     [](U i, U) { return i == 3 || i == 5 ? 7 : i; }},
    {"initial_values",
     {R"(%table = OpVariable %private_row Function %numbers
         %blank = OpVariable %private_row Function %zeros
         %at = OpUMod %uint %i %u20
         %p = OpAccessChain %private_uint %table %at
         %q = OpAccessChain %private_uint %blank %at
         %a = OpLoad %uint %p
         %b = OpLoad %uint %q
         %r = OpIAdd %uint %a %b)",
      R"(%row = OpTypeArray %uint %u20
         %private_row = OpTypePointer Function %row
         %zeros = OpConstantNull %row
         %numbers = OpConstantComposite %row %u1 %u2 %u3 %u4 %u5 %u6 %u7 %u8 %u9 %u10 %u11 %u12
         OpConstantCompositeContinuedINTEL %u13 %u14 %u15 %u16 %u17 %u18 %u19 %u20)"},
     [](U i, U) { return i % 20 + 1; }},
    {"a_list_in_program_variables",
     {R"(%link = OpInBoundsAccessChain %global_link %head %u0
         %next = OpLoad %global_node %link
         %field = OpInBoundsAccessChain %global_uint %next %u1
         %a = OpLoad %uint %field
         %b = OpLoad %uint %inside
         %r = OpIAdd %uint %a %b)",
      R"(OpTypeForwardPointer %global_node CrossWorkgroup
         %node = OpTypeStruct %global_node %uint
         %global_node = OpTypePointer CrossWorkgroup %node
         %global_link = OpTypePointer CrossWorkgroup %global_node
         %end = OpConstantNull %global_node
         %product = OpSpecConstantOp %uint IMul %u6 %u7
         %last = OpConstantComposite %node %end %product
         %tail = OpVariable %global_node CrossWorkgroup %last
         %first = OpSpecConstantComposite %node %tail %u1000
         %head = OpVariable %global_node CrossWorkgroup %first
         %inside = OpSpecConstantOp %global_uint InBoundsPtrAccessChain %head %u0 %u1)"},
     [](U, U) { return 1042U; }},
    {"clangs_signs_and_byte_offsets",
     {R"(%x = OpISub %uint %u10 %i
         %all = OpCompositeConstruct %uint4 %u1 %x %u2 %u4
         %any = OpAny %bool %all
         %p = OpBitcast %global_uint %third
         %y = OpLoad %uint %p
         %r = OpSelect %uint %any %y %u0)",
      R"(%four = OpTypeArray %uint %u4
         %global_four = OpTypePointer CrossWorkgroup %four
         %global_byte = OpTypePointer CrossWorkgroup %uchar
         %numbers = OpConstantComposite %four %u5 %u6 %u7 %u8
         %table = OpVariable %global_four CrossWorkgroup %numbers
         %third = OpSpecConstantOp %global_byte InBoundsPtrAccessChain %table %u0 %u8)"},
     [](U i, U) { return i > 10 ? 7U : 0U; }},
    {"a_built_in_through_its_address",
     {R"(%p = OpAccessChain %input_ulong %global_id %u0
         %x = OpLoad %ulong %p
         %r = OpUConvert %uint %x)",
      "%input_ulong = OpTypePointer Input %ulong"},
     [](U i, U) { return i; }},
    {"pointers",
     {R"(%distance = OpPtrDiff %uint %own %out
         %generic = OpPtrCastToGeneric %generic_uint %own
         %local = OpGenericCastToPtrExplicit %local_uint %generic Workgroup
         %is_null = OpPtrEqual %bool %local %null
         %size = OpSizeOf %uint %own
         %a = OpSelect %uint %is_null %size %u0
         %r = OpIAdd %uint %a %distance)",
      "%null = OpConstantNull %local_uint"},
     [](U i, U) { return i + 4; }},
    {"booleans_in_memory",
     {R"(%flags = OpBitcast %global_bool %own
         %small = OpULessThan %bool %i %u9
         OpStore %flags %small Volatile
         %back = OpLoad %bool %flags Volatile
         %r = OpSelect %uint %back %u2 %u3)",
      "%global_bool = OpTypePointer CrossWorkgroup %bool"},
     [](U i, U) { return i < 9 ? 2U : 3U; }},
    {"imports",
     {R"(%a = OpFunctionCall %uint %subtract %i %u10
         %b = OpFunctionCall %uint %larger %a %u5
         %r = OpExpectKHR %uint %b %u5)",
      "%binary = OpTypeFunction %uint %uint %uint",
      R"(OpDecorate %subtract LinkageAttributes "llvm.usub.sat.i32" Import
         OpDecorate %larger LinkageAttributes "_Z3maxjj" Import)",
      R"(%subtract = OpFunction %uint None %binary
         %x1 = OpFunctionParameter %uint
         %y1 = OpFunctionParameter %uint
         OpFunctionEnd
         %larger = OpFunction %uint None %binary
         %x2 = OpFunctionParameter %uint
         %y2 = OpFunctionParameter %uint
         OpFunctionEnd)"},
     [](U i, U) { return std::max(i, 15U) - 10; }},
    {"what_changes_nothing",
     {"%r = OpIAdd %uint %i %u1", "",
      R"(OpCapability !6146
         OpExtension "SPV_VENDOR_unheard_of"
         OpDecorate %r !6999 1 2 3
         OpDecorate %r NoSignedWrap
         OpExecutionMode %k !6998)"},
     [](U i, U) { return i + 1; }},
    {"a_product_stays_apart_if_the_kernel_asks",
     {R"(%n = OpIAdd %uint %i %u4097
         %x = OpConvertUToF %float %n
         %square = OpFMul %float %x %x
         %less = OpFSub %float %square %f16777216
         %r = OpConvertFToU %uint %less)",
      "", "OpExecutionMode %k ContractionOff"},
     [](U i, U) { return static_cast<U>(static_cast<float>((i + 4097) * (i + 4097))) - 16777216; }},
    {"real_atomics",
     {R"(%x = OpConvertUToF %float %i
         %y = OpFConvert %double %x
         %a = OpAtomicFAddEXT %float %total %u1 %u0 %x
         %b = OpAtomicFMaxEXT %float %most %u1 %u0 %x
         %c = OpAtomicFAddEXT %double %wide %u1 %u16 %y
         OpControlBarrier %work_group %u1 %u528
         %d = OpAtomicLoad %float %total %u1 %u2
         %e = OpLoad %float %most
         %g = OpLoad %double %wide
         %h = OpFConvert %float %g
         %j = OpFAdd %float %d %e
         %m = OpFAdd %float %j %h
         %r = OpConvertFToU %uint %m)",
      R"(%global_float = OpTypePointer CrossWorkgroup %float
         %global_double = OpTypePointer CrossWorkgroup %double
         %total = OpVariable %global_float CrossWorkgroup
         %most = OpVariable %global_float CrossWorkgroup
         %wide = OpVariable %global_double CrossWorkgroup)"},
     [](U, U) { return 2 * 2016U + 63; }},
    {"semantics_at_run_time",
     {R"(%order = OpBitwiseAnd %uint %i %u16
         OpAtomicStore %own %u1 %order %i
         %a = OpAtomicCompareExchangeWeak %uint %own %u1 %order %order %u99 %u5
         OpMemoryBarrier %order %order
         %r = OpAtomicIIncrement %uint %own %u1 %order)"},
     [](U i, U) { return i == 5 ? 99 : i; }},
    {"narrow_work_group_functions",
     {R"(%x = OpISub %uint %i %u20
         %byte = OpUConvert %uchar %x
         %word = OpUConvert %ushort %x
         %a = OpGroupSMin %uchar %work_group ExclusiveScan %byte
         %b = OpGroupUMax %ushort %work_group Reduce %word
         %c = OpGroupBroadcast %uchar %work_group %byte %u23
         %a1 = OpSConvert %uint %a
         %b1 = OpUConvert %uint %b
         %c1 = OpUConvert %uint %c
         %d = OpIAdd %uint %a1 %b1
         %r = OpIAdd %uint %d %c1)"},
     [](U i, U) -> U { return (i == 0 ? 127 : -20) + 65535 + 3; }},
    {"products_and_bits_of_a_work_group",
     {R"(%odd = OpBitwiseOr %uint %i %u1
         %a = OpGroupIMulKHR %uint %work_group InclusiveScan %odd
         %b = OpGroupBitwiseXorKHR %uint %work_group ExclusiveScan %i
         %small = OpULessThan %bool %i %u40
         %all = OpGroupLogicalAndKHR %bool %work_group ExclusiveScan %small
         %c = OpIAdd %uint %a %b
         %r = OpSelect %uint %all %c %a)"},
     [](U i, U) {
       U product = 1, bits = 0;
       for (U j = 0; j <= i; ++j) product *= j | 1, bits ^= j < i ? j : 0;
       return product + (i <= 40 ? bits : 0);
     }},
    {"products_and_bits_of_a_sub_group",
     {R"(%a = OpGroupBitwiseOrKHR %uint %sub_group Reduce %i
         %b = OpGroupFMulKHR %float %sub_group ExclusiveScan %fm1
         %c = OpConvertFToS %uint %b
         %r = OpIMul %uint %a %c)"},
     [](U i, U width) { return (i | (width - 1)) * (i % 2 ? -1 : 1); }},
    {"intel_shuffles",
     {R"(%later = OpIAdd %uint %i %u1000
         %a = OpSubgroupShuffleDownINTEL %uint %i %later %u3
         %b = OpSubgroupShuffleUpINTEL %uint %later %i %u2
         %both = OpCompositeConstruct %uint2 %a %b
         %swapped = OpSubgroupShuffleXorINTEL %uint2 %both %u1
         %r = OpUDot %uint %swapped %weights)",
      "%weights = OpConstantComposite %uint2 %u1 %u10000"},
     [](U own, U width) {
       const U i = own ^ 1, lane = i % width;
       return (lane + 3 < width ? i + 3 : i + 1003 - width) + 10000 * (lane >= 2 ? i - 2 : i + 998 + width);
     }},
    {"intel_blocks",
     {R"(%lane = OpLoad %uint %lane_id
         %width = OpLoad %uint %width_id
         %first = OpISub %uint %i %lane
         %twice = OpIMul %uint %first %u2
         %block = OpAccessChain %local_uint %room %twice
         %more = OpIAdd %uint %i %u100
         %both = OpCompositeConstruct %uint2 %i %more
         OpSubgroupBlockWriteINTEL %block %both
         OpControlBarrier %sub_group %sub_group %u272
         %second = OpPtrAccessChain %local_uint %block %width
         %r = OpSubgroupBlockReadINTEL %uint %second)",
      R"(%row = OpTypeArray %uint %u128
         %local_row = OpTypePointer Workgroup %row
         %room = OpVariable %local_row Workgroup)"},
     [](U i, U) { return i + 100; }},
    {"rotations",
     {R"(%a = OpGroupNonUniformRotateKHR %ulong %sub_group %id %u3
         %b = OpGroupNonUniformRotateKHR %uint %sub_group %i %u1 %u4
         %c = OpUConvert %uint %a
         %d = OpIMul %uint %b %u100
         %r = OpIAdd %uint %c %d)"},
     [](U i, U width) { return i - i % width + (i + 3) % width + 100 * (i - i % 4 + (i + 1) % 4); }},
    {"arithmetic_of_some_lanes",
     {R"(%rest = OpUMod %uint %i %u3
         %joins = OpINotEqual %bool %rest %u0
         OpBranchConditional %joins %inside %after
         %inside = OpLabel
         %a = OpGroupNonUniformIAdd %uint %sub_group ExclusiveScan %i
         %b = OpGroupNonUniformIAdd %uint %sub_group ClusteredReduce %u1000 %u4
         %c = OpIAdd %uint %a %b
         OpBranch %after
         %after = OpLabel
         %r = OpPhi %uint %u0 %start %c %inside)"},
     [](U i, U width) {
       if (i % 3 == 0) return 0U;
       return sum(i - i % width, i, [](U j) { return j % 3 ? j : 0; }) +
              sum(i - i % 4, i - i % 4 + 4, [](U j) { return j % 3 ? 1000 : 0; });
     }},
    {"the_same_sum_on_both_sides_of_a_branch",
     {R"(%rest = OpUMod %uint %i %u4
         %is_first = OpIEqual %bool %rest %u0
         OpBranchConditional %is_first %yes %no
         %yes = OpLabel
         %a = OpGroupNonUniformIAdd %uint %sub_group Reduce %u1
         OpBranch %after
         %no = OpLabel
         %b = OpGroupNonUniformIAdd %uint %sub_group Reduce %u1
         OpBranch %after
         %after = OpLabel
         %r = OpPhi %uint %a %yes %b %no)"},
     [](U i, U width) { return i % 4 == 0 ? width / 4 : width - width / 4; }},
    {"ballots",
     {R"(%rest = OpUMod %uint %i %u4
         %votes = OpIEqual %bool %rest %u1
         %ballot = OpGroupNonUniformBallot %uint4 %sub_group %votes
         %a = OpGroupNonUniformBallotBitCount %uint %sub_group InclusiveScan %ballot
         %b = OpGroupNonUniformBallotFindMSB %uint %sub_group %ballot
         %leads = OpGroupNonUniformElect %bool %sub_group
         %same = OpGroupNonUniformAllEqual %bool %sub_group %b
         %both = OpLogicalAnd %bool %leads %same
         %r = OpSelect %uint %both %b %a)"},
     [](U i, U width) { return i % width == 0 ? width - 3 : (i % width + 3) / 4; }},
};
// clang-format on

}  // namespace

std::span<const InstructionCase> instruction_cases() { return kCases; }

}  // namespace claro::test
