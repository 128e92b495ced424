define swiftcc void @p.Fill(ptr %0, i64 %1) #0 section ".text.0" {
frame:
  br label %entry

entry:
  br label %block3

block:
  %2 = phi i64 [ %22, %ok7 ], [ %20, %ok5 ]
  %3 = icmp slt i64 %2, %1
  br i1 %3, label %block1, label %block2

block1:
  %4 = load ptr, ptr %0, align 8, !tbaa !1
  %5 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %6 = load i64, ptr %5, align 8, !tbaa !1, !range !4
  %7 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %8 = load i64, ptr %7, align 8, !tbaa !1, !range !4
  %9 = icmp ult i64 %2, %6
  br i1 %9, label %ok7, label %bounds6

block2:
  ret void

block3:
  %10 = phi i64 [ 0, %entry ]
  %11 = icmp slt i64 %10, %1
  br i1 %11, label %block4, label %block2

block4:
  %12 = icmp ne ptr %0, null
  br i1 %12, label %ok, label %nil, !make.implicit !5

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %13 = load ptr, ptr %0, align 8, !tbaa !1
  %14 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %15 = load i64, ptr %14, align 8, !tbaa !1, !range !4
  %16 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %17 = load i64, ptr %16, align 8, !tbaa !1, !range !4
  %18 = icmp ult i64 %10, %15
  br i1 %18, label %ok5, label %bounds

bounds:
  call swiftcc void @runtime.panicBounds(i64 %10, i64 %15, i64 0)
  unreachable

ok5:
  %19 = getelementptr inbounds nuw i8, ptr %13, i64 %10
  store i8 1, ptr %19, align 1, !tbaa !6
  %20 = add i64 %10, 1
  br label %block

bounds6:
  call swiftcc void @runtime.panicBounds(i64 %2, i64 %6, i64 0)
  unreachable

ok7:
  %21 = getelementptr inbounds nuw i8, ptr %4, i64 %2
  store i8 1, ptr %21, align 1, !tbaa !6
  %22 = add i64 %2, 1
  br label %block
}

declare swiftcc void @runtime.panicmem() #1

declare swiftcc void @runtime.panicBounds(i64, i64, i64) #1

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"reference", !3, i64 0}
!3 = !{!"go"}
!4 = !{i64 0, i64 -9223372036854775808}
!5 = !{}
!6 = !{!7, !7, i64 0}
!7 = !{!"number", !3, i64 0}
