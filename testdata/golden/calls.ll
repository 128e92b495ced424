define swiftcc { ptr, i64, i1 } @p.Small(i8 signext %0, ptr %1, i64 range(i64 0, -9223372036854775808) %2) #0 section ".text.0" {
frame:
  %3 = alloca [24 x i8], align 8
  br label %entry

entry:
  call void @llvm.memset.p0.i64(ptr align 1 %3, i8 0, i64 24, i1 false)
  store i8 %0, ptr %3, align 1, !tbaa !1
  %4 = getelementptr inbounds nuw i8, ptr %3, i64 8
  store ptr %1, ptr %4, align 8, !tbaa !4
  %5 = getelementptr inbounds nuw i8, ptr %3, i64 16
  store i64 %2, ptr %5, align 8, !tbaa !4
  %6 = getelementptr inbounds nuw i8, ptr %3, i64 8
  %7 = load ptr, ptr %6, align 8, !tbaa !4
  %8 = getelementptr inbounds nuw i8, ptr %6, i64 8
  %9 = load i64, ptr %8, align 8, !tbaa !4, !range !6
  %10 = load i8, ptr %3, align 1, !tbaa !1
  %11 = icmp sgt i8 %10, 0
  %mrv = insertvalue { ptr, i64, i1 } poison, ptr %7, 0
  %mrv1 = insertvalue { ptr, i64, i1 } %mrv, i64 %9, 1
  %mrv2 = insertvalue { ptr, i64, i1 } %mrv1, i1 %11, 2
  ret { ptr, i64, i1 } %mrv2
}

define swiftcc void @p.Large(ptr noalias sret([72 x i8]) captures(none) dereferenceable(72) %0, ptr noalias readonly captures(none) dereferenceable(72) %1) #0 section ".text.1" {
frame:
  br label %entry

entry:
  call void @llvm.memmove.p0.p0.i64(ptr align 1 %0, ptr align 1 %1, i64 72, i1 false)
  ret void
}

define swiftcc i64 @p.Indirect(ptr %0) #1 section ".text.2" {
frame:
  br label %entry

entry:
  %1 = icmp ne ptr %0, null
  br i1 %1, label %ok, label %nil, !make.implicit !7

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %2 = load ptr, ptr %0, align 8
  %3 = call swiftcc i64 %2(float 1.000000e+00, ptr nest %0) #5
  ret i64 %3
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) #3

declare swiftcc void @runtime.panicmem() #4

attributes #0 = { noinline noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }
attributes #5 = { nomerge }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"number", !3, i64 0}
!3 = !{!"go"}
!4 = !{!5, !5, i64 0}
!5 = !{!"reference", !3, i64 0}
!6 = !{i64 0, i64 -9223372036854775808}
!7 = !{}
