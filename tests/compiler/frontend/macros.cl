// RUN: claro-compiler %s --print portable -- -DVERSION=120 2>&1 | FileCheck %s
// RUN: claro-compiler %s --print portable -- -DVERSION=300 -cl-std=CL3.0 -cl-fast-relaxed-math -DFAST 2>&1 | FileCheck %s
// RUN: claro-compiler %s --print portable -- -DVERSION=110 -cl-std=CL1.1 2>&1 | FileCheck %s
// RUN: claro-compiler %s --print portable --feature __opencl_c_images -- -DVERSION=120 -DIMAGES 2>&1 | FileCheck %s

#if __OPENCL_VERSION__ != 310 || __OPENCL_C_VERSION__ != VERSION || !__ENDIAN_LITTLE__ || !cl_khr_fp64
#error a macro is missing
#endif
#if defined(__SPIR__) || defined(cl_khr_mipmap_image) || defined(cl_intel_subgroups) || defined(cl_amd_media_ops) || \
    defined(__opencl_c_pipes) || defined(__opencl_c_generic_address_space) || defined(__opencl_c_atomic_order_seq_cst)
#error a macro promises too much
#endif
#if defined(__IMAGE_SUPPORT__) != defined(IMAGES) || defined(__FAST_RELAXED_MATH__) != defined(FAST)
#error a macro does not follow its cause
#endif

// CHECK-NOT: warning:
// CHECK: spir_kernel void @empty(
kernel void empty() {}

constant float kOpen[] = {NAN, INFINITY, HUGE_VALF, HUGE_VAL};
