package tracks

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// maxCellLines is the most lines that a quoted cell may span.
const maxCellLines = 20

// table gathers a file's rows by id.
type table struct {
	lines  *lines
	limit  int
	layout layout
	marks  marks

	rows   int
	ids    map[string]int
	tracks []rawTrack
}

func (t *table) read() error {
	if err := t.start(); err != nil {
		return err
	}
	var cells []string
	for t.lines.next() {
		if line := trim(t.lines.text); isComment(line) && !t.startsWithHashID(line) {
			continue
		}
		var err error
		if cells, err = t.cells(cells[:0]); err == nil && len(cells) > 0 {
			err = t.add(cells)
		}
		if err != nil {
			return err
		}
	}
	if t.rows == 0 {
		return cmp.Or(t.lines.err(), errNoRows)
	}
	return cmp.Or(t.lines.err(), t.marks.check())
}

// spreadsheetError matches a line that opens with a cell such as #N/A or #REF!.
var spreadsheetError = regexp.MustCompile(`^#(N/A|NV|[A-Z/0]+[!?]|#+)[\t;|,]`)

func isComment(line string) bool {
	return strings.HasPrefix(line, "#") && !spreadsheetError.MatchString(line) || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "%")
}

func (t *table) startsWithHashID(line string) bool {
	return t.layout.cell[idColumn] == 0 && len(line) > 1 && line[0] == '#' && isDigit(line[1])
}

// cells splits the current line, and those that its quoted cells run into.
func (t *table) cells(scratch []string) ([]string, error) {
	first, text := t.lines.number, t.lines.text
	for {
		if cells, closed := split(scratch, text, t.layout.separator); closed {
			return cells, nil
		}
		if t.lines.number-first == maxCellLines || !t.lines.next() {
			opening, _, _ := strings.Cut(text, "\n")
			return nil, fmt.Errorf("line %d: %s opens a quote that does not close; close or remove it", first, quote(opening))
		}
		text += "\n" + t.lines.text
	}
}

func (t *table) add(cells []string) error {
	r, err := t.parse(cells)
	if err != nil {
		return atLine(t.lines.number, t.excuse(cells, err))
	}
	if t.rows++; t.rows > t.limit {
		return fmt.Errorf("line %d: there are over %d rows; split the file, or keep fewer ids", t.lines.number, t.limit)
	}
	id := canonicalID(cells[t.layout.cell[idColumn]])
	i, known := t.ids[id]
	if !known {
		id, i = strings.Clone(id), len(t.tracks)
		t.ids[id], t.tracks = i, append(t.tracks, rawTrack{id: id})
	}
	t.tracks[i].rows = append(t.tracks[i].rows, r)
	return nil
}

// excuse returns err, unless the line is no row but another header, a rule or a note.
func (t *table) excuse(cells []string, err error) error {
	if l, found, bad := parseHeader(cells, t.layout.separator); found == columnCount {
		t.layout = l
		return bad
	}
	line := strings.Join(cells, " ")
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(separators, r) })
	numbers := countNumbers(words)
	switch alone := len(cells) == 1 || t.layout.separator == ' '; {
	case strings.Trim(line, separators+"-=_:+") == "":
		return nil
	case alone && !isNumber(words[0]) && numbers < 2:
		return nil
	case t.rows == 0 && numbers == 0 && !slices.ContainsFunc(cells, isForeignUnit):
		return nil
	}
	return err
}

// isForeignUnit reports whether a cell under the header gives a length in something other than metres.
func isForeignUnit(cell string) bool {
	return slices.Contains([]string{"cm", "mm", "km", "ft", "in", "px"}, strings.ToLower(strings.Trim(cell, "()[]")))
}

func (t *table) parse(cells []string) (row, error) {
	l := &t.layout
	if len(cells) > l.width && (l.separator == ',' || l.separator == ' ') && slices.ContainsFunc(cells[l.width:], isNumber) && !isComment(cells[l.width]) {
		return row{}, fmt.Errorf("%s has %d values for %d columns; name every column, and quote a value that holds a separator",
			quote(trim(t.lines.text)), len(cells), l.width)
	}
	var values [columnCount]float64
	for column, i := range l.cell {
		name := columnNames[column][0]
		if i >= len(cells) || cells[i] == "" {
			return row{}, fmt.Errorf("%s has no %s; fill it in, or remove the row", quote(trim(t.lines.text)), name)
		}
		if column == idColumn {
			continue
		}
		var err error
		if values[column], err = t.value(column, cells[i]); err != nil {
			return row{}, fmt.Errorf("%s is %s, %w", name, quote(cells[i]), err)
		}
	}
	return row{int64(values[tickColumn]), int32(values[xColumn]), int32(values[yColumn]), t.lines.number}, nil
}

// value is a tick, or whole centimetres.
func (t *table) value(column int, cell string) (float64, error) {
	n, ok := parseNumber(cell)
	if !ok {
		return 0, errors.New("which is not a number; write one such as 12 or -3.75, or remove the row")
	}
	if column == tickColumn && t.marks.groups(n) {
		return math.Round(n.value * 1000), nil
	}
	t.marks.note(n, cell, t.lines.number)
	if column != tickColumn {
		// The nudge rounds a half away from zero, even if its float falls just short.
		cm := math.Round(n.value * t.layout.unit[column] * (1 + 1e-14))
		if math.Abs(cm) > maxMetres*100 {
			return 0, fmt.Errorf("which is over %d m from the origin; use metres, from an origin nearby", maxMetres)
		}
		return cm, nil
	}
	switch {
	case math.Abs(n.value) >= 1<<53:
		return 0, errors.New("which is too large; number the frames from 0")
	case n.value != math.Trunc(n.value):
		return 0, errors.New("which is not a whole number; count frames, not seconds, and write no thousands separator")
	}
	return n.value, nil
}
