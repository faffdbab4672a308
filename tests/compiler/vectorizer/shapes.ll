; RUN: claro-opt -passes=claro-print-shapes %s | FileCheck %s

; CHECK-LABEL: function arithmetic
; CHECK:      sum: stride 1{{$}}
; CHECK-NEXT: scaled: stride 12{{$}}
; CHECK-NEXT: reversed: stride -1{{$}}
; CHECK-NEXT: cancelled: uniform
; CHECK-NEXT: product: varying
; CHECK-NEXT: loaded: uniform
define void @arithmetic(i32 "claro-consecutive" %id, i32 %n, ptr %p) "claro-width"="8" {
entry:
  %sum = add i32 %id, %n
  %scaled = mul i32 %sum, 12
  %reversed = sub i32 %n, %id
  %cancelled = add i32 %reversed, %sum
  %product = mul i32 %id, %n
  %loaded = load i32, ptr %p
  ret void
}

; An index may wrap between two lanes, unless the base is aligned.
; CHECK-LABEL: function wrapping
; CHECK:      aligned: stride 1{{$}}
; CHECK:      wide: stride 1 modulo 2^32
; CHECK-NEXT: address: stride 4 modulo 2^34
; CHECK-NEXT: byte: stride 1 modulo 2^8
; CHECK-NEXT: clamped: likely stride 1
; CHECK-NEXT: row: likely stride 0
define void @wrapping(i32 "claro-consecutive" "claro-aligned" %id, i32 %n, ptr %p) "claro-width"="8" {
entry:
  %aligned = sext i32 %id to i64
  %sum = add i32 %id, %n
  %wide = zext i32 %sum to i64
  %address = getelementptr float, ptr %p, i64 %wide
  %byte = and i32 %sum, 255
  %clamped = call i32 @llvm.smin.i32(i32 %sum, i32 %n)
  %row = udiv i32 %sum, %n
  ret void
}

; CHECK-LABEL: function bit_fields
; CHECK:      high: uniform
; CHECK-NEXT: low: stride 1{{$}}
; CHECK-NEXT: pairs: varying
; CHECK-NEXT: between_vectors: uniform
; CHECK-NEXT: within_vector: varying
define void @bit_fields(i32 "claro-consecutive" "claro-aligned" %id) "claro-width"="8" {
entry:
  %high = lshr i32 %id, 4
  %low = and i32 %id, 15
  %pairs = lshr i32 %id, 1
  %between_vectors = icmp ult i32 %id, 64
  %within_vector = icmp ult i32 %id, 60
  ret void
}

; A uniform branch inside a divergent one mixes no lanes.
; CHECK-LABEL: function joins
; CHECK:      block guarded: lanes of guarded
; CHECK:      block inner: lanes of guarded
; CHECK-NEXT: kept: uniform
; CHECK-NEXT: block outer: lanes of entry
; CHECK-NEXT: mixed: varying
define void @joins(i1 "claro-varying" %divergent, i1 %uniform) "claro-width"="8" {
entry:
  br i1 %divergent, label %guarded, label %outer
guarded:
  br i1 %uniform, label %side, label %inner
side:
  br label %inner
inner:
  %kept = phi i32 [1, %guarded], [2, %side]
  br label %outer
outer:
  %mixed = phi i32 [0, %entry], [%kept, %inner]
  ret void
}

; The counter is the same for all lanes still in the loop, but they leave with different values.
; CHECK-LABEL: function leaving
; CHECK:      i: uniform
; CHECK:      loop loop diverges
; CHECK-NEXT: block exit: lanes of entry
; CHECK-NEXT: count: varying
define void @leaving(i32 "claro-varying" %n) "claro-width"="8" {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %count = phi i32 [%next, %loop]
  ret void
}
