#include "textflag.h"

DATA ·primes+0(SB)/4, $2
DATA ·primes+4(SB)/4, $3
DATA ·primes+8(SB)/4, $5
DATA ·primes+12(SB)/4, $7
GLOBL ·primes(SB), RODATA, $16

DATA letters<>(SB)/5, $"hello"
GLOBL letters<>(SB), RODATA, $5

DATA ·greeting+0(SB)/8, $letters<>(SB)
DATA ·greeting+8(SB)/8, $5
GLOBL ·greeting(SB), NOPTR, $16

GLOBL ·keeper(SB), 0, $8
