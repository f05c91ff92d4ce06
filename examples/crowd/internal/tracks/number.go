package tracks

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// number is a cell's value, taking a lone point or comma as the decimal mark.
type number struct {
	value float64
	mark  byte // '.', ',' or 0
	// ambiguous says that the mark might set off thousands instead, as in 1,234.
	ambiguous bool
}

var (
	typography = strings.NewReplacer("−", "-", "–", "-", "\xA0", " ", "’", "'")
	grouped    = regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?:[ ']\d{3})+))([.,]\d*)?$`)
	ungroup    = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
)

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNumber(cell string) bool {
	_, ok := parseNumber(cell)
	return ok
}

func parseNumber(cell string) (number, bool) {
	if n, ok := parsePlain(cell); ok {
		return n, true
	}
	cell = typography.Replace(norm.NFKC.String(cell))
	// Accountants' negatives.
	if inner, ok := strings.CutSuffix(cell, ")"); ok && strings.HasPrefix(inner, "(") {
		cell = "-" + inner[1:]
	} else if digits, ok := strings.CutSuffix(cell, "-"); ok {
		cell = "-" + digits
	}
	if n, ok := parsePlain(cell); ok {
		return n, true
	}
	parts := grouped.FindStringSubmatch(cell)
	if parts == nil || parts[2] != "" && strings.Contains(parts[1], parts[2][:1]) {
		return number{}, false
	}
	return parsePlain(ungroup.Replace(parts[1]) + parts[2])
}

// parsePlain takes no thousands separators, and none of NaN, Inf and hexadecimal.
func parsePlain(cell string) (number, bool) {
	var n number
	at := -1
	for i := range len(cell) {
		switch c := cell[i]; {
		case c == '.' || c == ',':
			n.mark, at = c, i
		case !isDigit(c) && c != '-' && c != '+' && c != 'e' && c != 'E':
			return n, false
		}
	}
	if at >= 0 && len(cell)-at == 4 && !strings.ContainsAny(cell, "eE") {
		whole := strings.TrimLeft(cell[:at], "+-")
		n.ambiguous = len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0'
	}
	if n.mark == ',' {
		cell = cell[:at] + "." + cell[at+1:]
	}
	var err error
	n.value, err = strconv.ParseFloat(cell, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

// marks is what a file has shown of its decimal mark.
type marks struct{ point, comma evidence }

type evidence struct {
	decimal bool
	// The first ambiguous number with this mark.
	cell string
	line int
}

func (m *marks) of(mark byte) (own, other *evidence) {
	if mark == ',' {
		return &m.comma, &m.point
	}
	return &m.point, &m.comma
}

func (m *marks) note(n number, cell string, line int) {
	switch own, _ := m.of(n.mark); {
	case n.mark == 0:
	case !n.ambiguous:
		own.decimal = true
	case own.cell == "":
		own.cell, own.line = cell, line
	}
}

// groups reports whether the file so far shows n's mark to set off thousands.
func (m *marks) groups(n number) bool {
	own, other := m.of(n.mark)
	return n.ambiguous && other.decimal && !own.decimal
}

// check refuses an ambiguous number that the rest of the file does not show to
// be a decimal. A point is one unless the file has decimal commas.
func (m *marks) check() error {
	for _, e := range []*evidence{&m.comma, &m.point} {
		if e.cell != "" && !e.decimal && (e == &m.comma || m.comma.decimal) {
			return fmt.Errorf("line %d: %s could be %s or %s; write every number with a decimal point and no thousands separator",
				e.line, quote(e.cell), strings.ReplaceAll(e.cell, ",", "."), ungroup.Replace(e.cell))
		}
	}
	return nil
}
