define swiftcc i64 @p.Sum(ptr %0, i64 range(i64 0, -9223372036854775808) %1, i64 range(i64 0, -9223372036854775808) %2) #0 section ".text.0" {
frame:
  %3 = alloca [8 x i8], align 8
  %4 = alloca [8 x i8], align 8
  br label %entry

entry:
  call void @llvm.memset.p0.i64(ptr align 1 %3, i8 0, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr align 1 %4, i8 0, i64 8, i1 false)
  br label %block4

block:
  %5 = load i64, ptr %3, align 8
  store i64 %5, ptr %3, align 8
  %6 = load i64, ptr %3, align 8
  ret i64 %6

block1:
  call swiftcc void @runtime.panicrangestate(i64 4)
  unreachable

block2:
  %7 = icmp eq i64 %12, 0
  br i1 %7, label %block3, label %block

block3:
  store i64 -2, ptr %4, align 8
  br label %block

block4:
  %8 = phi i64 [ -1, %entry ], [ %9, %block7 ]
  %9 = add i64 %8, 1
  %10 = icmp slt i64 %9, %1
  br i1 %10, label %block5, label %block6

block5:
  %11 = icmp ult i64 %9, %1
  br i1 %11, label %ok, label %bounds

block6:
  %12 = load i64, ptr %4, align 8
  %13 = icmp eq i64 %12, -1
  store i64 -2, ptr %4, align 8
  br i1 %13, label %block1, label %block2

block7:
  store i64 -1, ptr %4, align 8
  %14 = load i64, ptr %3, align 8
  %15 = add i64 %14, %19
  store i64 %15, ptr %3, align 8
  store i64 0, ptr %4, align 8
  br label %block4

block8:
  %16 = icmp eq i64 %20, -1
  br i1 %16, label %block9, label %block10

block9:
  call swiftcc void @runtime.panicrangestate(i64 2)
  unreachable

block10:
  %17 = icmp eq i64 %20, -2
  br i1 %17, label %block11, label %block12

block11:
  call swiftcc void @runtime.panicrangestate(i64 3)
  unreachable

block12:
  call swiftcc void @runtime.panicrangestate(i64 0)
  unreachable

bounds:
  call swiftcc void @runtime.panicBounds(i64 %9, i64 %1, i64 0)
  unreachable

ok:
  %18 = getelementptr inbounds nuw [8 x i8], ptr %0, i64 %9
  %19 = load i64, ptr %18, align 8, !tbaa !1
  %20 = load i64, ptr %4, align 8
  %21 = icmp eq i64 %20, 0
  br i1 %21, label %block7, label %block8
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #1

declare swiftcc void @runtime.panicrangestate(i64) #2

declare swiftcc void @runtime.panicBounds(i64, i64, i64) #2

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #2 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"number", !3, i64 0}
!3 = !{!"go"}
