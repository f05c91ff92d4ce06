package netsim

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
)

// decodeText returns a file in UTF-8 or UTF-16 as UTF-8, with \n ending its
// lines. Byte order marks remain, for isBlank to trim. x/text is not used
// because this package is linked into the browser client.
func decodeText(data []byte) string {
	var text string
	// Without a mark, the zero half of the first character gives UTF-16 away.
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), len(data) > 1 && data[1] == 0:
		text = decodeUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), len(data) > 1 && data[0] == 0:
		text = decodeUTF16(data, binary.BigEndian)
	default:
		text = string(data)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func decodeUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, 0, len(data)/2+1)
	for ; len(data) >= 2; data = data[2:] {
		units = append(units, order.Uint16(data))
	}
	if len(data) > 0 {
		units = append(units, unicode.ReplacementChar)
	}
	return string(utf16.Decode(units))
}

// isBlank reports whether r is invisible in an editor: white space, a byte order
// mark, a zero-width space or the DOS end-of-file mark.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r == '\x1A'
}
