%0 = type <{ [24 x i8], ptr, ptr, i32, i32, ptr, ptr, [16 x i8], i32, [12 x i8], ptr, ptr, [8 x i8], ptr, ptr, [8 x i8] }>
%1 = type <{ [24 x i8], ptr, ptr, i32, i32, ptr, ptr, [16 x i8], i32, [12 x i8], ptr, ptr, [8 x i8], ptr, ptr, [8 x i8], ptr, ptr, [8 x i8] }>
%2 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8], ptr }>
%3 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8], ptr }>
%4 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8] }>
%5 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8] }>
%6 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8] }>

$"equal:8 bytes" = comdat any

$"equal:struct { p.width float64; p.height float64; p.depth float64 }" = comdat any

$"equal:float64" = comdat any

$"equal:struct { p.weight float32; p.count int8 }" = comdat any

$"equal:1 bytes" = comdat any

$"equal:float32" = comdat any

$"callC:weigh:2:func(p.pair, p.box, int32, float64) p.box" = comdat any

$"type:float64" = comdat any

$"type:float32" = comdat any

$"type:int8" = comdat any

@"type:p.pair" = constant %0 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00{\C6\85~\05\04\04\19", ptr @12, ptr null, i32 trunc (i64 sub (i64 ptrtoint (ptr @13 to i64), i64 ptrtoint (ptr @"type:p.pair" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"type:*p.pair" to i64), i64 ptrtoint (ptr @"type:p.pair" to i64)) to i32), ptr @6, ptr getelementptr (i8, ptr @"type:p.pair", i64 96), [16 x i8] c"\02\00\00\00\00\00\00\00\02\00\00\00\00\00\00\00", i32 trunc (i64 sub (i64 ptrtoint (ptr @6 to i64), i64 ptrtoint (ptr @"type:p.pair" to i64)) to i32), [12 x i8] c"\00\00\00\00@\00\00\00\00\00\00\00", ptr @14, ptr @"type:float32", [8 x i8] zeroinitializer, ptr @15, ptr @"type:int8", [8 x i8] c"\04\00\00\00\00\00\00\00" }>, section ".data.rel.ro.12", align 8
@"type:p.box" = constant %1 <{ [24 x i8] c"\18\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00Y\80\E7g\05\08\08\19", ptr @4, ptr null, i32 trunc (i64 sub (i64 ptrtoint (ptr @5 to i64), i64 ptrtoint (ptr @"type:p.box" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"type:*p.box" to i64), i64 ptrtoint (ptr @"type:p.box" to i64)) to i32), ptr @6, ptr getelementptr (i8, ptr @"type:p.box", i64 96), [16 x i8] c"\03\00\00\00\00\00\00\00\03\00\00\00\00\00\00\00", i32 trunc (i64 sub (i64 ptrtoint (ptr @6 to i64), i64 ptrtoint (ptr @"type:p.box" to i64)) to i32), [12 x i8] c"\00\00\00\00X\00\00\00\00\00\00\00", ptr @7, ptr @"type:float64", [8 x i8] zeroinitializer, ptr @8, ptr @"type:float64", [8 x i8] c"\08\00\00\00\00\00\00\00", ptr @9, ptr @"type:float64", [8 x i8] c"\10\00\00\00\00\00\00\00" }>, section ".data.rel.ro.6", align 8
@"type:*p.pair" = constant %2 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\08\00\00\00\00\00\00\00=eD\0F(\08\08\16", ptr @0, ptr @1, i32 trunc (i64 sub (i64 ptrtoint (ptr @3 to i64), i64 ptrtoint (ptr @"type:*p.pair" to i64)) to i32), [4 x i8] zeroinitializer, ptr @"type:p.pair" }>, section ".data.rel.ro.3", align 8
@"type:*p.box" = constant %3 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\08\00\00\00\00\00\00\00\F7\A6r\15(\08\08\16", ptr @0, ptr @1, i32 trunc (i64 sub (i64 ptrtoint (ptr @2 to i64), i64 ptrtoint (ptr @"type:*p.box" to i64)) to i32), [4 x i8] zeroinitializer, ptr @"type:p.box" }>, section ".data.rel.ro.2", align 8
@0 = private unnamed_addr constant ptr @"equal:8 bytes", section ".data.rel.ro.1", align 8
@1 = private unnamed_addr constant [8 x i8] c"\01\00\00\00\00\00\00\00", align 8
@2 = private unnamed_addr constant [9 x i8] c"\80\06*p.box\00", align 2
@3 = private unnamed_addr constant [10 x i8] c"\80\07*p.pair\00", align 2
@4 = private unnamed_addr constant ptr @"equal:struct { p.width float64; p.height float64; p.depth float64 }", section ".data.rel.ro.5", align 8
@5 = private unnamed_addr constant [8 x i8] c"\80\05p.box\00", align 2
@6 = private unnamed_addr constant [4 x i8] c"\80\01p\00", align 2
@7 = private unnamed_addr constant [8 x i8] c"\80\05width\00", align 2
@"type:float64" = linkonce_odr constant %4 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00+L\DC\F7\04\08\08\0E", ptr @10, ptr null, i32 trunc (i64 sub (i64 ptrtoint (ptr @11 to i64), i64 ptrtoint (ptr @"type:float64" to i64)) to i32), [4 x i8] zeroinitializer }>, section ".data.rel.ro.9", comdat, align 8
@8 = private unnamed_addr constant [9 x i8] c"\80\06height\00", align 2
@9 = private unnamed_addr constant [8 x i8] c"\80\05depth\00", align 2
@10 = private unnamed_addr constant ptr @"equal:float64", section ".data.rel.ro.8", align 8
@11 = private unnamed_addr constant [10 x i8] c"\80\07float64\00", align 2
@12 = private unnamed_addr constant ptr @"equal:struct { p.weight float32; p.count int8 }", section ".data.rel.ro.11", align 8
@13 = private unnamed_addr constant [9 x i8] c"\80\06p.pair\00", align 2
@14 = private unnamed_addr constant [9 x i8] c"\80\06weight\00", align 2
@"type:float32" = linkonce_odr constant %5 <{ [24 x i8] c"\04\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\F9po9\04\04\04\0D", ptr @18, ptr null, i32 trunc (i64 sub (i64 ptrtoint (ptr @19 to i64), i64 ptrtoint (ptr @"type:float32" to i64)) to i32), [4 x i8] zeroinitializer }>, section ".data.rel.ro.18", comdat, align 8
@15 = private unnamed_addr constant [8 x i8] c"\80\05count\00", align 2
@"type:int8" = linkonce_odr constant %6 <{ [24 x i8] c"\01\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\904\8F\FB\0C\01\01\03", ptr @16, ptr null, i32 trunc (i64 sub (i64 ptrtoint (ptr @17 to i64), i64 ptrtoint (ptr @"type:int8" to i64)) to i32), [4 x i8] zeroinitializer }>, section ".data.rel.ro.15", comdat, align 8
@16 = private unnamed_addr constant ptr @"equal:1 bytes", section ".data.rel.ro.14", align 8
@17 = private unnamed_addr constant [7 x i8] c"\80\04int8\00", align 2
@18 = private unnamed_addr constant ptr @"equal:float32", section ".data.rel.ro.17", align 8
@19 = private unnamed_addr constant [10 x i8] c"\80\07float32\00", align 2

define swiftcc double @p.Weigh(float %0, i8 signext %1, double %2, double %3, double %4) #0 section ".text.19" {
frame:
  %5 = alloca [80 x i8], align 8
  br label %entry

entry:
  %6 = getelementptr inbounds nuw i8, ptr %5, i64 8
  store float %0, ptr %6, align 4, !tbaa !1
  %7 = getelementptr inbounds nuw i8, ptr %6, i64 4
  store i8 %1, ptr %7, align 1, !tbaa !1
  %8 = getelementptr inbounds nuw i8, ptr %5, i64 16
  store double %2, ptr %8, align 8, !tbaa !1
  %9 = getelementptr inbounds nuw i8, ptr %8, i64 8
  store double %3, ptr %9, align 8, !tbaa !1
  %10 = getelementptr inbounds nuw i8, ptr %8, i64 16
  store double %4, ptr %10, align 8, !tbaa !1
  %11 = getelementptr inbounds nuw i8, ptr %5, i64 40
  store i32 1, ptr %11, align 4, !tbaa !1
  %12 = getelementptr inbounds nuw i8, ptr %5, i64 48
  store double 2.500000e+00, ptr %12, align 8, !tbaa !1
  %13 = call swiftcc i64 @runtime.cgocall(ptr @"callC:weigh:2:func(p.pair, p.box, int32, float64) p.box", ptr %5)
  %14 = getelementptr inbounds nuw i8, ptr %5, i64 56
  %15 = load double, ptr %14, align 8, !tbaa !1
  %16 = getelementptr inbounds nuw i8, ptr %14, i64 8
  %17 = load double, ptr %16, align 8, !tbaa !1
  %18 = getelementptr inbounds nuw i8, ptr %14, i64 16
  %19 = load double, ptr %18, align 8, !tbaa !1
  ret double %19
}

define swiftcc { i32, i64 } @p.Truncate(double %0) #0 section ".text.21" {
frame:
  br label %entry

entry:
  %1 = insertelement <2 x double> poison, double %0, i64 0
  %2 = call i32 @llvm.x86.sse2.cvttsd2si(<2 x double> %1)
  %3 = insertelement <2 x double> poison, double %0, i64 0
  %4 = call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> %3)
  %5 = fsub double %0, 0x43E0000000000000
  %6 = insertelement <2 x double> poison, double %5, i64 0
  %7 = call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> %6)
  %8 = or i64 %7, -9223372036854775808
  %9 = fcmp olt double %0, 0x43E0000000000000
  %10 = select i1 %9, i64 %4, i64 %8
  %mrv = insertvalue { i32, i64 } poison, i32 %2, 0
  %mrv1 = insertvalue { i32, i64 } %mrv, i64 %10, 1
  ret { i32, i64 } %mrv1
}

