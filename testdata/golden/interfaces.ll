@"type:*io.PipeReader" = external constant [8 x i8], align 8

define swiftcc { ptr, ptr } @p.Close(ptr %0, ptr %1) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %2 = icmp ne ptr %0, null
  br i1 %2, label %ok, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %4 = load ptr, ptr %3, align 8, !invariant.load !1
  %5 = call swiftcc { ptr, ptr } %4(ptr %1) #2
  %6 = extractvalue { ptr, ptr } %5, 0
  %7 = extractvalue { ptr, ptr } %5, 1
  %mrv = insertvalue { ptr, ptr } poison, ptr %6, 0
  %mrv1 = insertvalue { ptr, ptr } %mrv, ptr %7, 1
  ret { ptr, ptr } %mrv1
}

define swiftcc i64 @p.Known(ptr %0) #0 section ".text.1" {
frame:
  br label %entry

entry:
  %1 = icmp ne ptr %0, null
  br i1 %1, label %ok, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %2 = getelementptr inbounds nuw i8, ptr %0, i64 32
  %3 = load i64, ptr %2, align 8
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %5 = load i64, ptr %4, align 8
  %6 = sub i64 %3, %5
  ret i64 %6
}

define swiftcc i1 @p.Test(ptr %0, ptr %1) #0 section ".text.2" {
frame:
  br label %entry

entry:
  %2 = icmp eq ptr %0, @"type:*io.PipeReader"
  br i1 %2, label %then, label %else

then:
  br label %join

else:
  br label %join

join:
  %3 = phi ptr [ %1, %then ], [ null, %else ]
  ret i1 %2
}

declare swiftcc void @runtime.panicmem() #1

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }
attributes #2 = { nomerge "go-method"="1220960303294133908" }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{}
