$"shape:8.0" = comdat any

$"shape:24.2" = comdat any

@"shape:8.0" = linkonce_odr constant [16 x i8] c"\08\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00", section "go_shapes", comdat, align 16
@"shape:24.2" = linkonce_odr constant [16 x i8] c"\18\00\00\00\00\00\00\00\02\00\00\00\00\00\00\00", section "go_shapes", comdat, align 16

define swiftcc ptr @p.Counter(i64 %0) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %1 = call ptr @"go:allocate"(ptr @"shape:8.0", i64 8)
  store i64 0, ptr %1, align 8
  %2 = call ptr @"go:allocate"(ptr @"shape:24.2", i64 24)
  store ptr @p.Counter.func1, ptr %2, align 8
  %3 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr %1, ptr %3, align 8, !tbaa !1
  %4 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store i64 %0, ptr %4, align 8
  ret ptr %2
}

define swiftcc i64 @p.Counter.func1(ptr nest %0) #0 section ".text.3" {
frame:
  br label %entry

entry:
  %1 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %2 = load ptr, ptr %1, align 8, !tbaa !1
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %4 = load i64, ptr %3, align 8
  %5 = icmp ne ptr %2, null
  br i1 %5, label %ok, label %nil, !make.implicit !4

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %6 = load i64, ptr %2, align 8
  %7 = add i64 %6, %4
  store i64 %7, ptr %2, align 8
  %8 = load i64, ptr %2, align 8
  ret i64 %8
}

declare noalias nonnull align 8 ptr @"go:allocate"(ptr, i64) #1

declare swiftcc void @runtime.panicmem() #2

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nounwind willreturn allockind("alloc,zeroed") allocsize(1) memory(inaccessiblemem: readwrite) "alloc-family"="go" }
attributes #2 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"reference", !3, i64 0}
!3 = !{!"go"}
!4 = !{}
