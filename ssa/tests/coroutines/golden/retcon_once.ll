define swiftcc { ptr, i64 } @lend(ptr %0, i64 %1) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %2 = call token @llvm.coro.id.retcon.once(i32 128, i32 8, ptr %0, ptr @prototype, ptr @allocate, ptr @release)
  %3 = call ptr @llvm.coro.begin(token %2, ptr null)
  %4 = call i64 (...) @llvm.coro.suspend.retcon.i64(i64 %1)
  %5 = add i64 %1, %4
  %6 = mul i64 %1, %4
  %7 = call token (...) @llvm.coro.end.results(i64 %5, i64 %6)
  call void @llvm.coro.end(ptr %3, i1 false, token %7)
  unreachable
}

declare swiftcc { i64, i64 } @prototype(ptr, i64)

declare swiftcc ptr @allocate(i64)

declare swiftcc void @release(ptr)

declare token @llvm.coro.id.retcon.once(i32, i32, ptr, ptr, ptr, ptr) #1

declare ptr @llvm.coro.begin(token, ptr writeonly) #1

declare i64 @llvm.coro.suspend.retcon.i64(...) #1

declare token @llvm.coro.end.results(...) #1

declare void @llvm.coro.end(ptr, i1, token) #1

define swiftcc i64 @main() #2 section ".text.1" {
frame:
  %0 = alloca [128 x i8], align 8
  br label %entry

entry:
  call void @llvm.memset.p0.i64(ptr align 1 %0, i8 0, i64 128, i1 false)
  %1 = call ptr @llvm.coro.prepare.retcon(ptr @lend)
  %2 = call swiftcc { ptr, i64 } %1(ptr %0, i64 7) #5
  %3 = extractvalue { ptr, i64 } %2, 0
  %4 = extractvalue { ptr, i64 } %2, 1
  %5 = call swiftcc { i64, i64 } %3(ptr %0, i64 5) #5
  %6 = extractvalue { i64, i64 } %5, 0
  %7 = extractvalue { i64, i64 } %5, 1
  %8 = mul i64 %4, 100
  %9 = add i64 %8, %6
  %10 = mul i64 %9, 100
  %11 = add i64 %10, %7
  ret i64 %11
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #3

declare ptr @llvm.coro.prepare.retcon(ptr) #4
