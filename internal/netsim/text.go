package netsim

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"
)

// readStart returns a file's first bytes, up to limit.
func readStart(path string, limit int64) ([]byte, error) {
	if !full { // which also spares a browser's client the code for files
		return nil, fmt.Errorf("%s: a browser cannot read a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}

// decodeText returns a file with its UTF-16 turned into UTF-8, and \n ending its
// lines. A file may change between UTF-16 and a code page, since cmd and PowerShell
// each append in their own. Byte order marks remain, for isBlank to trim. x/text is not
// used because this package is linked into the browser client.
func decodeText(data []byte) string {
	var text []byte
	for len(data) > 0 {
		if order := utf16Order(data, text == nil); order != nil {
			text, data = appendUTF16(text, data, order)
			continue
		}
		n := bytes.IndexByte(data, '\n') + 1
		if n == 0 {
			n = len(data)
		}
		// A run that was cut off in mid-line may have UTF-16 after it, and ping starts with a line end.
		if i := bytes.Index(data[:n], []byte("\r\x00\n")); i > 0 {
			n = max(1, len(bytes.TrimSuffix(data[:i], []byte{0xFF, 0xFE})))
		}
		text, data = append(text, data[:n]...), data[n:]
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}

// utf16Order returns nil unless the line that starts data is UTF-16. Without a mark,
// the zero half of its first or last character gives that away.
func utf16Order(data []byte, first bool) binary.ByteOrder {
	switch end := bytes.IndexByte(data[:min(len(data), 2048)], '\n'); {
	case len(data) < 2:
		return nil
	case data[0] == 0xFE && data[1] == 0xFF, first && data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0,
		end > 1 && end%2 == 0 && bytes.HasPrefix(data[end-1:], []byte{0, '\n', 0}) && !startsInASCII(data):
		return binary.LittleEndian
	}
	return nil
}

func startsInASCII(data []byte) bool {
	start := data[:min(len(data), 8)]
	return bytes.IndexFunc(start, func(r rune) bool { return r < ' ' || r > '~' }) < 0
}

// appendUTF16 decodes at least one character of data, and returns what follows its UTF-16.
func appendUTF16(text, data []byte, order binary.ByteOrder) (longer, rest []byte) {
	var units []uint16
	for len(data) >= 2 && (units == nil || order.Uint16(data) != 0xFFFE && !isEightBit(data)) {
		units, data = append(units, order.Uint16(data)), data[2:]
	}
	switch {
	case len(data) == 1:
		units, data = append(units, unicode.ReplacementChar), nil
	case len(data) > 1 && units[len(units)-1] != '\n':
		units = append(units, '\n')
	}
	return append(text, string(utf16.Decode(units))...), data
}

// isEightBit reports whether data starts with lines of a byte to a character. In
// UTF-16 each space and line end has a zero, though other characters may hold their bytes.
func isEightBit(data []byte) bool {
	if data[0] == 0 || data[1] == 0 {
		return false
	}
	start, _, zero := bytes.Cut(data[:min(len(data), 256)], []byte{0})
	if zero {
		start = start[:len(start)-1]
	}
	lines, spaces := bytes.Count(start, []byte("\n")), bytes.Count(start, []byte(" "))
	if len(start) == len(data) { // nothing follows
		return lines > 0 || spaces > 1
	}
	return lines > 3 || lines > 0 && spaces > 2 || bytes.Contains(start, []byte("\r\n"))
}

// isBlank reports whether r is invisible in an editor: white space, a byte order
// mark, a zero-width space or the DOS end-of-file mark.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r == '\x1A'
}
