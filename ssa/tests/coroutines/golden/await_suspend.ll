define swiftcc void @remember(ptr %0, ptr %1) #0 section ".text.0" {
frame:
  br label %entry

entry:
  store ptr %1, ptr %0, align 8, !tbaa !1
  ret void
}

define swiftcc i1 @decline(ptr %0, ptr %1) #0 section ".text.1" {
frame:
  br label %entry

entry:
  ret i1 false
}

define swiftcc ptr @forward(ptr %0, ptr %1) #0 section ".text.2" {
frame:
  br label %entry

entry:
  ret ptr %0
}

define swiftcc void @awaits(ptr %0, ptr %1) #1 section ".text.3" {
frame:
  %2 = alloca [8 x i8], align 8
  br label %entry

entry:
  %3 = call token @llvm.coro.id(i32 0, ptr %2, ptr null, ptr null)
  %4 = call i32 @llvm.coro.size.i32()
  %5 = call i32 @llvm.coro.align.i32()
  %6 = add i32 %4, %5
  %7 = sext i32 %6 to i64
  %8 = call swiftcc ptr @allocate(i64 %7) #7
  %9 = call ptr @llvm.coro.begin(token %3, ptr %8)
  %10 = call ptr @llvm.coro.frame()
  %11 = call ptr @llvm.coro.promise(ptr %10, i32 8, i1 false)
  store i64 1, ptr %11, align 8
  %12 = call token @llvm.coro.save(ptr %9)
  call void @llvm.coro.await.suspend.void(ptr %0, ptr %9, ptr @"remember\C2\B7c")
  %13 = call i8 @llvm.coro.suspend(token %12, i1 false)
  switch i8 %13, label %block4 [
    i8 0, label %block
    i8 1, label %block4
  ]

block:
  %14 = call token @llvm.coro.save(ptr %9)
  %15 = call i1 @llvm.coro.await.suspend.bool(ptr %0, ptr %9, ptr @"decline\C2\B7c")
  br i1 %15, label %block1, label %block2

block1:
  %16 = call i8 @llvm.coro.suspend(token %14, i1 false)
  switch i8 %16, label %block4 [
    i8 0, label %block2
    i8 1, label %block4
  ]

block2:
  store i64 3, ptr %11, align 8
  %17 = call token @llvm.coro.save(ptr %9)
  call void @llvm.coro.await.suspend.handle(ptr %1, ptr %9, ptr @"forward\C2\B7c")
  %18 = call i8 @llvm.coro.suspend(token %17, i1 false)
  switch i8 %18, label %block4 [
    i8 0, label %block3
    i8 1, label %block4
  ]

block3:
  %19 = call i1 @llvm.coro.is_in_ramp()
  br i1 %19, label %block4, label %block5

block4:
  call void @llvm.coro.end(ptr %9, i1 false, token none)
  ret void

block5:
  store i64 4, ptr %11, align 8
  br label %block4
}

declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #2

declare i32 @llvm.coro.size.i32() #3

declare i32 @llvm.coro.align.i32() #3

declare swiftcc ptr @allocate(i64)

declare ptr @llvm.coro.begin(token, ptr writeonly) #4

declare ptr @llvm.coro.frame() #3

declare ptr @llvm.coro.promise(ptr captures(none), i32, i1) #3

declare token @llvm.coro.save(ptr) #5

define internal void @"remember\C2\B7c"(ptr %0, ptr %1) #0 section ".text.4" {
frame:
  br label %entry

entry:
  call swiftcc void @remember(ptr %0, ptr %1) #7
  ret void
}

declare void @llvm.coro.await.suspend.void(ptr, ptr, ptr)

declare i8 @llvm.coro.suspend(token, i1) #4

define internal i1 @"decline\C2\B7c"(ptr %0, ptr %1) #0 section ".text.5" {
frame:
  br label %entry

entry:
  %2 = call swiftcc i1 @decline(ptr %0, ptr %1) #7
  ret i1 %2
}

declare i1 @llvm.coro.await.suspend.bool(ptr, ptr, ptr)

define internal ptr @"forward\C2\B7c"(ptr %0, ptr %1) #0 section ".text.6" {
frame:
  br label %entry

entry:
  %2 = call swiftcc ptr @forward(ptr %0, ptr %1) #7
  ret ptr %2
}

declare void @llvm.coro.await.suspend.handle(ptr, ptr, ptr)

declare i1 @llvm.coro.is_in_ramp() #3

declare void @llvm.coro.end(ptr, i1, token) #4

define swiftcc i64 @main() #0 section ".text.7" {
frame:
  %0 = alloca [8 x i8], align 8
  %1 = alloca [8 x i8], align 8
  br label %entry

entry:
  %2 = call ptr @llvm.coro.noop()
  call void @llvm.memset.p0.i64(ptr align 1 %0, i8 0, i64 8, i1 false)
  call swiftcc void @awaits(ptr %0, ptr %2) #7
  %3 = load ptr, ptr %0, align 8, !tbaa !1
  call void @llvm.memset.p0.i64(ptr align 1 %1, i8 0, i64 8, i1 false)
  call swiftcc void @awaits(ptr %1, ptr %3) #7
  %4 = load ptr, ptr %1, align 8, !tbaa !1
  %5 = call ptr @llvm.coro.promise(ptr %3, i32 8, i1 false)
  %6 = load i64, ptr %5, align 8
  call void @llvm.coro.resume(ptr %4)
  %7 = call ptr @llvm.coro.promise(ptr %3, i32 8, i1 false)
  %8 = load i64, ptr %7, align 8
  %9 = mul i64 %6, 100
  %10 = add i64 %9, %8
  %11 = call ptr @llvm.coro.promise(ptr %4, i32 8, i1 false)
  %12 = load i64, ptr %11, align 8
  %13 = mul i64 %10, 100
  %14 = add i64 %13, %12
  call void @llvm.coro.resume(ptr %4)
  %15 = call ptr @llvm.coro.promise(ptr %3, i32 8, i1 false)
  %16 = load i64, ptr %15, align 8
  %17 = mul i64 %14, 100
  %18 = add i64 %17, %16
  %19 = call ptr @llvm.coro.promise(ptr %4, i32 8, i1 false)
  %20 = load i64, ptr %19, align 8
  %21 = mul i64 %18, 100
  %22 = add i64 %21, %20
  ret i64 %22
}

declare ptr @llvm.coro.noop() #3

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #6

declare void @llvm.coro.resume(ptr)
