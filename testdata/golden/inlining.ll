define swiftcc i64 @p.Remaining(ptr %0, i64 range(i64 0, -9223372036854775808) %1, i64 range(i64 0, -9223372036854775808) %2) #0 section ".text.0" {
frame:
  %3 = alloca [40 x i8], align 8
  br label %entry

entry:
  call void @llvm.memset.p0.i64(ptr align 1 %3, i8 0, i64 40, i1 false)
  store ptr %0, ptr %3, align 8, !tbaa !1
  %4 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store i64 %1, ptr %4, align 8, !tbaa !1
  %5 = getelementptr inbounds nuw i8, ptr %3, i64 16
  store i64 %2, ptr %5, align 8, !tbaa !1
  %6 = getelementptr inbounds nuw i8, ptr %3, i64 24
  store i64 0, ptr %6, align 8
  %7 = getelementptr inbounds nuw i8, ptr %3, i64 32
  store i64 -1, ptr %7, align 8
  %8 = load ptr, ptr %3, align 8, !tbaa !1
  %9 = getelementptr inbounds nuw i8, ptr %3, i64 8
  %10 = load i64, ptr %9, align 8, !tbaa !1, !range !4
  %11 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %12 = load i64, ptr %11, align 8, !tbaa !1, !range !4
  ret i64 %10
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #1

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"reference", !3, i64 0}
!3 = !{!"go"}
!4 = !{i64 0, i64 -9223372036854775808}
