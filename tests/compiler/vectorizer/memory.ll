; RUN: claro-opt -passes='claro-widen,function(adce)' %s | FileCheck %s
; RUN: claro-opt -passes='claro-widen-masked,function(adce)' %s | FileCheck %s --check-prefix=MASKED

; An idle lane 0 may have wrapped, so a masked access takes its offset modulo 2^32.
; CHECK-LABEL:  @shifted.wide(
; CHECK:        [[V:%.*]] = load <8 x float>
; CHECK:        store <8 x float> [[V]]
; MASKED-LABEL: @shifted.masked(
; MASKED:       ptrtoint ptr %at to i32
; MASKED:       sext i32
; MASKED:       @llvm.masked.load.v8f32
; MASKED:       store <8 x float>
; MASKED:       @llvm.masked.store.v8f32
define void @shifted(ptr "claro-small" %in, ptr %out, i64 "claro-consecutive" %id) #0 {
  %narrow = trunc i64 %id to i32
  %before = add i32 %narrow, -1
  %index = zext i32 %before to i64
  %at = getelementptr float, ptr %in, i64 %index
  %v = load float, ptr %at
  %to = getelementptr float, ptr %out, i64 %id
  store float %v, ptr %to
  ret void
}

; In a buffer of any size, the same index has to be tested.
; CHECK-LABEL: @large_buffer.wide(
; CHECK:       icmp eq <8 x ptr>
; CHECK:       usual:
; CHECK:       store <8 x float>
; CHECK:       unusual:
; CHECK-COUNT-8: store float
define void @large_buffer(ptr %out, i32 "claro-consecutive" %id, float "claro-varying" %v) #0 {
  %index = zext i32 %id to i64
  %to = getelementptr float, ptr %out, i64 %index
  store float %v, ptr %to
  ret void
}

; CHECK-LABEL: @gather.wide(
; CHECK:       mul <8 x i32> %index, splat (i32 4)
; CHECK:       @llvm.masked.gather.v8f32
define void @gather(ptr "claro-small" %in, i32 "claro-varying" %index, ptr %out, i64 "claro-consecutive" %id) #0 {
  %wide = sext i32 %index to i64
  %at = getelementptr float, ptr %in, i64 %wide
  %v = load float, ptr %at
  %to = getelementptr float, ptr %out, i64 %id
  store float %v, ptr %to
  ret void
}

; The gap after the last lane's element is not read.
; CHECK-LABEL: @every_other.wide(
; CHECK:       load <15 x float>
; CHECK-NEXT:  shufflevector {{.*}} <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
define void @every_other(ptr %in, ptr %out, i64 "claro-consecutive" %id) #0 {
  %at = getelementptr <2 x float>, ptr %in, i64 %id
  %v = load float, ptr %at
  %to = getelementptr float, ptr %out, i64 %id
  store float %v, ptr %to
  ret void
}

; CHECK-LABEL: @pixels.wide(
; CHECK:       load <8 x i32>
; CHECK:       store <8 x i32>
define void @pixels(ptr %in, ptr %out, i64 "claro-consecutive" %id) #0 {
  %at = getelementptr <4 x i8>, ptr %in, i64 %id
  %v = load <4 x i8>, ptr %at
  %to = getelementptr <4 x i8>, ptr %out, i64 %id
  store <4 x i8> %v, ptr %to
  ret void
}

; The lane that writes last is a valid index even for an empty mask, since it may be computed ahead of the test for one.
; MASKED-LABEL: @one_address.masked(
; MASKED:       [[SOME:%.*]] = or i64 {{.*}}, 1
; MASKED-NEXT:  @llvm.ctlz.i64(i64 [[SOME]],
; MASKED:       extractelement <8 x float> %v, i64
define void @one_address(ptr %out, float "claro-varying" %v) #0 {
  store float %v, ptr %out
  ret void
}

; MASKED-LABEL: @scratch.masked(
; MASKED:       [[OLD:%.*]] = load <8 x float>
; MASKED:       select <8 x i1> {{.*}}, <8 x float> %v, <8 x float> [[OLD]]
; MASKED-NOT:   br
; MASKED:       store <8 x float>
define void @scratch(ptr "claro-scratch" %tile, i64 "claro-consecutive" %id, float "claro-varying" %v) #0 {
  %to = getelementptr float, ptr %tile, i64 %id
  store float %v, ptr %to
  ret void
}

attributes #0 = { "claro-width"="8" "target-features"="+avx2,+fast-gather" }
