define swiftcc void @p.Swap(ptr %0) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %1 = icmp ne ptr %0, null
  br i1 %1, label %ok, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %2 = getelementptr inbounds nuw [4 x i8], ptr %0, i64 1
  %3 = load i32, ptr %2, align 4, !tbaa !2
  %4 = load i32, ptr %0, align 4, !tbaa !2
  store i32 %3, ptr %0, align 4, !tbaa !2
  %5 = getelementptr inbounds nuw [4 x i8], ptr %0, i64 1
  store i32 %4, ptr %5, align 4, !tbaa !2
  ret void
}

declare swiftcc void @runtime.panicmem() #1

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{}
!2 = !{!3, !3, i64 0}
!3 = !{!"number", !4, i64 0}
!4 = !{!"go"}
