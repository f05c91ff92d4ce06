#include "textflag.h"

// func prefetch(p unsafe.Pointer, size uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVD p+0(FP), R0
	MOVD size+8(FP), R1
	ADD  R0, R1
	AND  $-64, R0

line:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	CMP  R1, R0
	BLO  line
	RET

// func prefetchRows(p unsafe.Pointer, size uintptr, indexes *uint32, count int)
TEXT ·prefetchRows(SB), NOSPLIT, $0-32
	MOVD p+0(FP), R2
	MOVD size+8(FP), R3
	MOVD indexes+16(FP), R4
	MOVD count+24(FP), R5

row:
	MOVWU.P 4(R4), R0
	MUL     R3, R0
	ADD     R2, R0
	ADD     R3, R0, R1
	AND     $-64, R0

line:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	CMP  R1, R0
	BLO  line
	SUB  $1, R5
	CBNZ R5, row
	RET
