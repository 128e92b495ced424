#include "funcdata.h"
#include "textflag.h"

// Fills the frame's words with AX.
#define FILL(words) MOVQ SP, DI; MOVQ $words, CX; REP; STOSQ

// Adds the frame's words to DX.
#define SUM(words) MOVQ $words, CX; next: ADDQ -8(SP)(CX*8), DX; DECQ CX; JNZ next

TEXT ·fillFrames(SB), $65536-16
	NO_LOCAL_POINTERS
	MOVQ x+0(FP), AX
	FILL(8192)
	MOVQ 0(SP), AX
	CALL ·fillInner(SB)
	MOVQ 8(SP), DX
	MOVQ 0(SP), AX
	MOVQ AX, 8(SP)
	SUM(8192)
	MOVQ DX, ret+8(FP)
	RET

TEXT ·fillInner(SB), $32768-16
	NO_LOCAL_POINTERS
	MOVQ x+0(FP), AX
	FILL(4096)
	XORL DX, DX
	SUM(4096)
	MOVQ DX, ret+8(FP)
	RET

TEXT ·loadAmidRubbish(SB), NOSPLIT, $8-16
	MOVQ p+0(FP), AX
	MOVQ $0x1234, BX
	MOVQ BX, BP
	MOVQ BX, R12
	MOVQ BX, R13
	MOVQ BX, R14
	MOVQ BX, R15
	MOVQ (AX), AX
	MOVQ AX, ret+8(FP)
	RET

TEXT ·loadAfterCollecting(SB), $8-16
	NO_LOCAL_POINTERS
	CALL ·collect(SB)
	MOVQ p+0(FP), AX
	MOVQ (AX), AX
	MOVQ AX, ret+8(FP)
	RET

TEXT ·blockingRead(SB), NOSPLIT, $0-32
	CALL runtime·entersyscall(SB)
	MOVQ descriptor+0(FP), DI
	MOVQ buffer+8(FP), SI
	MOVQ size+16(FP), DX
	XORL AX, AX
	SYSCALL
	MOVQ AX, ret+24(FP)
	CALL runtime·exitsyscall(SB)
	RET
