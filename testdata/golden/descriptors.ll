%0 = type <{ [24 x i8], ptr, ptr, i32, i32, i32, [12 x i8], i32, i32, i32, i32 }>
%1 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8], ptr, i32, [12 x i8], i32, i32, i32, i32 }>
%2 = type <{ [24 x i8], ptr, ptr, i32, [12 x i8], ptr }>
%3 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8] }>

$"equal:8 bytes" = comdat any

$"equal:1 bytes" = comdat any

$"equal:float64" = comdat any

$"type:func() bool" = comdat any

$"type:bool" = comdat any

@"type:p.Celsius" = constant %0 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\A8\8164\05\08\08\0E", ptr @8, ptr null, i32 trunc (i64 sub (i64 ptrtoint (ptr @9 to i64), i64 ptrtoint (ptr @"type:p.Celsius" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"type:*p.Celsius" to i64), i64 ptrtoint (ptr @"type:p.Celsius" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @3 to i64), i64 ptrtoint (ptr @"type:p.Celsius" to i64)) to i32), [12 x i8] c"\01\00\01\00\10\00\00\00\00\00\00\00", i32 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @4, i64 1) to i64), i64 ptrtoint (ptr @"type:p.Celsius" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"type:func() bool" to i64), i64 ptrtoint (ptr @"type:p.Celsius" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"p.(*Celsius).Freezing" to i64), i64 ptrtoint (ptr @"type:p.Celsius" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @p.Celsius.Freezing to i64), i64 ptrtoint (ptr @"type:p.Celsius" to i64)) to i32) }>, section ".rodata.9", align 8
@"type:*p.Celsius" = constant %1 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\08\00\00\00\00\00\00\00\DFzh\D5)\08\08\16", ptr @0, ptr @1, i32 trunc (i64 sub (i64 ptrtoint (ptr @2 to i64), i64 ptrtoint (ptr @"type:*p.Celsius" to i64)) to i32), [4 x i8] zeroinitializer, ptr @"type:p.Celsius", i32 trunc (i64 sub (i64 ptrtoint (ptr @3 to i64), i64 ptrtoint (ptr @"type:*p.Celsius" to i64)) to i32), [12 x i8] c"\01\00\01\00\10\00\00\00\00\00\00\00", i32 trunc (i64 sub (i64 ptrtoint (ptr @4 to i64), i64 ptrtoint (ptr @"type:*p.Celsius" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"type:func() bool" to i64), i64 ptrtoint (ptr @"type:*p.Celsius" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"p.(*Celsius).Freezing" to i64), i64 ptrtoint (ptr @"type:*p.Celsius" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"p.(*Celsius).Freezing" to i64), i64 ptrtoint (ptr @"type:*p.Celsius" to i64)) to i32) }>, section ".rodata.2", align 8
@0 = private unnamed_addr constant ptr @"equal:8 bytes", section ".rodata.1", align 8
@1 = private unnamed_addr constant [8 x i8] c"\01\00\00\00\00\00\00\00", align 8
@2 = private unnamed_addr constant [13 x i8] c"\81\0A*p.Celsius\00", align 2
@3 = private unnamed_addr constant [4 x i8] c"\80\01p\00", align 2
@4 = private unnamed_addr constant [11 x i8] c"\81\08Freezing\00", align 2
@"type:func() bool" = linkonce_odr constant %2 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\08\00\00\00\00\00\00\00\06\DA?w \08\08\13", ptr null, ptr @1, i32 trunc (i64 sub (i64 ptrtoint (ptr @5 to i64), i64 ptrtoint (ptr @"type:func() bool" to i64)) to i32), [12 x i8] c"\00\00\00\00\00\00\01\00\00\00\00\00", ptr @"type:bool" }>, section ".rodata.3", comdat, align 8
@5 = private unnamed_addr constant [14 x i8] c"\80\0Bfunc() bool\00", align 2
@"type:bool" = linkonce_odr constant %3 <{ [24 x i8] c"\01\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\1C\CC \0A\0C\01\01\01", ptr @6, ptr null, i32 trunc (i64 sub (i64 ptrtoint (ptr @7 to i64), i64 ptrtoint (ptr @"type:bool" to i64)) to i32), [4 x i8] zeroinitializer }>, section ".rodata.6", comdat, align 8
@6 = private unnamed_addr constant ptr @"equal:1 bytes", section ".rodata.5", align 8
@7 = private unnamed_addr constant [7 x i8] c"\80\04bool\00", align 2
@8 = private unnamed_addr constant ptr @"equal:float64", section ".rodata.8", align 8
@9 = private unnamed_addr constant [12 x i8] c"\81\09p.Celsius\00", align 2
@10 = private unnamed_addr constant [10 x i8] c"p.Celsius\00", align 1
@11 = private unnamed_addr constant [9 x i8] c"Freezing\00", align 1

define swiftcc i1 @p.Celsius.Freezing(double %0) #0 section ".text.10" {
frame:
  br label %entry

entry:
  %1 = fcmp ole double %0, 0.000000e+00
  ret i1 %1
}

define swiftcc i1 @"p.(*Celsius).Freezing"(ptr %0) #0 section ".text.11" {
frame:
  br label %entry

entry:
  %1 = icmp ne ptr %0, null
  br i1 %1, label %ok, label %nil

nil:
  call swiftcc void @runtime.panicNilReceiver(ptr @10, i64 9, ptr @11, i64 8)
  unreachable

ok:
  %2 = icmp ne ptr %0, null
  br i1 %2, label %ok2, label %nil1, !make.implicit !1

nil1:
  call swiftcc void @runtime.panicmem()
  unreachable

ok2:
  %3 = load double, ptr %0, align 8, !tbaa !2
  %4 = fcmp ole double %3, 0.000000e+00
  ret i1 %4
}

define linkonce_odr swiftcc i1 @"equal:8 bytes"(ptr %0, ptr %1) #0 section ".text.0" comdat {
frame:
  br label %entry

entry:
  %2 = call i32 @bcmp(ptr %0, ptr %1, i64 8)
  %3 = icmp eq i32 %2, 0
  ret i1 %3
}

declare i32 @bcmp(ptr, ptr, i64)

define linkonce_odr swiftcc i1 @"equal:1 bytes"(ptr %0, ptr %1) #0 section ".text.4" comdat {
frame:
  br label %entry

entry:
  %2 = call i32 @bcmp(ptr %0, ptr %1, i64 1)
  %3 = icmp eq i32 %2, 0
  ret i1 %3
}

define linkonce_odr swiftcc i1 @"equal:float64"(ptr %0, ptr %1) #0 section ".text.7" comdat {
frame:
  br label %entry

entry:
  %2 = load double, ptr %0, align 8, !tbaa !2
  %3 = load double, ptr %1, align 8, !tbaa !2
  %4 = fcmp oeq double %2, %3
  ret i1 %4
}

declare swiftcc void @runtime.panicNilReceiver(ptr, i64, ptr, i64) #1

declare swiftcc void @runtime.panicmem() #1

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { cold nomerge noreturn nounwind memory(read, inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{}
!2 = !{!3, !3, i64 0}
!3 = !{!"number", !4, i64 0}
!4 = !{!"go"}
