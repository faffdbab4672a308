// RUN: claro-compiler %s --target sm_90 --feature cl_khr_fp16 | FileCheck %s

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// CHECK-DAG: .u16 two$ = 16384;
// CHECK-DAG: .u16 third$ = 13653;
constant half two = 2, third = 0.3333h;
constant half* constant factors[] = {&two, &third};

// CHECK-DAG: from_one$[2] = {low$+-4, high$+-4};
constant int low[] = {1, 5, 2}, high[] = {9, 6, 8};
constant int* constant from_one[] = {low - 1, high - 1};

kernel void k(global float* p, int i) { *p = *factors[i] * from_one[i][i + 1]; }
