package model

import (
	"strconv"
	"strings"
)

// Unprintable reports a character that a name, or other text from the network, may
// not hold. It lets the joiners through, which emoji and several scripts need.
func Unprintable(r rune) bool { return !strconv.IsGraphic(r) && r != '\u200c' && r != '\u200d' }

// Printable puts a substitute in place of each character that is Unprintable.
func Printable(text string, substitute rune) string {
	return strings.Map(func(c rune) rune {
		if Unprintable(c) {
			return substitute
		}
		return c
	}, text)
}

// Clip cuts text to so many bytes, and drops whatever is then not UTF-8.
func Clip(text string, most int) string { return strings.ToValidUTF8(text[:min(len(text), most)], "") }
