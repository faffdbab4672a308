; RUN: claro-opt -passes=claro-protect-stores,claro-widen-masks,adce %s | FileCheck %s

; CHECK-LABEL: @loop(
; CHECK:       phi <16 x i32>
; CHECK-NOT:   phi <16 x i1>
; CHECK:       and <16 x i32>
; CHECK:       or <8 x i32>
; CHECK:       icmp ne i8
define void @loop(ptr %p) "target-features"="+avx2" {
entry:
  br label %loop
loop:
  %live = phi <16 x i1> [splat (i1 true), %entry], [%still, %loop]
  %v = load volatile <16 x float>, ptr %p
  %small = fcmp olt <16 x float> %v, zeroinitializer
  %still = select <16 x i1> %live, <16 x i1> %small, <16 x i1> zeroinitializer
  %bits = bitcast <16 x i1> %still to i16
  %any = icmp ne i16 %bits, 0
  br i1 %any, label %loop, label %done
done:
  ret void
}

; A long region stays a call, and gets its live lanes as an argument.
; CHECK-LABEL: @argument(
; CHECK:       [[LIVE:%.*]] = sext <16 x i1> %live to <16 x i32>
; CHECK:       and <16 x i32> {{.*}}[[LIVE]]
define <16 x i1> @argument(<16 x float> %v, <16 x i1> %live) "target-features"="+avx2" {
  %small = fcmp olt <16 x float> %v, zeroinitializer
  %both = and <16 x i1> %small, %live
  ret <16 x i1> %both
}

; CHECK-LABEL: @mask_registers(
; CHECK-NOT:   i32
; CHECK:       ret
define <16 x i1> @mask_registers(<16 x float> %v) "target-features"="+avx512f" {
  %small = fcmp olt <16 x float> %v, zeroinitializer
  %large = xor <16 x i1> %small, splat (i1 true)
  ret <16 x i1> %large
}

; CHECK-LABEL: @one_lane(
; CHECK:       call i64 asm "", "=r,0"(i64 2)
define void @one_lane(<4 x i64> %v, ptr %p) "target-features"="+avx512f" {
  %narrow = trunc <4 x i64> %v to <4 x i16>
  call void @llvm.masked.store(<4 x i16> %narrow, ptr align 2 %p, <4 x i1> <i1 false, i1 true, i1 false, i1 false>)
  ret void
}

; LLVM combines conditions that all lanes share in the first lane, and only then spreads them.
; CHECK-LABEL: @spread(
; CHECK:       and <16 x i32>
; CHECK:       shufflevector <16 x i32>
define <16 x i1> @spread(i1 %a, i1 %b) "target-features"="+avx2" {
  %first = insertelement <16 x i1> poison, i1 %a, i64 0
  %second = insertelement <16 x i1> poison, i1 %b, i64 0
  %both = and <16 x i1> %first, %second
  %all = shufflevector <16 x i1> %both, <16 x i1> poison, <16 x i32> zeroinitializer
  ret <16 x i1> %all
}