define swiftcc void @p.Deferring(ptr %0) #0 section ".text.22" {
frame:
  %1 = alloca [24 x i8], align 8
  %2 = alloca [168 x i8], align 8
  br label %entry

entry:
  %3 = getelementptr inbounds nuw i8, ptr %1, i64 8
  store ptr null, ptr %3, align 8
  %4 = getelementptr inbounds nuw i8, ptr %1, i64 16
  store ptr null, ptr %4, align 8
  %5 = call ptr asm sideeffect "movq %gs:48, $0\0Amovq 16($0), $0", "=r"() #6
  %6 = load ptr, ptr %5, align 8
  store ptr %6, ptr %1, align 8
  store ptr %1, ptr %5, align 8
  %7 = getelementptr inbounds nuw i8, ptr %1, i64 16
  store ptr %2, ptr %7, align 8
  %8 = call swiftcc i1 @runtime.markResume(ptr %2) #7
  br i1 %8, label %recovered, label %ok, !prof !4

block:
  %9 = phi i64 [ 0, %ok ], [ %10, %block ]
  call swiftcc void @runtime.deferOnHeap(ptr %1, ptr %0)
  %10 = add i64 %9, 1
  %11 = icmp slt i64 %10, 2
  br i1 %11, label %block, label %block1

block1:
  call swiftcc void @runtime.runDefers(ptr %1)
  %12 = call ptr asm sideeffect "movq %gs:48, $0\0Amovq 16($0), $0", "=r"() #6
  %13 = load ptr, ptr %1, align 8
  store ptr %13, ptr %12, align 8
  ret void

