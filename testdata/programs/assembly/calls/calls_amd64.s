#include "go_asm.h"
#include "textflag.h"

TEXT ·narrow(SB), NOSPLIT, $0-26
	MOVBQSX a+0(FP), AX
	MOVBQZX b+1(FP), BX
	ADDQ    BX, AX
	MOVWQSX c+2(FP), BX
	ADDQ    BX, AX
	MOVWQZX d+4(FP), BX
	ADDQ    BX, AX
	MOVLQSX e+8(FP), BX
	ADDQ    BX, AX
	MOVQ    AX, sum+16(FP)
	MOVB    a+0(FP), AX
	NEGB    AX
	MOVB    AX, negated+24(FP)
	MOVB    f+12(FP), AX
	XORB    $1, AX
	MOVB    AX, isNot+25(FP)
	RET

// The arguments, as the digits of a decimal number.
#define DIGIT(load, argument) IMULQ $10, AX; load argument, BX; ADDQ BX, AX

TEXT ·manyIntegers(SB), NOSPLIT, $0-72
	MOVQ a+0(FP), AX
	DIGIT(MOVQ, b+8(FP))
	DIGIT(MOVQ, c+16(FP))
	DIGIT(MOVQ, d+24(FP))
	DIGIT(MOVQ, e+32(FP))
	DIGIT(MOVQ, f+40(FP))
	DIGIT(MOVQ, k+48(FP))
	DIGIT(MOVBQSX, h+56(FP))
	DIGIT(MOVLQZX, i+60(FP))
	MOVQ AX, ret+64(FP)
	RET

TEXT ·manyFloats(SB), NOSPLIT, $0-92
	MOVSD a+0(FP), X0
	SUBSD h+56(FP), X0
	MULSD i+64(FP), X0
	MOVSD X0, ret+80(FP)
	MOVSS j+72(FP), X1
	MULSS $3.0, X1
	MOVSS X1, ret1+88(FP)
	RET

TEXT ·swapEnds(SB), NOSPLIT, $0-210
	LEAQ    w+8(FP), SI
	LEAQ    ret+112(FP), DI
	MOVQ    (SI), AX
	XCHGQ   AX, 88(SI)
	MOVQ    AX, (SI)
	MOVQ    $12, CX
	REP; MOVSQ
	MOVBQZX tag+0(FP), AX
	ADDW    after+104(FP), AX
	MOVW    AX, ret1+208(FP)
	RET

TEXT ·scaled(SB), NOSPLIT, $0-24
	MOVQ    m+0(FP), AX
	MOVWQSX mixed_small(AX), AX
	IMULQ   $const_scale, AX
	MOVQ    AX, small+8(FP)
	MOVQ    $mixed__size, size+16(FP)
	RET

TEXT ·sumBytes(SB), NOSPLIT, $0-32
	MOVQ data_base+0(FP), SI
	MOVQ data_len+8(FP), CX
	XORL AX, AX
	CALL addBytes(SB)
	MOVQ AX, sum+24(FP)
	RET

TEXT first<>(SB), NOSPLIT, $0
	MOVQ $11, AX
	RET

TEXT second<>(SB), NOSPLIT, $0
	MOVQ $22, AX
	RET

DATA choices<>+0(SB)/8, $first<>(SB)
DATA choices<>+8(SB)/8, $second<>(SB)
GLOBL choices<>(SB), RODATA, $16

TEXT ·pick(SB), NOSPLIT, $0-16
	MOVQ index+0(FP), AX
	LEAQ choices<>(SB), BX
	MOVQ (BX)(AX*8), BX
	CALL BX
	MOVQ AX, ret+8(FP)
	RET

TEXT ·count(SB), NOSPLIT, $0-0
	ADDQ $1, ·counter(SB)
	RET

TEXT ·jumpToDescribe(SB), NOSPLIT, $0-65
	JMP ·describe(SB)

TEXT ·jumpToReverse(SB), NOSPLIT, $0-202
	JMP ·reverse(SB)
