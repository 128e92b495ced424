%0 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8], ptr, ptr, ptr, ptr, [32 x i8] }>
%1 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8] }>
%2 = type <{ [24 x i8], ptr, ptr, i32, [4 x i8] }>

$"equal:8 bytes" = comdat any

$"equal:string" = comdat any

$"type:map[string]int" = comdat any

$"type:string" = comdat any

$"type:int" = comdat any

$"layout:200.8.c16ec221d7f17576dff4a1c07dd5a881" = comdat any

@"type:map[string]int" = linkonce_odr constant %0 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\08\00\00\00\00\00\00\00\81\B7\ED\FA \08\08\15", ptr null, ptr @0, i32 trunc (i64 sub (i64 ptrtoint (ptr @1 to i64), i64 ptrtoint (ptr @"type:map[string]int" to i64)) to i32), [4 x i8] zeroinitializer, ptr @"type:string", ptr @"type:int", ptr @"layout:200.8.c16ec221d7f17576dff4a1c07dd5a881", ptr @3, [32 x i8] c"\C8\00\00\00\00\00\00\00\18\00\00\00\00\00\00\00\10\00\00\00\00\00\00\00\01\00\00\00\00\00\00\00" }>, section ".rodata.4", comdat, align 8
@0 = private unnamed_addr constant [8 x i8] c"\01\00\00\00\00\00\00\00", align 8
@1 = private unnamed_addr constant [17 x i8] c"\80\0Emap[string]int\00", align 2
@"type:string" = linkonce_odr constant %1 <{ [24 x i8] c"\10\00\00\00\00\00\00\00\08\00\00\00\00\00\00\00F\19\AD\D8\04\08\08\18", ptr @6, ptr @0, i32 trunc (i64 sub (i64 ptrtoint (ptr @7 to i64), i64 ptrtoint (ptr @"type:string" to i64)) to i32), [4 x i8] zeroinitializer }>, section ".rodata.10", comdat, align 8
@"type:int" = linkonce_odr constant %2 <{ [24 x i8] c"\08\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00`\1C!\97\0C\08\08\02", ptr @4, ptr null, i32 trunc (i64 sub (i64 ptrtoint (ptr @5 to i64), i64 ptrtoint (ptr @"type:int" to i64)) to i32), [4 x i8] zeroinitializer }>, section ".rodata.7", comdat, align 8
@2 = private unnamed_addr constant [8 x i8] c"\92$I\00\00\00\00\00", align 8
@"layout:200.8.c16ec221d7f17576dff4a1c07dd5a881" = linkonce_odr constant <{ [24 x i8], ptr, ptr, [8 x i8] }> <{ [24 x i8] c"\C8\00\00\00\00\00\00\00\B8\00\00\00\00\00\00\00\00\00\00\00\00\08\08\00", ptr null, ptr @2, [8 x i8] zeroinitializer }>, section ".rodata.2", comdat, align 8
@3 = private unnamed_addr constant ptr @runtime.strhash, section ".rodata.3", align 8
@4 = private unnamed_addr constant ptr @"equal:8 bytes", section ".rodata.6", align 8
@5 = private unnamed_addr constant [6 x i8] c"\80\03int\00", align 2
@6 = private unnamed_addr constant ptr @"equal:string", section ".rodata.9", align 8
@7 = private unnamed_addr constant [9 x i8] c"\80\06string\00", align 2

define swiftcc void @p.Count(ptr %0, ptr %1, i64 range(i64 0, -9223372036854775808) %2) #0 section ".text.0" {
frame:
  br label %entry

entry:
  %3 = call swiftcc ptr @runtime.mapAssignString(ptr @"type:map[string]int", ptr %0, ptr %1, i64 %2)
  %4 = load i64, ptr %3, align 8
  %5 = add i64 %4, 1
  store i64 %5, ptr %3, align 8
  ret void
}

define swiftcc i64 @p.Find(ptr %0, ptr %1, i64 range(i64 0, -9223372036854775808) %2, i64 range(i64 0, -9223372036854775808) %3) #0 section ".text.1" {
frame:
  br label %entry

entry:
  %4 = call swiftcc { ptr, i1 } @runtime.mapFindString(ptr @"type:map[string]int", ptr %0, ptr %1, i64 %2)
  %5 = extractvalue { ptr, i1 } %4, 0
  %6 = extractvalue { ptr, i1 } %4, 1
  br i1 %6, label %then, label %else

then:
  %7 = load i64, ptr %5, align 8
  br label %join

else:
  br label %join

join:
  %8 = phi i64 [ %7, %then ], [ 0, %else ]
  ret i64 %8
}

declare swiftcc ptr @runtime.mapAssignString(ptr, ptr, ptr, i64) #1

declare swiftcc { ptr, i1 } @runtime.mapFindString(ptr, ptr, ptr, i64) #2

declare swiftcc i64 @runtime.strhash(ptr, i64) #3

define linkonce_odr swiftcc i1 @"equal:8 bytes"(ptr %0, ptr %1) #0 section ".text.5" comdat {
frame:
  br label %entry

entry:
  %2 = call i32 @bcmp(ptr %0, ptr %1, i64 8)
  %3 = icmp eq i32 %2, 0
  ret i1 %3
}

declare i32 @bcmp(ptr, ptr, i64)

define linkonce_odr swiftcc i1 @"equal:string"(ptr %0, ptr %1) #0 section ".text.8" comdat {
frame:
  br label %entry

entry:
  %2 = load ptr, ptr %0, align 8, !tbaa !1
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %4 = load i64, ptr %3, align 8, !tbaa !1, !range !4
  %5 = load ptr, ptr %1, align 8, !tbaa !1
  %6 = getelementptr inbounds nuw i8, ptr %1, i64 8
  %7 = load i64, ptr %6, align 8, !tbaa !1, !range !4
  %8 = icmp eq i64 %4, %7
  br i1 %8, label %then, label %else

then:
  %9 = call i32 @bcmp(ptr %2, ptr %5, i64 %7)
  %10 = icmp eq i32 %9, 0
  br label %join

else:
  br label %join

join:
  %11 = phi i1 [ %10, %then ], [ false, %else ]
  ret i1 %11
}

attributes #0 = { noredzone nounwind "disable-tail-calls"="true" "frame-pointer"="non-leaf" "no-builtin-strlen" "no-builtin-wcslen" "no-realign-stack" "tune-cpu"="generic" }
attributes #1 = { nomerge nounwind }
attributes #2 = { nomerge nounwind memory(read, inaccessiblemem: readwrite) }
attributes #3 = { nomerge nounwind willreturn memory(read, inaccessiblemem: none) }

!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"reference", !3, i64 0}
!3 = !{!"go"}
!4 = !{i64 0, i64 -9223372036854775808}
