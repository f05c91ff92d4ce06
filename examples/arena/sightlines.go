package arena

import (
	"math/bits"
	"sync"

	"github.com/sametick/sametick/fixed"
)

// The level is cut into cells of one metre, each of which is all wall or all floor.
const (
	columns = int(Width / fixed.One)
	rows    = int(Height / fixed.One)
)

type cell struct{ x, y int }

func cellAt(p fixed.Vec2) cell {
	return cell{min(max(p.X.Floor(), 0), columns-1), min(max(p.Y.Floor(), 0), rows-1)}
}

// region is a set of cells: a word for each row, and a bit for each column.
type region [rows]uint64

func (r *region) has(c cell) bool { return r[c.y]>>c.x&1 != 0 }
func (r *region) add(c cell)      { r[c.y] |= 1 << c.x }

func (r *region) merge(other *region) {
	for y := range r {
		r[y] |= other[y]
	}
}

func (r *region) cells(yield func(cell) bool) {
	for y, row := range r {
		for ; row != 0; row &= row - 1 {
			if !yield(cell{bits.TrailingZeros64(row), y}) {
				return
			}
		}
	}
}

// grow adds the cells of floor that touch r, if only at a corner.
func (r *region) grow(floor *region) {
	was := *r
	for y := range r {
		row := was[max(y-1, 0)] | was[y] | was[min(y+1, rows-1)]
		r[y] = (row | row<<1 | row>>1) & floor[y]
	}
}

// sightlines says where a ship might show, from anywhere near each cell.
type sightlines struct {
	walls []Wall
	floor region
	from  [rows][columns]region
}

// swerve is how many cells a viewer may stray from the course that the host expects.
const swerve = 2

var levelSightlines = sync.OnceValue(func() *sightlines { return survey(walls()) })

func survey(walls []Wall) *sightlines {
	lines := &sightlines{walls: walls}
	boxes := make([]box, len(walls))
	for i, w := range walls {
		boxes[i] = box{grain * w.Min.X.Round(), grain * w.Min.Y.Round(), grain * w.Max.X.Round(), grain * w.Max.Y.Round()}
	}
	var floor []cell
	for i := range rows * columns {
		if c := (cell{i % columns, i / columns}); facing(boxes, c, c) {
			lines.floor.add(c)
			floor = append(floor, c)
		}
	}
	direct := new([rows][columns]region)
	for i, a := range floor {
		for _, b := range floor[i:] {
			if facing(boxes, a, b) {
				direct[a.y][a.x].add(b)
				direct[b.y][b.x].add(a)
			}
		}
	}
	for _, c := range floor {
		var near region
		near.add(c)
		for range swerve {
			near.grow(&lines.floor)
		}
		seen := &lines.from[c.y][c.x]
		for eye := range near.cells {
			if abs(eye.x-c.x)+abs(eye.y-c.y) < 2*swerve { // rounds off the square
				seen.merge(&direct[eye.y][eye.x])
			}
		}
		seen.grow(&lines.floor) // a ship's edge shows before its centre does
	}
	return lines
}

// grain is how many units of a box or a spot make a metre.
const grain = 16

type box struct{ left, top, right, bottom int }

type spot struct{ x, y int }

// corners are just inside a cell, so that no line slips between two walls that touch.
var corners = [...]spot{{1, 1}, {grain - 1, grain - 1}, {1, grain - 1}, {grain - 1, 1}}

// facing reports whether a corner of one cell sees the same corner of another.
func facing(boxes []box, a, b cell) bool {
	for _, c := range corners {
		if !blocked(boxes, spot{a.x*grain + c.x, a.y*grain + c.y}, spot{b.x*grain + c.x, b.y*grain + c.y}) {
			return true
		}
	}
	return false
}

// blocked reports whether the line from a to b meets a box: whether neither the
// axes nor the line itself keep the two apart.
func blocked(boxes []box, a, b spot) bool {
	dx, dy := b.x-a.x, b.y-a.y
	for _, w := range boxes {
		// Twice the way from the box's middle to the line's.
		offX, offY := a.x+b.x-w.left-w.right, a.y+b.y-w.top-w.bottom
		width, height := w.right-w.left, w.bottom-w.top
		if abs(offX) <= width+abs(dx) && abs(offY) <= height+abs(dy) && abs(offX*dy-offY*dx) <= width*abs(dy)+height*abs(dx) {
			return true
		}
	}
	return false
}

func abs(n int) int { return max(n, -n) }