block2:
  ret void

recovered:
  call swiftcc void @runtime.runDefers(ptr %1)
  %14 = call ptr asm sideeffect "movq %gs:48, $0\0Amovq 16($0), $0", "=r"() #6
  %15 = load ptr, ptr %1, align 8
  store ptr %15, ptr %14, align 8
  br label %block2

ok:
  br i1 true, label %block, label %block1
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

define linkonce_odr swiftcc i1 @"equal:struct { p.width float64; p.height float64; p.depth float64 }"(ptr %0, ptr %1) #0 section ".text.4" comdat {
frame:
  br label %entry

entry:
  %2 = load double, ptr %0, align 8, !tbaa !1
  %3 = load double, ptr %1, align 8, !tbaa !1
  %4 = fcmp oeq double %2, %3
  br i1 %4, label %then, label %else

then:
  %5 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %6 = getelementptr inbounds nuw i8, ptr %1, i64 8
  %7 = load double, ptr %5, align 8, !tbaa !1
  %8 = load double, ptr %6, align 8, !tbaa !1
  %9 = fcmp oeq double %7, %8
  br label %join

else:
  br label %join

join:
  %10 = phi i1 [ %9, %then ], [ false, %else ]
  br i1 %10, label %then1, label %else2

then1:
  %11 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %12 = getelementptr inbounds nuw i8, ptr %1, i64 16
  %13 = load double, ptr %11, align 8, !tbaa !1
  %14 = load double, ptr %12, align 8, !tbaa !1
  %15 = fcmp oeq double %13, %14
  br label %join3

