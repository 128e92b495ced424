define swiftcc i32 @p.Divide(i32 %0, i32 %1) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %2 = icmp ne i32 %1, 0
  br i1 %2, label %ok, label %fault

fault:
  call swiftcc void @runtime.panicFault(i64 0)
  unreachable

ok:
  %3 = icmp eq i32 %1, -1
  br i1 %3, label %then, label %else, !prof !1

then:
  %4 = sub i32 0, %0
  br label %join

else:
  %5 = sdiv i32 %0, %1
  br label %join

join:
  %6 = phi i32 [ %4, %then ], [ %5, %else ]
  ret i32 %6
}

define swiftcc i8 @p.Shift(i8 zeroext %0, i64 %1) #0 section ".text.1" {
frame:
  br label %entry

entry:
  %2 = icmp slt i64 %1, 0
  %3 = xor i1 %2, true
  br i1 %3, label %ok, label %fault

fault:
  call swiftcc void @runtime.panicFault(i64 1)
  unreachable

ok:
  %4 = icmp ult i64 %1, 8
  %5 = trunc i64 %1 to i8
  %6 = shl i8 %0, %5
  %7 = select i1 %4, i8 %6, i8 0
  ret i8 %7
}

define swiftcc i16 @p.Truncate(double %0) #0 section ".text.2" {
frame:
  br label %entry

entry:
  %1 = insertelement <2 x double> poison, double %0, i64 0
  %2 = call i32 @llvm.x86.sse2.cvttsd2si(<2 x double> %1)
  %3 = trunc i32 %2 to i16
  ret i16 %3
}

declare swiftcc void @runtime.panicFault(i64) #1

declare i32 @llvm.x86.sse2.cvttsd2si(<2 x double>) #2

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(none) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!"branch_weights", i32 1, i32 2000}
