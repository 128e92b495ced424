$"layout:8.8.99aa06d3014798d86001c324468d497f" = comdat any

$"layout:1.1.99aa06d3014798d86001c324468d497f" = comdat any

@"layout:8.8.99aa06d3014798d86001c324468d497f" = linkonce_odr constant <{ [24 x i8], ptr, ptr, [8 x i8] }> <{ [24 x i8] c"\08\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\08\08\00", ptr null, ptr null, [8 x i8] zeroinitializer }>, section ".rodata.1", comdat, align 8
@"layout:1.1.99aa06d3014798d86001c324468d497f" = linkonce_odr constant <{ [24 x i8], ptr, ptr, [8 x i8] }> <{ [24 x i8] c"\01\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\01\01\00", ptr null, ptr null, [8 x i8] zeroinitializer }>, section ".rodata.3", comdat, align 8

define swiftcc { ptr, i64, i64 } @p.Push(ptr %0, i64 range(i64 0, -9223372036854775808) %1, i64 range(i64 0, -9223372036854775808) %2, double %3) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %4 = add nuw i64 %1, 2
  %5 = icmp ule i64 %4, %2
  br i1 %5, label %then, label %else, !prof !1

then:
  br label %join

else:
  %6 = call swiftcc { ptr, i64 } @runtime.growSlice(ptr %0, i64 %4, i64 %2, i64 2, ptr @"layout:8.8.99aa06d3014798d86001c324468d497f")
  %7 = extractvalue { ptr, i64 } %6, 0
  %8 = extractvalue { ptr, i64 } %6, 1
  br label %join

join:
  %9 = phi ptr [ %0, %then ], [ %7, %else ]
  %10 = phi i64 [ %2, %then ], [ %8, %else ]
  %11 = getelementptr inbounds nuw [8 x i8], ptr %9, i64 %1
  store double %3, ptr %11, align 8, !tbaa !2
  %12 = getelementptr inbounds nuw [8 x i8], ptr %11, i64 1
  store double 1.000000e+00, ptr %12, align 8, !tbaa !2
  %mrv = insertvalue { ptr, i64, i64 } poison, ptr %9, 0
  %mrv1 = insertvalue { ptr, i64, i64 } %mrv, i64 %4, 1
  %mrv2 = insertvalue { ptr, i64, i64 } %mrv1, i64 %10, 2
  ret { ptr, i64, i64 } %mrv2
}

define swiftcc { ptr, i64, i64 } @p.Grow(ptr %0, i64 range(i64 0, -9223372036854775808) %1, i64 range(i64 0, -9223372036854775808) %2, i64 %3) #0 section ".text.2" {
frame:
  br label %entry

entry:
  %4 = icmp ule i64 %3, 281474976710656
  br i1 %4, label %then, label %else, !prof !1

then:
  br label %join

else:
  %5 = call swiftcc ptr @runtime.makeslice(ptr @"layout:1.1.99aa06d3014798d86001c324468d497f", i64 %3, i64 %3)
  br label %join

join:
  %6 = add nuw i64 %1, %3
  %7 = icmp ule i64 %6, %2
  br i1 %7, label %then1, label %else2, !prof !1

then1:
  br label %join3

else2:
  %8 = call swiftcc { ptr, i64 } @runtime.growSlice(ptr %0, i64 %6, i64 %2, i64 %3, ptr @"layout:1.1.99aa06d3014798d86001c324468d497f")
  %9 = extractvalue { ptr, i64 } %8, 0
  %10 = extractvalue { ptr, i64 } %8, 1
  br label %join3

join3:
  %11 = phi ptr [ %0, %then1 ], [ %9, %else2 ]
  %12 = phi i64 [ %2, %then1 ], [ %10, %else2 ]
  %13 = getelementptr inbounds nuw i8, ptr %11, i64 %1
  call void @llvm.memset.p0.i64(ptr align 1 %13, i8 0, i64 %3, i1 false)
  %mrv = insertvalue { ptr, i64, i64 } poison, ptr %11, 0
  %mrv4 = insertvalue { ptr, i64, i64 } %mrv, i64 %6, 1
  %mrv5 = insertvalue { ptr, i64, i64 } %mrv4, i64 %12, 2
  ret { ptr, i64, i64 } %mrv5
}

declare swiftcc { ptr, i64 } @runtime.growSlice(ptr, i64, i64, i64, ptr) #1

declare swiftcc noalias nonnull ptr @runtime.makeslice(ptr, i64, i64) #1

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nomerge nounwind memory(read, inaccessiblemem: readwrite) }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: write) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!"branch_weights", i32 2000, i32 1}
!2 = !{!3, !3, i64 0}
!3 = !{!"number", !4, i64 0}
!4 = !{!"go"}
