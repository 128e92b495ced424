#include "funcdata.h"
#include "textflag.h"

// Adds CX bytes at SI to AX.
TEXT addBytes(SB), NOSPLIT, $0
next:
	MOVBQZX -1(SI)(CX*1), BX
	ADDQ    BX, AX
	DECQ    CX
	JNZ     next
	RET

TEXT ·callTwice(SB), $16-16
	NO_LOCAL_POINTERS
	MOVQ x+0(FP), AX
	MOVQ AX, 0(SP)
	CALL ·double(SB)
	MOVQ 8(SP), AX
	MOVQ AX, 0(SP)
	CALL ·double(SB)
	MOVQ 8(SP), AX
	MOVQ AX, ret+8(FP)
	RET

TEXT ·copyBytes(SB), $24-24
	NO_LOCAL_POINTERS
	MOVQ to+0(FP), AX
	MOVQ AX, 0(SP)
	MOVQ from+8(FP), AX
	MOVQ AX, 8(SP)
	MOVQ n+16(FP), AX
	MOVQ AX, 16(SP)
	CALL runtime·memmove(SB)
	RET

TEXT ·triangle(SB), $16-16
	NO_LOCAL_POINTERS
	MOVQ  n+0(FP), AX
	TESTQ AX, AX
	JZ    done
	DECQ  AX
	MOVQ  AX, 0(SP)
	CALL  ·triangle(SB)
	MOVQ  8(SP), AX
	ADDQ  n+0(FP), AX

done:
	MOVQ AX, ret+8(FP)
	RET
