// Package spatial finds the points within a radius of another.
package spatial

import (
	"math"
	"slices"
)

// Point is a place in one to three dimensions.
type Point = [3]float32

// Hit is a point that was found, by its key.
type Hit struct {
	Key     uint32
	Squared float32 // its distance
}

type entry struct {
	at  Point
	key uint32
}

// Grid sorts points into cells half a radius wide. The cells wrap around in each
// dimension, so space has no bounds, and a stray point costs nothing. The zero
// value is empty, and Build keeps the memory.
type Grid struct {
	radius, perCell float32
	masks           [3]uint32 // one less than the cells in each dimension
	shifts          [3]uint8  // of each in a cell's number
	starts          []uint32  // by cell, in entries
	entries         []entry
	cells           []uint32 // by point
}

// Squared is the square of the distance between two points, alike on every machine.
func Squared(a, b *Point) float32 { return squared(a[0]-b[0], a[1]-b[1], a[2]-b[2]) }

func squared(x, y, z float32) float32 { return float32(x*x) + float32(y*y) + float32(z*z) }

// farthest is the most cells from the origin. Points beyond share the last.
const farthest = 1 << 30

// cell numbers the cells along one dimension, before they wrap.
func (g *Grid) cell(x float32) uint32 { return cellOf(x * g.perCell) }

func cellOf(cells float32) uint32 {
	v := float64(cells)
	if v > -farthest && v < farthest {
		return uint32(int64(v + farthest))
	}
	if v > 0 {
		return 2 * farthest
	}
	return 0 // NaN too, which is near nothing
}

// Build replaces the points. Each has the key at its index.
func (g *Grid) Build(points []Point, keys []uint32, radius float32) {
	g.radius, g.perCell = radius, 2/radius
	count := g.shape(points)
	g.starts = slices.Grow(g.starts[:0], count+2)[:count+2]
	g.cells = slices.Grow(g.cells[:0], len(points))[:len(points)]
	g.entries = slices.Grow(g.entries[:0], len(points))[:len(points)]
	clear(g.starts)
	counts, cells, entries := g.starts[2:], g.cells[:len(points)], g.entries
	masks, shifts := g.masks, g.shifts
	clear(cells)
	for axis := range masks {
		mask, shift, perCell := masks[axis], shifts[axis]&31, g.perCell
		for i := 0; mask != 0 && i < len(cells); i++ {
			cells[i] |= cellOf(points[i][axis]*perCell) & mask << shift
		}
	}
	for _, c := range cells {
		counts[c]++
	}
	for c := 1; c < len(counts); c++ {
		counts[c] += counts[c-1]
	}
	// Filling a cell moves its start on to the next cell's, where that belongs.
	next := g.starts[1:]
	clear(entries) // brings them into the cache in order, which is quicker than at random
	for i, c := range cells {
		entries[next[c]] = entry{points[i], keys[i]}
		next[c]++
	}
}

// shape gives each dimension cells for the spread of a sample of the points,
// and returns how many there are: no more than there are points, or a few.
func (g *Grid) shape(points []Point) int {
	const samples, fewest = 128, 64
	var powers [3]uint8
	for axis := range powers {
		low, high := uint32(math.MaxUint32), uint32(0)
		for i := 0; i < len(points); i += len(points)/samples + 1 {
			c := g.cell(points[i][axis])
			low, high = min(low, c), max(high, c)
		}
		for low < high && powers[axis] < 20 && high-low >= 1<<powers[axis] {
			powers[axis]++
		}
	}
	for uint64(1)<<(powers[0]+powers[1]+powers[2]) > uint64(max(len(points), fewest)) {
		powers[slices.Index(powers[:], slices.Max(powers[:]))]--
	}
	var shift uint8
	for axis, power := range powers {
		g.masks[axis], g.shifts[axis] = 1<<power-1, shift
		shift += power
	}
	return 1 << shift
}

// Near appends the points that are within the radius of at.
func (g *Grid) Near(dst []Hit, at Point) []Hit {
	if len(g.entries) == 0 {
		return dst
	}
	var first, count [3]uint32
	for axis, x := range at {
		reach := g.radius * 1.001 // more than rounding can hide
		first[axis] = g.cell(x - reach)
		count[axis] = min(g.cell(x+reach)-first[axis], g.masks[axis]) + 1
	}
	width, from := g.masks[0]+1, first[0]&g.masks[0]
	for z := range count[2] {
		for y := range count[1] {
			row := g.starts[(first[2]+z)&g.masks[2]<<g.shifts[2]|(first[1]+y)&g.masks[1]<<g.shifts[1]:]
			dst = g.filter(dst, g.entries[row[from]:row[min(from+count[0], width)]], &at)
			if wrapped := from + count[0]; wrapped > width {
				dst = g.filter(dst, g.entries[row[0]:row[wrapped-width]], &at)
			}
		}
	}
	return dst
}

// filter has no branch on the distance, which no processor could foresee.
func (g *Grid) filter(dst []Hit, entries []entry, at *Point) []Hit {
	n, limit, x, y, z := len(dst), g.radius*g.radius, at[0], at[1], at[2]
	dst = slices.Grow(dst, len(entries))[:n+len(entries)]
	for i := range entries {
		e := &entries[i]
		d := squared(e.at[0]-x, e.at[1]-y, e.at[2]-z)
		dst[n] = Hit{e.key, d}
		var within int
		if d <= limit {
			within = 1
		}
		n += within
	}
	return dst[:n]
}

// Order gives a number of 48 bits that is mostly close for points that are within
// a few of size from each other: their cell's place along a Z curve.
func Order(p Point, size float32) (order uint64) {
	g := Grid{perCell: 1 / size}
	for axis, x := range p {
		v := uint64(uint16(g.cell(x) + 1<<15))
		v = (v | v<<16) & 0x0000_ff00_00ff
		v = (v | v<<8) & 0x00f0_0f00_f00f
		v = (v | v<<4) & 0x0c30_c30c_30c3
		order |= (v | v<<2) & 0x2492_4924_9249 << axis
	}
	return order
}
