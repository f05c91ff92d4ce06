package tracks

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// The columns, in the order that a file without a header has them.
const (
	tickColumn = iota
	idColumn
	xColumn
	yColumn
	columnCount
)

// columnNames has each column's names, the preferred ones first.
var columnNames = [columnCount][]string{
	{"tick", "ticks", "frame", "frameid", "step"},
	{"id", "trackid", "personid", "pedid", "agentid", "entityid", "playerid", "track", "person", "agent", "entity", "player"},
	{"x", "posx", "xpos", "positionx"},
	{"y", "posy", "ypos", "positiony"},
}

// unitCentimetres has the units that a header may give x and y.
var unitCentimetres = map[string]float64{
	"": 100, "m": 100, "metre": 100, "metres": 100, "meter": 100, "meters": 100, "cm": 1, "mm": 0.1,
}

// layout says where a row keeps its values.
type layout struct {
	separator byte
	width     int // cells in a row
	cell      [columnCount]int
	unit      [columnCount]float64 // of x and y, in centimetres
}

func headerless(separator byte) layout {
	return layout{separator, columnCount, [...]int{0, 1, 2, 3}, [...]float64{xColumn: 100, yColumn: 100}}
}

// heading parts a cell such as "Pos X (cm)" or "x_cm" into a name and a unit.
func heading(cell string) (name, unit string) {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, norm.NFKC.String(text))
	}
	if i := strings.IndexAny(cell, "([/"); i > 0 {
		return letters(cell[:i]), letters(cell[i:])
	}
	if i := strings.LastIndexAny(cell, "_ "); i > 0 && unitCentimetres[letters(cell[i:])] != 0 {
		return letters(cell[:i]), letters(cell[i:])
	}
	return letters(cell), ""
}

// parseHeader also returns how many of the columns the cells name. With all of
// them, an error means a header that cannot be used.
func parseHeader(cells []string, separator byte) (l layout, found int, err error) {
	if separator == ' ' {
		cells = joinUnits(cells)
	}
	l = layout{separator: separator, width: len(cells)}
	names, units := make([]string, len(cells)), make([]string, len(cells))
	for i, cell := range cells {
		names[i], units[i] = heading(cell)
	}
	for column, known := range columnNames {
		best := slices.IndexFunc(known, func(name string) bool { return slices.Contains(names, name) })
		if best < 0 {
			err = fmt.Errorf("the header %s has no column %s; name the columns tick, id, x and y", quote(strings.Join(cells, string(separator))), known[0])
			continue
		}
		i := slices.Index(names, known[best])
		found, l.cell[column], l.unit[column] = found+1, i, unitCentimetres[units[i]]
		switch {
		case slices.Contains(names[i+1:], names[i]):
			err = fmt.Errorf("two columns are called %s; rename one", quote(cells[i]))
		case column >= xColumn && l.unit[column] == 0:
			err = fmt.Errorf("the column %s has an unknown unit; use m, cm or mm", quote(cells[i]))
		}
	}
	return l, found, err
}

// joinUnits mends headings such as "x (m)" that were split at their space.
func joinUnits(cells []string) []string {
	var joined []string
	for _, cell := range cells {
		if len(joined) > 0 && strings.IndexAny(cell, "([") == 0 {
			joined[len(joined)-1] += cell
		} else {
			joined = append(joined, cell)
		}
	}
	return joined
}
