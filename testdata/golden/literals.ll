%0 = type <{ [17 x i8] }>

@"p.static\C2\B70" = internal global %0 <{ [17 x i8] c"\02\03\05\07\0B\0D\11\13\17\1D\1F%)+/5\00" }>, section ".data.1", align 1

define swiftcc i8 @p.Prime(i64 %0, i8 zeroext %1) #0 section ".text.0" {
frame:
  %2 = alloca [17 x i8], align 1
  br label %entry

entry:
  call void @llvm.memset.p0.i64(ptr align 1 %2, i8 0, i64 17, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr align 1 %2, ptr align 1 @"p.static\C2\B70", i64 17, i1 false)
  %3 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store i8 %1, ptr %3, align 1, !tbaa !1
  %4 = icmp ult i64 %0, 17
  br i1 %4, label %ok, label %bounds

bounds:
  call swiftcc void @runtime.panicBounds(i64 %0, i64 17, i64 0)
  unreachable

ok:
  %5 = getelementptr inbounds nuw i8, ptr %2, i64 %0
  %6 = load i8, ptr %5, align 1, !tbaa !1
  ret i8 %6
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #1

declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) #2

declare swiftcc void @runtime.panicBounds(i64, i64, i64) #3

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"number", !3, i64 0}
!3 = !{!"go"}
