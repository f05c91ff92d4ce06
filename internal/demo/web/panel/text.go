package panel

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Fit makes typed text fit to send: it drops what cannot be shown, and cuts the
// rest to a limit in bytes, between two characters.
func Fit(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			return r
		}
		return -1
	}, text)
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
