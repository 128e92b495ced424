%0 = type <{ i32, i32 }>

@"multiply\C2\B7async" = global %0 <{ i32 trunc (i64 sub (i64 ptrtoint (ptr @multiply to i64), i64 ptrtoint (ptr @"multiply\C2\B7async" to i64)) to i32), i32 16 }>, section ".data.3", align 4

define swiftcc ptr @identity(ptr %0) #0 section ".text.0" {
frame:
  br label %entry

entry:
  ret ptr %0
}

define swiftcc void @publish(ptr %0, ptr %1, i64 %2) #0 section ".text.1" {
frame:
  br label %entry

entry:
  store ptr %1, ptr %0, align 8, !tbaa !1
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 8
  store i64 %2, ptr %3, align 8
  ret void
}

define swiftcc void @multiply(i64 %0, ptr %1) #1 section ".text.2" {
frame:
  br label %entry

entry:
  %2 = call token @llvm.coro.id.async(i32 16, i32 8, i32 1, ptr @"multiply\C2\B7async")
  %3 = call ptr @llvm.coro.begin(token %2, ptr null)
  %4 = call ptr @llvm.coro.async.resume()
  %5 = call { ptr, i64 } (i32, ptr, ptr, ...) @llvm.coro.suspend.async.sl_p0i64s(i32 0, ptr %4, ptr @identity, ptr @publish, ptr %1, ptr %4, i64 %0)
  %6 = extractvalue { ptr, i64 } %5, 0
  %7 = extractvalue { ptr, i64 } %5, 1
  %8 = mul i64 %0, %7
  call void (ptr, i1, ...) @llvm.coro.end.async(ptr %3, i1 false, ptr @publish, ptr %6, ptr null, i64 %8)
  unreachable
}

declare token @llvm.coro.id.async(i32, i32, i32, ptr) #2

declare ptr @llvm.coro.begin(token, ptr writeonly) #2

declare ptr @llvm.coro.async.resume() #3

declare { ptr, i64 } @llvm.coro.suspend.async.sl_p0i64s(i32, ptr, ptr, ...) #3

declare void @llvm.coro.end.async(ptr, i1, ...) #2

define swiftcc i64 @main() #0 section ".text.4" {
frame:
  br label %entry

entry:
  %0 = load i32, ptr getelementptr inbounds nuw (i8, ptr @"multiply\C2\B7async", i64 4), align 4, !tbaa !4
  %1 = zext i32 %0 to i64
  %2 = call swiftcc ptr @allocate(i64 %1) #5
  %3 = call ptr @llvm.coro.prepare.async(ptr @multiply)
  call swiftcc void %3(i64 7, ptr %2) #5
  %4 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %5 = load i64, ptr %4, align 8
  %6 = mul i64 %1, 100
  %7 = add i64 %6, %5
  %8 = load ptr, ptr %2, align 8, !tbaa !1
  call swiftcc void %8(ptr %2, i64 5) #5
  %9 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %10 = load i64, ptr %9, align 8
  %11 = mul i64 %7, 100
  %12 = add i64 %11, %10
  ret i64 %12
}

declare swiftcc ptr @allocate(i64)

declare ptr @llvm.coro.prepare.async(ptr) #4
