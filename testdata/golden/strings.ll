@0 = private unnamed_addr constant [3 x i8] c", \00", align 1

define swiftcc { ptr, i64 } @p.Join(ptr %0, i64 range(i64 0, -9223372036854775808) %1, ptr %2, i64 range(i64 0, -9223372036854775808) %3) #0 section ".text.0" {
frame:
  %4 = alloca [48 x i8], align 8
  br label %entry

entry:
  store ptr %0, ptr %4, align 8, !tbaa !1
  %5 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store i64 %1, ptr %5, align 8, !tbaa !1
  %6 = getelementptr inbounds nuw i8, ptr %4, i64 16
  store ptr @0, ptr %6, align 8, !tbaa !1
  %7 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store i64 2, ptr %7, align 8, !tbaa !1
  %8 = getelementptr inbounds nuw i8, ptr %4, i64 32
  store ptr %2, ptr %8, align 8, !tbaa !1
  %9 = getelementptr inbounds nuw i8, ptr %8, i64 8
  store i64 %3, ptr %9, align 8, !tbaa !1
  %10 = call swiftcc { ptr, i64 } @runtime.concat(ptr null, ptr %4, i64 3)
  %11 = extractvalue { ptr, i64 } %10, 0
  %12 = extractvalue { ptr, i64 } %10, 1
  %mrv = insertvalue { ptr, i64 } poison, ptr %11, 0
  %mrv1 = insertvalue { ptr, i64 } %mrv, i64 %12, 1
  ret { ptr, i64 } %mrv1
}

define swiftcc i1 @p.Same(ptr %0, i64 range(i64 0, -9223372036854775808) %1, ptr %2, i64 range(i64 0, -9223372036854775808) %3, ptr %4, i64 range(i64 0, -9223372036854775808) %5) #0 section ".text.1" {
frame:
  %6 = alloca [64 x i8], align 8
  br label %entry

entry:
  %7 = call swiftcc { ptr, i64 } @runtime.concat2(ptr %6, ptr %0, i64 %1, ptr %2, i64 %3)
  %8 = extractvalue { ptr, i64 } %7, 0
  %9 = extractvalue { ptr, i64 } %7, 1
  %10 = icmp eq i64 %9, %5
  br i1 %10, label %then, label %else

then:
  %11 = call i32 @bcmp(ptr %8, ptr %4, i64 %5)
  %12 = icmp eq i32 %11, 0
  br label %join

else:
  br label %join

join:
  %13 = phi i1 [ %12, %then ], [ false, %else ]
  ret i1 %13
}

declare swiftcc { ptr, i64 } @runtime.concat(ptr, ptr, i64) #1

declare swiftcc { ptr, i64 } @runtime.concat2(ptr, ptr, i64, ptr, i64) #1

declare i32 @bcmp(ptr, ptr, i64)

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nomerge nounwind memory(read, argmem: readwrite, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"reference", !3, i64 0}
!3 = !{!"go"}
