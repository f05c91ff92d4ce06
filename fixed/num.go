// Package fixed has numbers that give the same result on every machine.
package fixed

// Num is a Q32.32 number.
type Num int64

// Constants.
const (
	One Num = 1 << 32
	Pi  Num = 13493037705
)
