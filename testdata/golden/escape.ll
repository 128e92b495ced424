$"shape:8.0" = comdat any

@"shape:8.0" = linkonce_odr constant [16 x i8] c"\08\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00", section "go_shapes", comdat, align 16

define swiftcc i64 @p.read(ptr %0) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %1 = icmp ne ptr %0, null
  br i1 %1, label %ok, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %2 = load i64, ptr %0, align 8
  ret i64 %2
}

define swiftcc i64 @p.Stays() #1 section ".text.1" {
frame:
  %0 = alloca [8 x i8], align 8
  br label %entry

entry:
  call void @llvm.memset.p0.i64(ptr align 1 %0, i8 0, i64 8, i1 false)
  %1 = call swiftcc i64 @p.read(ptr %0) #5
  ret i64 %1
}

define swiftcc ptr @p.Returned() #1 section ".text.2" {
frame:
  br label %entry

entry:
  %0 = call ptr @"go:allocate"(ptr @"shape:8.0", i64 8)
  ret ptr %0
}

define swiftcc i64 @p.Carried(i64 %0) #1 section ".text.4" {
frame:
  br label %entry

entry:
  br label %block

block:
  %1 = phi i64 [ 0, %entry ], [ %9, %block4 ]
  %2 = phi ptr [ null, %entry ], [ %4, %block4 ]
  %3 = icmp slt i64 %1, %0
  br i1 %3, label %block1, label %block2

block1:
  %4 = call ptr @"go:allocate"(ptr @"shape:8.0", i64 8)
  %5 = icmp eq ptr %2, null
  %6 = xor i1 %5, true
  br i1 %6, label %block3, label %block4

block2:
  %7 = call swiftcc i64 @p.read(ptr %2) #5
  ret i64 %7

block3:
  %8 = icmp ne ptr %2, null
  br i1 %8, label %ok, label %nil, !make.implicit !1

block4:
  %9 = add i64 %1, 1
  br label %block

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %10 = load i64, ptr %2, align 8
  %11 = add i64 %10, 1
  store i64 %11, ptr %4, align 8
  br label %block4
}

declare swiftcc void @runtime.panicmem() #2

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #3

declare noalias nonnull align 8 ptr @"go:allocate"(ptr, i64) #4

attributes #0 = { noinline noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #2 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #4 = { nounwind willreturn allockind("alloc,zeroed") allocsize(1) memory(inaccessiblemem: readwrite) "alloc-family"="go" }
attributes #5 = { nomerge }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{}
