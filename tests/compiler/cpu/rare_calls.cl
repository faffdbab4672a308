// The slow path of `sin` and `cos`, and all that serves it, stays behind its test.
// RUN: claro-compiler %s --width 1 --llvm -claro-print-entry 2>&1 | sed -n '/define.*claro.entry/,/^}/p' | FileCheck %s
// RUN: claro-compiler %s --width 8 --llvm -claro-print-entry 2>&1 | sed -n '/define.*claro.entry/,/^}/p' | FileCheck %s

// CHECK-NOT: {{call.*huge_angle|fpext}}
// CHECK:     fcmp ogt {{.*}} 1.310720e+05
// CHECK-NOT: {{call.*huge_angle|fpext}}
// CHECK:     br i1 [[TEST:%[0-9a-z.]+]],
// CHECK:     call {{.*}}huge_angle
// CHECK-NOT: {{call.*huge_angle|fpext}}
// CHECK:     br i1 [[TEST]],
// CHECK:     call {{.*}}huge_angle
// CHECK-NOT: call {{.*}}huge_angle
kernel void turn(global float2* data, int n) {
  int i = get_global_id(0);
  float angle = -M_PI_F * i / n;
  data[i] = data[i].x * (float2)(cos(angle), sin(angle)) + data[i].y;
}
