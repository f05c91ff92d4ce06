#include "textflag.h"

// func prefetch(p unsafe.Pointer, size uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ size+8(FP), BX
	ADDQ AX, BX
	ANDQ $-64, AX

line:
	PREFETCHT0 (AX)
	ADDQ $64, AX
	CMPQ AX, BX
	JB   line
	RET

// func prefetchRows(p unsafe.Pointer, size uintptr, indexes *uint32, count int)
TEXT ·prefetchRows(SB), NOSPLIT, $0-32
	MOVQ p+0(FP), SI
	MOVQ size+8(FP), DX
	MOVQ indexes+16(FP), DI
	MOVQ count+24(FP), CX

row:
	MOVL  (DI), AX
	IMULQ DX, AX
	ADDQ  SI, AX
	LEAQ  (AX)(DX*1), BX
	ANDQ  $-64, AX

line:
	PREFETCHT0 (AX)
	ADDQ $64, AX
	CMPQ AX, BX
	JB   line
	ADDQ $4, DI
	DECQ CX
	JNZ  row
	RET
