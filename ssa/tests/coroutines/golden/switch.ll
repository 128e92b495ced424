$"layout:8.8.bdc94bce2eda264dbc08dc21994df8a2" = comdat any

@0 = private unnamed_addr constant [8 x i8] c"\01\00\00\00\00\00\00\00", align 8
@"layout:8.8.bdc94bce2eda264dbc08dc21994df8a2" = linkonce_odr constant <{ [24 x i8], ptr, ptr, [8 x i8] }> <{ [24 x i8] c"\08\00\00\00\00\00\00\00\08\00\00\00\00\00\00\00\00\00\00\00\00\08\08\00", ptr null, ptr @0, [8 x i8] zeroinitializer }>, section ".rodata.1", comdat, align 8

define swiftcc ptr @multiples(i64 %0) #0 section ".text.0" {
frame:
  %1 = alloca [8 x i8], align 8
  br label %entry

entry:
  %2 = call token @llvm.coro.id(i32 0, ptr %1, ptr null, ptr null)
  %3 = call i1 @llvm.coro.alloc(token %2)
  br i1 %3, label %alloc, label %begin

alloc:
  %4 = call i64 @llvm.coro.size.i64()
  %5 = call i64 @llvm.coro.align.i64()
  %6 = sub i64 %5, 8
  %7 = add i64 %4, %6
  %8 = lshr i64 %7, 3
  %9 = call swiftcc ptr @runtime.makeslice(ptr @"layout:8.8.bdc94bce2eda264dbc08dc21994df8a2", i64 %8, i64 %8)
  %10 = ptrtoint ptr %9 to i64
  %11 = sub i64 0, %10
  %12 = and i64 %11, %6
  %13 = getelementptr inbounds nuw i8, ptr %9, i64 %12
  br label %begin

begin:
  %14 = phi ptr [ null, %entry ], [ %13, %alloc ]
  %15 = call ptr @llvm.coro.begin(token %2, ptr %14)
  %16 = call ptr @llvm.coro.promise(ptr %15, i32 8, i1 false)
  call void @llvm.memset.p0.i64(ptr align 1 %16, i8 0, i64 8, i1 false)
  store i64 %0, ptr %16, align 8
  %17 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %17, label %suspend [
    i8 0, label %resumed
    i8 1, label %clean
  ]

finish:
  %18 = call i64 @llvm.coro.size.i64()
  %19 = sub i64 %18, 24
  %20 = getelementptr inbounds nuw i8, ptr %15, i64 24
  call void @llvm.memset.p0.i64(ptr align 1 %20, i8 0, i64 %19, i1 false)
  %21 = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %21, label %suspend [
    i8 0, label %trap
    i8 1, label %clean
  ]

clean:
  br label %suspend

suspend:
  call void @llvm.coro.end(ptr %15, i1 false, token none)
  ret ptr %16

resumed:
  %22 = add i64 %0, %0
  store i64 %22, ptr %16, align 8
  %23 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %23, label %suspend [
    i8 0, label %resumed1
    i8 1, label %clean
  ]

resumed1:
  %24 = add i64 %22, %0
  store i64 %24, ptr %16, align 8
  br label %finish

trap:
  unreachable
}

declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #1

declare i1 @llvm.coro.alloc(token) #2

declare i64 @llvm.coro.size.i64() #3

declare i64 @llvm.coro.align.i64() #3

declare swiftcc noalias nonnull ptr @runtime.makeslice(ptr, i64, i64) #4

declare ptr @llvm.coro.begin(token, ptr writeonly) #2

declare ptr @llvm.coro.promise(ptr captures(none), i32, i1) #3

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #5

declare i8 @llvm.coro.suspend(token, i1) #2

declare void @llvm.coro.end(ptr, i1, token) #2

define swiftcc i64 @main() #6 section ".text.2" {
frame:
  br label %entry

entry:
  %0 = call swiftcc ptr @multiples(i64 7) #8
  %1 = call ptr @llvm.coro.promise(ptr %0, i32 8, i1 true)
  br label %block

block:
  %2 = phi i64 [ 0, %entry ], [ %6, %block1 ]
  %3 = call ptr @llvm.coro.promise(ptr %1, i32 8, i1 false)
  %4 = load i64, ptr %3, align 8
  %5 = mul i64 %2, 100
  %6 = add i64 %5, %4
  %7 = call i1 @llvm.coro.done(ptr %1)
  br i1 %7, label %block2, label %block1

block1:
  call void @llvm.coro.resume(ptr %1)
  br label %block

block2:
  call void @llvm.coro.destroy(ptr %1)
  ret i64 %6
}

declare i1 @llvm.coro.done(ptr readonly captures(none)) #7

declare void @llvm.coro.resume(ptr)

declare void @llvm.coro.destroy(ptr)
