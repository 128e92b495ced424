define swiftcc void @p.each(i64 %0, ptr %1) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %block, label %block1

block:
  %3 = sub i64 %0, 1
  %4 = icmp sgt i64 %3, 0
  br i1 %4, label %block2, label %block3

block1:
  ret void

block2:
  %5 = sub i64 %3, 1
  call swiftcc void @p.each(i64 %5, ptr %1) #2
  %6 = icmp ne ptr %1, null
  br i1 %6, label %ok, label %nil, !make.implicit !1

block3:
  %7 = icmp ne ptr %1, null
  br i1 %7, label %ok5, label %nil4, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %8 = load ptr, ptr %1, align 8
  call swiftcc void %8(i64 %3, ptr nest %1) #2
  br label %block3

nil4:
  call swiftcc void @runtime.panicmem()
  unreachable

ok5:
  %9 = load ptr, ptr %1, align 8
  call swiftcc void %9(i64 %0, ptr nest %1) #2
  br label %block1
}

define swiftcc void @p.Total(ptr %0) #0 section ".text.1" {
frame:
  br label %entry

entry:
  call swiftcc void @"p.each for p\C2\B73"(i64 9, ptr %0) #2
  ret void
}

define swiftcc void @"p.each for p\C2\B73"(i64 %0, ptr %1) #0 section ".text.2" {
frame:
  br label %entry

entry:
  %2 = icmp sgt i64 %0, 0
  br i1 %2, label %block, label %block1

block:
  %3 = sub i64 %0, 1
  %4 = icmp sgt i64 %3, 0
  br i1 %4, label %block2, label %block3

block1:
  ret void

block2:
  %5 = sub i64 %3, 1
  call swiftcc void @"p.each for p\C2\B73"(i64 %5, ptr %1) #2
  %6 = icmp ne ptr %1, null
  br i1 %6, label %ok, label %nil, !make.implicit !1

block3:
  %7 = icmp ne ptr %1, null
  br i1 %7, label %ok5, label %nil4, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %8 = load i64, ptr %1, align 8
  %9 = add i64 %8, %3
  store i64 %9, ptr %1, align 8
  br label %block3

nil4:
  call swiftcc void @runtime.panicmem()
  unreachable

ok5:
  %10 = load i64, ptr %1, align 8
  %11 = add i64 %10, %0
  store i64 %11, ptr %1, align 8
  br label %block1
}

declare swiftcc void @runtime.panicmem() #1

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }
attributes #2 = { nomerge }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{}
