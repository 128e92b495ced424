#include "funcdata.h"
#include "go_asm.h"
#include "textflag.h"

TEXT ·narrow(SB), NOSPLIT, $0-26
	MOVB  a+0(FP), R0
	MOVBU b+1(FP), R1
	MOVH  c+2(FP), R2
	MOVHU d+4(FP), R3
	MOVW  e+8(FP), R4
	ADD   R0, R1
	ADD   R2, R1
	ADD   R3, R1
	ADD   R4, R1
	MOVD  R1, sum+16(FP)
	NEG   R0, R0
	MOVB  R0, negated+24(FP)
	MOVBU f+12(FP), R0
	EOR   $1, R0
	MOVB  R0, isNot+25(FP)
	RET

// The arguments, as the digits of a decimal number.
#define DIGIT(load, argument) MUL R2, R0; load argument, R1; ADD R1, R0

TEXT ·manyIntegers(SB), NOSPLIT, $0-72
	MOVD $10, R2
	MOVD a+0(FP), R0
	DIGIT(MOVD, b+8(FP))
	DIGIT(MOVD, c+16(FP))
	DIGIT(MOVD, d+24(FP))
	DIGIT(MOVD, e+32(FP))
	DIGIT(MOVD, f+40(FP))
	DIGIT(MOVD, k+48(FP))
	DIGIT(MOVB, h+56(FP))
	DIGIT(MOVWU, i+60(FP))
	MOVD R0, ret+64(FP)
	RET

TEXT ·manyFloats(SB), NOSPLIT, $0-92
	FMOVD a+0(FP), F0
	FMOVD h+56(FP), F1
	FSUBD F1, F0
	FMOVD i+64(FP), F1
	FMULD F1, F0
	FMOVD F0, ret+80(FP)
	FMOVS j+72(FP), F1
	FMOVS $3.0, F2
	FMULS F2, F1
	FMOVS F1, ret1+88(FP)
	RET

TEXT ·swapEnds(SB), NOSPLIT, $0-210
	MOVD $w+8(FP), R0
	MOVD $ret+112(FP), R1
	MOVD (R0), R2
	MOVD 88(R0), R3
	MOVD R3, (R0)
	MOVD R2, 88(R0)
	MOVD $12, R2

next:
	MOVD.P 8(R0), R3
	MOVD.P R3, 8(R1)
	SUB    $1, R2
	CBNZ   R2, next
	MOVBU  tag+0(FP), R0
	MOVH   after+104(FP), R1
	ADD    R1, R0
	MOVH   R0, ret1+208(FP)
	RET

TEXT ·scaled(SB), NOSPLIT, $0-24
	MOVD m+0(FP), R0
	MOVH mixed_small(R0), R0
	MOVD $const_scale, R1
	MUL  R1, R0
	MOVD R0, small+8(FP)
	MOVD $mixed__size, R0
	MOVD R0, size+16(FP)
	RET

TEXT ·sumBytes(SB), NOSPLIT, $0-32
	MOVD data_base+0(FP), R1
	MOVD data_len+8(FP), R2
	MOVD ZR, R0
	CALL addBytes(SB)
	MOVD R0, sum+24(FP)
	RET

// Adds R2 bytes at R1 to R0.
TEXT addBytes(SB), NOSPLIT, $0
next:
	MOVBU.P 1(R1), R3
	ADD     R3, R0
	SUB     $1, R2
	CBNZ    R2, next
	RET

TEXT first<>(SB), NOSPLIT, $0
	MOVD $11, R0
	RET

TEXT second<>(SB), NOSPLIT, $0
	MOVD $22, R0
	RET

DATA choices<>+0(SB)/8, $first<>(SB)
DATA choices<>+8(SB)/8, $second<>(SB)
GLOBL choices<>(SB), RODATA, $16

TEXT ·pick(SB), NOSPLIT, $0-16
	MOVD index+0(FP), R0
	MOVD $choices<>(SB), R1
	MOVD (R1)(R0<<3), R1
	CALL (R1)
	MOVD R0, ret+8(FP)
	RET

TEXT ·count(SB), NOSPLIT, $0-0
	MOVD ·counter(SB), R0
	ADD  $1, R0
	MOVD R0, ·counter(SB)
	RET

TEXT ·jumpToDescribe(SB), NOSPLIT, $0-65
	JMP ·describe(SB)

TEXT ·jumpToReverse(SB), NOSPLIT, $0-202
	JMP ·reverse(SB)

TEXT ·callTwice(SB), $16-16
	NO_LOCAL_POINTERS
	MOVD x+0(FP), R0
	MOVD R0, 8(RSP)
	CALL ·double(SB)
	MOVD 16(RSP), R0
	MOVD R0, 8(RSP)
	CALL ·double(SB)
	MOVD 16(RSP), R0
	MOVD R0, ret+8(FP)
	RET

TEXT ·copyBytes(SB), $24-24
	NO_LOCAL_POINTERS
	MOVD to+0(FP), R0
	MOVD R0, 8(RSP)
	MOVD from+8(FP), R0
	MOVD R0, 16(RSP)
	MOVD n+16(FP), R0
	MOVD R0, 24(RSP)
	CALL runtime·memmove(SB)
	RET

TEXT ·triangle(SB), $16-16
	NO_LOCAL_POINTERS
	MOVD n+0(FP), R0
	CBZ  R0, done
	SUB  $1, R0
	MOVD R0, 8(RSP)
	CALL ·triangle(SB)
	MOVD 16(RSP), R0
	MOVD n+0(FP), R1
	ADD  R1, R0

done:
	MOVD R0, ret+8(FP)
	RET