else2:
  br label %join3

join3:
  %16 = phi i1 [ %15, %then1 ], [ false, %else2 ]
  ret i1 %16
}

define linkonce_odr swiftcc i1 @"equal:float64"(ptr %0, ptr %1) #0 section ".text.7" comdat {
frame:
  br label %entry

entry:
  %2 = load double, ptr %0, align 8, !tbaa !1
  %3 = load double, ptr %1, align 8, !tbaa !1
  %4 = fcmp oeq double %2, %3
  ret i1 %4
}

define linkonce_odr swiftcc i1 @"equal:struct { p.weight float32; p.count int8 }"(ptr %0, ptr %1) #0 section ".text.10" comdat {
frame:
  br label %entry

entry:
  %2 = load float, ptr %0, align 4, !tbaa !1
  %3 = load float, ptr %1, align 4, !tbaa !1
  %4 = fcmp oeq float %2, %3
  br i1 %4, label %then, label %else

then:
  %5 = getelementptr inbounds nuw i8, ptr %0, i64 4
  %6 = getelementptr inbounds nuw i8, ptr %1, i64 4
  %7 = call i32 @bcmp(ptr %5, ptr %6, i64 1)
  %8 = icmp eq i32 %7, 0
  br label %join

else:
  br label %join

join:
  %9 = phi i1 [ %8, %then ], [ false, %else ]
  ret i1 %9
}

define linkonce_odr swiftcc i1 @"equal:1 bytes"(ptr %0, ptr %1) #0 section ".text.13" comdat {
frame:
  br label %entry

entry:
  %2 = call i32 @bcmp(ptr %0, ptr %1, i64 1)
  %3 = icmp eq i32 %2, 0
  ret i1 %3
}

define linkonce_odr swiftcc i1 @"equal:float32"(ptr %0, ptr %1) #0 section ".text.16" comdat {
frame:
  br label %entry

entry:
  %2 = load float, ptr %0, align 4, !tbaa !1
  %3 = load float, ptr %1, align 4, !tbaa !1
  %4 = fcmp oeq float %2, %3
  ret i1 %4
}

define linkonce_odr void @"callC:weigh:2:func(p.pair, p.box, int32, float64) p.box"(ptr %0) #1 section ".text.20" comdat {
entry:
  %1 = getelementptr inbounds nuw i8, ptr %0, i64 56
  %2 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %3 = load i64, ptr %2, align 1
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 40
  %5 = load i32, ptr %4, align 1
  %6 = sext i32 %5 to i64
  %7 = getelementptr inbounds nuw i8, ptr %0, i64 48
  %8 = load i64, ptr %7, align 1
  %9 = bitcast i64 %8 to double
  %10 = alloca [24 x i8], align 8
  %11 = getelementptr inbounds nuw i8, ptr %0, i64 16
  call void @llvm.memmove.p0.p0.i64(ptr align 1 %10, ptr align 1 %11, i64 24, i1 false)
  call void (ptr, i64, i64, double, ptr, ...) @weigh(ptr sret([24 x i8]) %1, i64 %3, i64 %6, double %9, ptr byval([24 x i8]) align 8 %10) #8
  ret void
}

declare void @weigh()

declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) #2

declare swiftcc i64 @runtime.cgocall(ptr, ptr) #3

declare i32 @llvm.x86.sse2.cvttsd2si(<2 x double>) #4

declare i64 @llvm.x86.sse2.cvttsd2si64(<2 x double>) #4

declare swiftcc i1 @runtime.markResume(ptr) #5

declare swiftcc void @runtime.runDefers(ptr) #3

declare swiftcc void @runtime.deferOnHeap(ptr, ptr) #3

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nounwind "runs-on-c-stack" }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nomerge nounwind }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(none) }
attributes #5 = { nomerge nounwind returns_twice }
attributes #6 = { memory(inaccessiblemem: read) }
attributes #7 = { returns_twice }
attributes #8 = { nobuiltin }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"number", !3, i64 0}
!3 = !{!"go"}
!4 = !{!"branch_weights", i32 1, i32 2000}
