@0 = private unnamed_addr constant ptr @p.release, section ".rodata.2", align 8

define swiftcc void @p.release() #0 section ".text.0" {
frame:
  br label %entry

entry:
  ret void
}

define swiftcc void @p.Plain(ptr %0) #1 section ".text.1" {
frame:
  %1 = alloca [24 x i8], align 8
  %2 = alloca [16 x i8], align 8
  br label %entry

entry:
  %3 = getelementptr inbounds nuw i8, ptr %1, i64 8
  store ptr null, ptr %3, align 8
  %4 = getelementptr inbounds nuw i8, ptr %1, i64 16
  store ptr null, ptr %4, align 8
  %5 = load ptr, ptr addrspace(256) inttoptr (i64 16 to ptr addrspace(256)), align 8
  %6 = load ptr, ptr %5, align 8
  store ptr %6, ptr %1, align 8
  store ptr %1, ptr %5, align 8
  %7 = getelementptr inbounds nuw i8, ptr %1, i64 8
  %8 = load ptr, ptr %7, align 8
  store ptr %8, ptr %2, align 8
  %9 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr @0, ptr %9, align 8
  %10 = getelementptr inbounds nuw i8, ptr %1, i64 8
  store ptr %2, ptr %10, align 8
  %11 = icmp ne ptr %0, null
  br i1 %11, label %ok, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %12 = load ptr, ptr %0, align 8
  call swiftcc void %12(ptr nest %0) #6
  %13 = load ptr, ptr addrspace(256) inttoptr (i64 16 to ptr addrspace(256)), align 8
  %14 = load ptr, ptr %1, align 8
  store ptr %14, ptr %13, align 8
  call swiftcc void @p.release() #6
  ret void
}

define swiftcc i1 @p.Guarded(ptr %0) #1 section ".text.3" {
frame:
  %1 = alloca [1 x i8], align 1
  %2 = alloca [24 x i8], align 8
  %3 = alloca [168 x i8], align 8
  %4 = alloca [16 x i8], align 8
  %5 = alloca [16 x i8], align 8
  br label %entry

entry:
  call void @llvm.memset.p0.i64(ptr align 1 %1, i8 0, i64 1, i1 false)
  %6 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr null, ptr %6, align 8
  %7 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store ptr null, ptr %7, align 8
  %8 = load ptr, ptr addrspace(256) inttoptr (i64 16 to ptr addrspace(256)), align 8
  %9 = load ptr, ptr %8, align 8
  store ptr %9, ptr %2, align 8
  store ptr %2, ptr %8, align 8
  call void asm sideeffect "", "r,~{memory}"(ptr %1)
  %10 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store ptr %3, ptr %10, align 8
  %11 = call swiftcc i1 @runtime.markResume(ptr %3) #7
  br i1 %11, label %recovered, label %ok, !prof !2

block:
  %12 = load i8, ptr %1, align 1, !tbaa !3
  %13 = icmp ne i8 %12, 0
  ret i1 %13

recovered:
  call swiftcc void @runtime.runDefers(ptr %2)
  %14 = load ptr, ptr addrspace(256) inttoptr (i64 16 to ptr addrspace(256)), align 8
  %15 = load ptr, ptr %2, align 8
  store ptr %15, ptr %14, align 8
  br label %block

ok:
  store ptr @p.Guarded.func1, ptr %4, align 8
  %16 = getelementptr inbounds nuw i8, ptr %4, i64 8
  store ptr %1, ptr %16, align 8, !tbaa !6
  %17 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %18 = load ptr, ptr %17, align 8
  store ptr %18, ptr %5, align 8
  %19 = getelementptr inbounds nuw i8, ptr %5, i64 8
  store ptr %4, ptr %19, align 8
  %20 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store ptr %5, ptr %20, align 8
  %21 = icmp ne ptr %0, null
  br i1 %21, label %ok1, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok1:
  %22 = load ptr, ptr %0, align 8
  call swiftcc void %22(ptr nest %0) #6
  store i8 0, ptr %1, align 1, !tbaa !3
  call void asm sideeffect "", "r,~{memory}"(ptr %1)
  %23 = load ptr, ptr addrspace(256) inttoptr (i64 16 to ptr addrspace(256)), align 8
  %24 = load ptr, ptr %2, align 8
  store ptr %24, ptr %23, align 8
  %25 = call swiftcc { ptr, ptr } @runtime.gorecover()
  %26 = extractvalue { ptr, ptr } %25, 0
  %27 = extractvalue { ptr, ptr } %25, 1
  %28 = icmp eq ptr %26, null
  %29 = xor i1 %28, true
  %30 = zext i1 %29 to i8
  store i8 %30, ptr %1, align 1, !tbaa !3
  call void asm sideeffect "", "r,~{memory}"(ptr %1)
  %31 = load i8, ptr %1, align 1, !tbaa !3
  %32 = icmp ne i8 %31, 0
  ret i1 %32
}

define internal swiftcc void @p.Guarded.func1(ptr nest %0) #1 section ".text.4" {
frame:
  br label %entry

entry:
  %1 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %2 = load ptr, ptr %1, align 8, !tbaa !6
  %3 = call swiftcc { ptr, ptr } @runtime.gorecover()
  %4 = extractvalue { ptr, ptr } %3, 0
  %5 = extractvalue { ptr, ptr } %3, 1
  %6 = icmp eq ptr %4, null
  %7 = xor i1 %6, true
  %8 = icmp ne ptr %2, null
  br i1 %8, label %ok, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  %9 = zext i1 %7 to i8
  store i8 %9, ptr %2, align 1, !tbaa !3
  ret void
}

declare swiftcc void @runtime.panicmem() #2

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #3

declare swiftcc i1 @runtime.markResume(ptr) #4

declare swiftcc void @runtime.runDefers(ptr) #5

declare swiftcc { ptr, ptr } @runtime.gorecover() #5

attributes #0 = { noinline noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #2 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #4 = { nomerge nounwind returns_twice }
attributes #5 = { nomerge nounwind }
attributes #6 = { nomerge }
attributes #7 = { returns_twice }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{}
!2 = !{!"branch_weights", i32 1, i32 2000}
!3 = !{!4, !4, i64 0}
!4 = !{!"number", !5, i64 0}
!5 = !{!"go"}
!6 = !{!7, !7, i64 0}
!7 = !{!"reference", !5, i64 0}
