define swiftcc i64 @p.Next(ptr %0) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %1 = icmp ne ptr %0, null
  br i1 %1, label %ok, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %2 = icmp ne ptr %0, null
  br i1 %2, label %ok2, label %nil1, !make.implicit !1

nil1:
  call swiftcc void @runtime.panicmem()
  unreachable

ok2:
  %3 = atomicrmw add ptr %0, i32 1 seq_cst, align 4
  %4 = add i32 %3, 1
  %5 = call i32 @llvm.cttz.i32(i32 %4, i1 false)
  %6 = zext i32 %5 to i64
  ret i64 %6
}

declare swiftcc void @runtime.panicmem() #1

declare i32 @llvm.cttz.i32(i32, i1 immarg) #2

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{}
