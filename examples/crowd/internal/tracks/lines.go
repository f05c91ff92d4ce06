package tracks

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	encodings "golang.org/x/text/encoding/unicode"
)

const maxLine = 1 << 20

// lines reads UTF-8 or UTF-16 text whose lines end in LF, CRLF or CR. Bytes of
// other encodings pass as they are, which is enough to tell ids apart.
type lines struct {
	scanner *bufio.Scanner
	number  int
	text    string
}

func newLines(r io.Reader) (*lines, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, err := buffered.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	r = buffered
	// Without a byte order mark, the zero half of the first character gives UTF-16 away.
	switch {
	case starts("PK\x03\x04"), starts("\xD0\xCF\x11\xE0"), starts("\x1F\x8B"):
		return nil, errors.New("this is a workbook or an archive, not text; unpack it, or save it as CSV")
	case starts("\xFF\xFE\x00\x00"), starts("\x00\x00"):
		return nil, errors.New("this is not text in UTF-8 or UTF-16; save it as CSV in one of them")
	case starts("\xFF\xFE"), len(head) > 1 && head[1] == 0:
		r = encodings.UTF16(encodings.LittleEndian, encodings.UseBOM).NewDecoder().Reader(r)
	case starts("\xFE\xFF"), starts("\x00"):
		r = encodings.UTF16(encodings.BigEndian, encodings.UseBOM).NewDecoder().Reader(r)
	}
	l := &lines{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(make([]byte, 64<<10), maxLine)
	l.scanner.Split(splitLine)
	return l, nil
}

func splitLine(data []byte, atEOF bool) (int, []byte, error) {
	switch i := bytes.IndexAny(data, "\r\n"); {
	case i < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case i < 0, data[i] == '\r' && i+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i], nil
	default:
		return i + 1, data[:i], nil
	}
}

func (l *lines) next() bool {
	if !l.scanner.Scan() {
		return false
	}
	l.number, l.text = l.number+1, l.scanner.Text()
	return true
}

func (l *lines) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over %d bytes long; put each row on a line of its own", l.number+1, maxLine)
	}
	return l.scanner.Err()
}

// isBlank reports whether r is invisible in an editor.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r == '\x1A' || r == 0
}

func trim(text string) string { return strings.TrimFunc(text, isBlank) }
