package skirmish

import (
	"slices"
	"sync"

	"github.com/sametick/sametick/fixed"
)

// grids spares Step from allocating. A grid is filled anew before each use, so it carries nothing between Steps.
var grids = sync.Pool{New: func() any { return new(grid) }}

// A grid counts in steps of 1/256 m, and its cells are a metre wide.
const (
	stepBits  = 8
	stepShift = 32 - stepBits
)

func steps(n fixed.Num) int32 { return int32(n >> stepShift) }

// spot is a unit where it stood as the tick began.
type spot struct {
	x, y int32
	camp uint8
	unit *Unit
}

// squared is the square of the distance to a point, in steps.
func (s *spot) squared(x, y int32) int64 {
	dx, dy := int64(s.x-x), int64(s.y-y)
	return dx*dx + dy*dy
}

// grid has the units in the order of their cells, row by row, so that a run of cells is one slice.
type grid struct {
	columns, rows int32
	// starts has the index in spots of each cell's first unit, and then their number.
	starts          []int32
	spots, unsorted []spot
}

func (g *grid) cell(s *spot) int32 { return s.y>>stepBits*g.columns + s.x>>stepBits }

// fill is a counting sort.
func (g *grid) fill(s *State) {
	g.columns, g.rows = int32(s.Field.X.Floor()+1), int32(s.Field.Y.Floor()+1)
	cells := int(g.columns * g.rows)
	g.starts, g.unsorted = slices.Grow(g.starts[:0], cells+1)[:cells+1], g.unsorted[:0]
	clear(g.starts)
	for _, u := range s.Units.All() {
		pos := s.within(u.Pos, 0)
		at := spot{steps(pos.X), steps(pos.Y), u.Camp, u}
		g.unsorted = append(g.unsorted, at)
		g.starts[g.cell(&at)]++
	}
	var sum int32
	for i, count := range g.starts {
		sum += count
		g.starts[i] = sum
	}
	g.spots = slices.Grow(g.spots[:0], len(g.unsorted))[:len(g.unsorted)]
	for i := range g.unsorted {
		next := &g.starts[g.cell(&g.unsorted[i])]
		*next--
		g.spots[*next] = g.unsorted[i]
	}
}

// square is the cells that lie within some reach of a point.
type square struct{ left, right, top, bottom int32 }

func (g *grid) around(x, y, reach int32) square {
	return square{
		max(x-reach, 0) >> stepBits, min((x+reach)>>stepBits, g.columns-1),
		max(y-reach, 0) >> stepBits, min((y+reach)>>stepBits, g.rows-1),
	}
}

// row returns the units in one row of a square.
func (g *grid) row(q square, row int32) []spot {
	return g.spots[g.starts[row*g.columns+q.left]:g.starts[row*g.columns+q.right+1]]
}
