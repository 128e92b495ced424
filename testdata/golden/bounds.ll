define swiftcc i64 @p.Index(ptr %0, i64 range(i64 0, -9223372036854775808) %1, i64 range(i64 0, -9223372036854775808) %2, i64 %3) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %4 = icmp ult i64 %3, %1
  br i1 %4, label %ok, label %bounds

bounds:
  call swiftcc void @runtime.panicBounds(i64 %3, i64 %1, i64 0)
  unreachable

ok:
  %5 = getelementptr inbounds nuw [8 x i8], ptr %0, i64 %3
  %6 = load i64, ptr %5, align 8, !tbaa !1
  ret i64 %6
}

define swiftcc { ptr, i64 } @p.Cut(ptr %0, i64 range(i64 0, -9223372036854775808) %1, i64 %2, i64 %3) #0 section ".text.1" {
frame:
  br label %entry

entry:
  %4 = icmp ule i64 %3, %1
  br i1 %4, label %ok, label %bounds

bounds:
  call swiftcc void @runtime.panicBounds(i64 %3, i64 %1, i64 17)
  unreachable

ok:
  %5 = icmp ule i64 %2, %3
  br i1 %5, label %ok2, label %bounds1

bounds1:
  call swiftcc void @runtime.panicBounds(i64 %2, i64 %3, i64 19)
  unreachable

ok2:
  %6 = getelementptr inbounds nuw i8, ptr %0, i64 %2
  %7 = sub nuw i64 %3, %2
  %mrv = insertvalue { ptr, i64 } poison, ptr %6, 0
  %mrv3 = insertvalue { ptr, i64 } %mrv, i64 %7, 1
  ret { ptr, i64 } %mrv3
}

declare swiftcc void @runtime.panicBounds(i64, i64, i64) #1

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"number", !3, i64 0}
!3 = !{!"go"}
