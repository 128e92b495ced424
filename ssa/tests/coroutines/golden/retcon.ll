define swiftcc { ptr, i64 } @combine(ptr %0, i64 %1) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %2 = call token @llvm.coro.id.retcon(i32 128, i32 8, ptr %0, ptr @prototype, ptr @allocate, ptr @release)
  %3 = call ptr @llvm.coro.begin(token %2, ptr null)
  %4 = call i64 (...) @llvm.coro.suspend.retcon.i64(i64 %1)
  %5 = add i64 %1, %4
  %6 = call i64 (...) @llvm.coro.suspend.retcon.i64(i64 %5)
  %7 = mul i64 %1, %4
  %8 = call i64 (...) @llvm.coro.suspend.retcon.i64(i64 %7)
  call void @llvm.coro.end(ptr %3, i1 false, token none)
  unreachable
}

declare swiftcc { ptr, i64 } @prototype(ptr, i64)

declare swiftcc ptr @allocate(i64)

declare swiftcc void @release(ptr)

declare token @llvm.coro.id.retcon(i32, i32, ptr, ptr, ptr, ptr) #1

declare ptr @llvm.coro.begin(token, ptr writeonly) #1

declare i64 @llvm.coro.suspend.retcon.i64(...) #1

declare void @llvm.coro.end(ptr, i1, token) #1

define swiftcc i64 @main() #2 section ".text.1" {
frame:
  %0 = alloca [128 x i8], align 8
  br label %entry

entry:
  call void @llvm.memset.p0.i64(ptr align 1 %0, i8 0, i64 128, i1 false)
  %1 = call ptr @llvm.coro.prepare.retcon(ptr @combine)
  %2 = call swiftcc { ptr, i64 } %1(ptr %0, i64 7) #5
  %3 = extractvalue { ptr, i64 } %2, 0
  %4 = extractvalue { ptr, i64 } %2, 1
  %5 = add i64 0, %4
  %6 = call swiftcc { ptr, i64 } %3(ptr %0, i64 5) #5
  %7 = extractvalue { ptr, i64 } %6, 0
  %8 = extractvalue { ptr, i64 } %6, 1
  %9 = mul i64 %5, 100
  %10 = add i64 %9, %8
  %11 = call swiftcc { ptr, i64 } %7(ptr %0, i64 5) #5
  %12 = extractvalue { ptr, i64 } %11, 0
  %13 = extractvalue { ptr, i64 } %11, 1
  %14 = mul i64 %10, 100
  %15 = add i64 %14, %13
  %16 = call swiftcc { ptr, i64 } %12(ptr %0, i64 5) #5
  %17 = extractvalue { ptr, i64 } %16, 0
  %18 = extractvalue { ptr, i64 } %16, 1
  %19 = ptrtoint ptr %17 to i64
  %20 = mul i64 %15, 100
  %21 = add i64 %20, %19
  ret i64 %21
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #3

declare ptr @llvm.coro.prepare.retcon(ptr) #4
