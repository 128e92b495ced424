%0 = type <{ [16 x i8] }>
%1 = type <{ ptr, [8 x i8], ptr, [8 x i8] }>
%2 = type <{ ptr }>
%3 = type <{ ptr, [16 x i8] }>
%4 = type <{ [12 x i8] }>
%5 = type <{ [16 x i8] }>

@p.Late = global %0 zeroinitializer, section ".bss.2", align 8
@p.Names = global %1 <{ ptr @0, [8 x i8] c"\01\00\00\00\00\00\00\00", ptr @1, [8 x i8] c"\02\00\00\00\00\00\00\00" }>, section ".data.goptr.3", align 8
@p.Pointer = global %2 <{ ptr getelementptr (i8, ptr @p.Names, i64 16) }>, section ".data.goptr.4", align 8
@p.Table = global %3 <{ ptr @"p.static\C2\B74", [16 x i8] c"\06\00\00\00\00\00\00\00\06\00\00\00\00\00\00\00" }>, section ".data.goptr.5", align 8
@"p.static\C2\B74" = internal global %4 <{ [12 x i8] c"\01\00\02\00\00\00\00\00\00\00\03\00" }>, section ".data.6", align 2
@"p.static\C2\B76" = internal global %5 <{ [16 x i8] c"\01\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00" }>, section ".data.8", align 8
@0 = private unnamed_addr constant [2 x i8] c"a\00", align 1
@1 = private unnamed_addr constant [3 x i8] c"bc\00", align 1

define swiftcc i64 @p.compute() #0 section ".text.0" {
frame:
  br label %entry

entry:
  ret i64 7
}

define swiftcc void @p.init() #1 section ".text.1" {
frame:
  br label %entry

entry:
  %0 = call swiftcc i64 @p.compute() #3
  %1 = icmp ne ptr getelementptr (i8, ptr @"p.static\C2\B76", i64 8), null
  br i1 %1, label %ok, label %nil, !make.implicit !1

nil:
  call swiftcc void @runtime.panicmem()
  unreachable

ok:
  store i64 %0, ptr getelementptr (i8, ptr @"p.static\C2\B76", i64 8), align 8
  %2 = load i64, ptr @"p.static\C2\B76", align 8
  %3 = load i64, ptr getelementptr inbounds nuw (i8, ptr @"p.static\C2\B76", i64 8), align 8
  store i64 %2, ptr @p.Late, align 8
  store i64 %3, ptr getelementptr inbounds nuw (i8, ptr @p.Late, i64 8), align 8
  ret void
}

declare swiftcc void @runtime.panicmem() #2

attributes #0 = { noinline noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #2 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }
attributes #3 = { nomerge }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{}
