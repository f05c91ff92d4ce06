package wire

import (
	"encoding/binary"
	"math/bits"
)

const (
	// symbols is how many values one Odds tells apart.
	symbols = 16

	oddsBits = 15
	// Each symbol keeps oddsFloor of the whole, and they share the rest.
	oddsFloor = 2
	oddsTop   = 1<<oddsBits - symbols*oddsFloor
	// Odds forget at a rate of one part in 2^slowestRate for each symbol.
	slowestRate = 7
	lanes       = 0x0001_0001_0001_0001
)

// Odds are the learnt frequencies of 16 symbols, for a range coder.
type Odds struct {
	// starts has where each symbol's part of the whole starts, and then the end,
	// in 16 bits each. One operation can work on four of these lanes.
	starts [2*symbols + 4]byte
	seen   uint32
}

// NewOdds expects each symbol a little more than half as often as the one before.
func NewOdds() Odds {
	var o Odds
	left := oddsTop
	for i := range symbols + 1 {
		if i == symbols {
			left = 0
		}
		binary.LittleEndian.PutUint16(o.starts[2*i:], uint16(oddsTop-left+i*oddsFloor))
		left = left * 5 / 8
	}
	return o
}

// span gives where a symbol's part of the whole starts, and its size.
func (o *Odds) span(symbol uint) (start, size uint64) {
	pair := uint64(binary.LittleEndian.Uint32(o.starts[2*(symbol%symbols):]))
	return pair & 0xffff, pair>>16 - pair&0xffff
}

// find returns the symbol whose span holds a point of the whole.
func (o *Odds) find(point uint64) uint {
	const tops = lanes << 15
	p, s := point*lanes|tops, &o.starts
	// A lane keeps its top bit if its symbol starts at or before the point.
	return uint(bits.OnesCount64((p-binary.LittleEndian.Uint64(s[:]))&tops|(p-binary.LittleEndian.Uint64(s[8:]))&tops>>1|
		(p-binary.LittleEndian.Uint64(s[16:]))&tops>>2|(p-binary.LittleEndian.Uint64(s[24:]))&tops>>3)) - 1
}

func (o *Odds) learn(symbol uint) {
	rate := uint(min(bits.Len32(o.seen+3), slowestRate))
	o.seen = min(o.seen+1, 1<<slowestRate)
	keep, gain := uint64(0xffff>>rate)*lanes, uint64(oddsTop>>rate)*lanes
	floors := uint64(0x0003_0002_0001_0000 * oddsFloor)
	for i := range uint(symbols / 4) {
		starts := binary.LittleEndian.Uint64(o.starts[8*i:])
		above := gain << (16 * (max(symbol+1, 4*i) - 4*i))
		binary.LittleEndian.PutUint64(o.starts[8*i:], starts+above-(starts-floors)>>rate&keep)
		floors += 4 * oddsFloor * lanes
	}
}

// A number's symbol is the class of its size. Plain bits then give its place in
// the class, and for the last class its length first.
var (
	classStart = [symbols]uint64{0, 1, 2, 3, 4, 5, 6, 8, 12, 20, 36, 68, 132, 388, 1412, 9604}
	classBits  = [symbols]uint{0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 0}
	smallClass = func() (table [132]uint8) {
		for v := range table {
			table[v] = uint8(largeClass(uint64(v)))
		}
		return table
	}()
)

const openClass = symbols - 1

func largeClass(v uint64) uint {
	class := uint(openClass)
	for v < classStart[class] {
		class--
	}
	return class
}

// smallInt is how Int codes a number near zero, looked up by the number plus 128.
var smallInt = func() (table [256]struct {
	class, width uint8
	plain        uint16
}) {
	for i := range table {
		v, sign := uint64(max(i-128, 128-i)), uint64(1-i/128)
		class := largeClass(v)
		table[i].class, table[i].width = uint8(class), uint8(classBits[class]+min(class, 1))
		table[i].plain = uint16(sign | (v-classStart[class])<<1)
	}
	return table
}()
