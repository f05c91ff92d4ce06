package tracks

import "strings"

// separators are tried in this order. A space stands for any run of blanks.
const separators = "\t;|, "

// split appends a line's cells to cells, without their padding and quotes, and
// without the empty ones at the end. It reports false if a quote is still open.
// encoding/csv takes neither runs of blanks nor padding after a quote.
func split(cells []string, line string, separator byte) ([]string, bool) {
	closed := true
	for more := true; more; {
		line = strings.TrimLeftFunc(line, func(r rune) bool { return isBlank(r) && (separator == ' ' || r != rune(separator)) })
		var quoted, plain string
		if strings.HasPrefix(line, `"`) {
			quoted, line, closed = unquote(line[1:])
		}
		end := strings.IndexByte(line, separator)
		if separator == ' ' {
			end = strings.IndexFunc(line, isBlank)
		}
		switch more = end >= 0; {
		case !more:
			plain = line
		case separator == ' ':
			plain, line = line[:end], line[end:]
		default:
			plain, line = line[:end], line[end+1:]
		}
		cells = append(cells, unwrap(trim(quoted+plain)))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, closed
}

// unquote reads up to the closing quote. Two quotes stand for one.
func unquote(text string) (cell, rest string, closed bool) {
	for end := 0; ; end += 2 {
		i := strings.IndexByte(text[end:], '"')
		if i < 0 {
			return text, "", false
		}
		if end += i; !strings.HasPrefix(text[end:], `""`) {
			return strings.ReplaceAll(text[:end], `""`, `"`), text[end+1:], true
		}
	}
}

// unwrap drops the other kinds of quote, and the marks that make a spreadsheet take a cell as text.
func unwrap(cell string) string {
	if cell == "" || cell[0] != '\'' && cell[0] != '=' && cell[0] != "“"[0] {
		return cell
	}
	return strings.Trim(strings.TrimPrefix(cell, "="), `'"“”‘’`)
}
