package tracks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxPreamble is the most lines, other than blank ones and comments, before the header or the first row.
const maxPreamble = 200

var errNoRows = errors.New("there are no rows; write one tick,id,x,y on each line, as in 0,1,2.50,-3.75")

// start reads past titles and comments, up to the header or the first row.
func (t *table) start() error {
	candidates := separators
	var doubt error // about a line that was passed over, but may be a faulty header or row
	var noted *layout
	for passed := 0; passed < maxPreamble && t.lines.next(); {
		line := trim(t.lines.text)
		if hint := strings.ToLower(strings.Trim(t.lines.text, "\"\uFEFF")); strings.HasPrefix(hint, "sep=") && len(hint) > 4 {
			candidates = hint[4:5] + separators
			continue
		}
		comment := isComment(line)
		for _, separator := range []byte(candidates) {
			if comment {
				cells, _ := split(nil, strings.TrimLeft(line, "#/%"), separator)
				if l, _, err := parseHeader(cells, separator); err == nil && !isProse(cells, l) {
					noted = &l
				}
				continue
			}
			cells, _ := split(nil, t.lines.text, separator)
			l, found, err := parseHeader(cells, separator)
			switch {
			case found == columnCount && (separator != ' ' || !isProse(cells, l)):
				t.layout = l
				return atLine(t.lines.number, err)
			case noted != nil && countNumbers(cells) >= 3:
				t.layout, t.layout.separator = *noted, separator
				return t.add(cells)
			case isRow(cells) && doubt != nil:
				return doubt
			case isRow(cells) && len(cells) > columnCount:
				return fmt.Errorf("line %d: %s has %d values, and no header says which is which; add one that names tick, id, x and y",
					t.lines.number, quote(line), len(cells))
			case isRow(cells):
				t.layout = headerless(separator)
				return t.add(cells)
			}
		}
		if line != "" && !comment {
			if passed++; doubt == nil {
				doubt = atLine(t.lines.number, suspect(t.lines.text, candidates))
			}
		}
	}
	if err := t.lines.err(); err != nil {
		return err
	}
	if doubt != nil {
		return doubt
	}
	return errNoRows
}

// suspect says what is wrong with a line, unless it passes for a title.
func suspect(line, candidates string) error {
	for _, separator := range []byte(candidates) {
		cells, _ := split(nil, line, separator)
		_, found, err := parseHeader(cells, separator)
		switch numbers := countNumbers(cells); {
		case found >= 2 && found < columnCount, numbers == 0 && len(cells) >= columnCount && separator != ' ':
			return err
		case numbers >= 2 && 2*numbers >= len(cells) && (separator != ' ' || isNumber(cells[0])):
			trial := table{lines: &lines{text: line}, layout: headerless(separator)}
			if _, err := trial.parse(cells); err != nil {
				return err
			}
		}
	}
	return nil
}

// isProse tells a sentence that mentions the columns from a header.
func isProse(cells []string, l layout) bool {
	return l.separator == ' ' && slices.Min(l.cell[:]) > 0 || strings.Contains(cells[0], ":") ||
		l.separator == ' ' && slices.ContainsFunc(cells, func(cell string) bool { return strings.HasSuffix(cell, ",") })
}

func isRow(cells []string) bool {
	return len(cells) >= columnCount && isNumber(cells[tickColumn]) && isNumber(cells[xColumn]) && isNumber(cells[yColumn])
}

func countNumbers(cells []string) (n int) {
	for _, cell := range cells {
		if isNumber(cell) {
			n++
		}
	}
	return n
}

func atLine(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", number, err)
}
