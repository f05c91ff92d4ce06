package wire

import "math/bits"

const (
	// Symbols is how many values one Odds tells apart.
	Symbols = 16

	oddsBits = 15
	// Each symbol keeps oddsFloor of the whole, and they share the rest.
	oddsFloor = 2
	oddsTop   = 1<<oddsBits - Symbols*oddsFloor
	// Odds forget at a rate of one part in 2^slowestRate for each symbol.
	slowestRate = 7
	lanes       = 0x0001_0001_0001_0001
)

// Odds are the learnt frequencies of Symbols symbols, for a range coder.
//
// Lane i, of 16 bits, is the share of the symbols below i. So one step of
// learning moves four lanes with each operation.
type Odds struct {
	below [Symbols/4 + 1]uint64
	seen  uint64
}

// NewOdds expects each symbol a little more than half as often as the one before.
func NewOdds() Odds {
	var o Odds
	left := uint64(oddsTop)
	for i := range Symbols {
		o.below[i/4] |= (oddsTop - left) << (i % 4 * 16)
		left = left * 5 / 8
	}
	o.below[Symbols/4] = oddsTop
	return o
}

// span gives where a symbol's part of the whole starts, and its size.
func (o *Odds) span(symbol uint) (start, size uint64) {
	s := symbol % Symbols
	start = o.below[s/4] >> (s % 4 * 16) & 0xffff
	end := o.below[(s+1)/4] >> ((s + 1) % 4 * 16) & 0xffff
	return start + uint64(s)*oddsFloor, end - start + oddsFloor
}

// find returns the symbol whose span holds a point of the whole.
func (o *Odds) find(point uint64) uint {
	const tops, floors = lanes << 15, 0x0003_0002_0001_0000 * oddsFloor
	p := (point*lanes | tops) - floors
	// A lane keeps its top bit if its symbol starts at or before the point.
	reached := (p-o.below[0])&tops | (p-o.below[1]-4*oddsFloor*lanes)&tops>>1 |
		(p-o.below[2]-8*oddsFloor*lanes)&tops>>2 | (p-o.below[3]-12*oddsFloor*lanes)&tops>>3
	return uint(bits.OnesCount64(reached)) - 1
}

func (o *Odds) learn(symbol uint) {
	rate := uint(min(bits.Len64(o.seen+3), slowestRate))
	o.seen++
	keep, gain := uint64(0xffff>>rate)*lanes, uint64(oddsTop>>rate)*lanes
	for i := range uint(Symbols / 4) {
		above := gain << (16 * (max(symbol+1, 4*i) - 4*i))
		o.below[i] += above - o.below[i]>>rate&keep
	}
}

// A number's symbol is the class of its size. Plain bits then give its place in
// the class, and for the last class its length first.
var (
	classStart = [Symbols]uint64{0, 1, 2, 3, 4, 5, 6, 8, 12, 20, 36, 68, 132, 388, 1412, 9604}
	classBits  = [Symbols]uint{0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 0}
	smallClass = func() (table [132]uint8) {
		for v := range table {
			table[v] = uint8(largeClass(uint64(v)))
		}
		return table
	}()
)

const openClass = Symbols - 1

func largeClass(v uint64) uint {
	class := uint(openClass)
	for v < classStart[class] {
		class--
	}
	return class
}
