#include "funcdata.h"
#include "textflag.h"

// Fills the frame's words with R0.
#define FILL(words) ADD $8, RSP, R1; MOVD $words, R2; fill: MOVD.P R0, 8(R1); SUB $1, R2; CBNZ R2, fill

// Adds the frame's words to R3.
#define SUM(words) ADD $8, RSP, R1; MOVD $words, R2; sum: MOVD.P 8(R1), R4; ADD R4, R3; SUB $1, R2; CBNZ R2, sum

TEXT ·fillFrames(SB), $65536-16
	NO_LOCAL_POINTERS
	MOVD x+0(FP), R0
	FILL(8192)
	CALL ·fillInner(SB)
	MOVD 16(RSP), R3
	MOVD 8(RSP), R0
	MOVD R0, 16(RSP)
	SUM(8192)
	MOVD R3, ret+8(FP)
	RET

TEXT ·fillInner(SB), $32768-16
	NO_LOCAL_POINTERS
	MOVD x+0(FP), R0
	FILL(4096)
	MOVD ZR, R3
	SUM(4096)
	MOVD R3, ret+8(FP)
	RET

TEXT ·loadAmidRubbish(SB), NOSPLIT, $8-16
	MOVD  p+0(FP), R0
	MOVD  $0x1234, R19
	MOVD  R19, R20
	MOVD  R19, R21
	MOVD  R19, R22
	MOVD  R19, R23
	MOVD  R19, R24
	MOVD  R19, R25
	MOVD  R19, R26
	MOVD  R19, R27
	FMOVD R19, F8
	FMOVD R19, F15
	MOVD  (R0), R0
	MOVD  R0, ret+8(FP)
	RET

TEXT ·loadAfterCollecting(SB), $8-16
	NO_LOCAL_POINTERS
	CALL ·collect(SB)
	MOVD p+0(FP), R0
	MOVD (R0), R0
	MOVD R0, ret+8(FP)
	RET

TEXT ·blockingRead(SB), NOSPLIT, $0-32
	CALL runtime·entersyscall(SB)
	MOVD descriptor+0(FP), R0
	MOVD buffer+8(FP), R1
	MOVD size+16(FP), R2
	MOVD $63, R8
	SVC
	MOVD R0, ret+24(FP)
	CALL runtime·exitsyscall(SB)
	RET
