$"shape:24.2" = comdat any

@"shape:24.2" = linkonce_odr constant [16 x i8] c"\18\00\00\00\00\00\00\00\02\00\00\00\00\00\00\00", section "go_shapes", comdat, align 16

define swiftcc void @p.Forward(ptr %0, ptr %1) #0 section ".text.0" {
frame:
  %2 = alloca [96 x i8], align 8
  %3 = alloca [8 x i8], align 8
  br label %entry

entry:
  store ptr %0, ptr %2, align 8
  %4 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr %3, ptr %4, align 8
  %5 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store i64 0, ptr %5, align 8
  %6 = call swiftcc { i64, i1 } @runtime.selectCases(ptr %2, i64 1, i1 zeroext false)
  %7 = extractvalue { i64, i1 } %6, 0
  %8 = extractvalue { i64, i1 } %6, 1
  %9 = load i64, ptr %3, align 8
  %10 = icmp eq i64 %7, 0
  br i1 %10, label %block1, label %block

block:
  ret void

block1:
  %11 = call ptr @"go:allocate"(ptr @"shape:24.2", i64 24)
  store ptr @"p.callwrap\C2\B72", ptr %11, align 8
  %12 = getelementptr inbounds nuw i8, ptr %11, i64 8
  store ptr %1, ptr %12, align 8, !tbaa !1
  %13 = getelementptr inbounds nuw i8, ptr %11, i64 16
  store i64 %9, ptr %13, align 8
  call swiftcc void @runtime.newproc(ptr %11)
  br label %block
}

define swiftcc void @p.send(ptr %0, i64 %1) #0 section ".text.2" {
frame:
  %2 = alloca [8 x i8], align 8
  br label %entry

entry:
  store i64 %1, ptr %2, align 8
  call swiftcc void @runtime.chanSend(ptr %0, ptr %2)
  ret void
}

define swiftcc void @"p.callwrap\C2\B72"(ptr nest %0) #0 section ".text.3" {
frame:
  %1 = alloca [8 x i8], align 8
  br label %entry

entry:
  %2 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %3 = load ptr, ptr %2, align 8, !tbaa !1
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %5 = load i64, ptr %4, align 8
  store i64 %5, ptr %1, align 8
  call swiftcc void @runtime.chanSend(ptr %3, ptr %1)
  ret void
}

declare swiftcc { i64, i1 } @runtime.selectCases(ptr, i64, i1 zeroext) #1

declare noalias nonnull align 8 ptr @"go:allocate"(ptr, i64) #2

declare swiftcc void @runtime.newproc(ptr) #1

declare swiftcc void @runtime.chanSend(ptr, ptr) #1

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nomerge nounwind }
attributes #2 = { nounwind willreturn allockind("alloc,zeroed") allocsize(1) memory(inaccessiblemem: readwrite) "alloc-family"="go" }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"reference", !3, i64 0}
!3 = !{!"go"}
