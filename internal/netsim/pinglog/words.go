package pinglog

import (
	"strings"
	"unicode"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r < ' '
}

// endsIn ignores case.
func endsIn(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// anyOf reports whether text matches one of the words, which have | between them.
func anyOf(words, text string, matches func(text, word string) bool) bool {
	for word := range strings.SplitSeq(words, "|") {
		if matches(text, word) {
			return true
		}
	}
	return false
}

// number reads the number that text starts with, and returns all of text if there is
// none. A comma is a decimal point, as no ping groups thousands.
func number(text string) (n float64, rest string) {
	i := 0
	for ; i < len(text) && isDigit(text[i]); i++ {
		n = min(n*10+float64(text[i]-'0'), 1e15)
	}
	if i > 0 && i+1 < len(text) && (text[i] == '.' || text[i] == ',') && isDigit(text[i+1]) {
		scale := 1.0
		for i++; i < len(text) && isDigit(text[i]); i++ {
			if scale < 1e9 {
				n, scale = float64(n*10)+float64(text[i]-'0'), scale*10
			}
		}
		n /= scale
	}
	return n, text[i:]
}

// whole returns n as an int that is safe to add to on any platform.
func whole(n float64) int { return int(min(n, 1e9)) }

// numbers returns the numbers in text, but for those after a plus sign.
func numbers(text string) []float64 {
	var all []float64
	for plus := false; text != ""; {
		n, rest := number(text)
		if rest == text {
			plus, text = text[0] == '+', text[1:]
			continue
		}
		if text = rest; !plus {
			all = append(all, n)
		}
	}
	return all
}

// firstAddress returns the first IPv4 or IPv6 address in text, or "".
func firstAddress(text string) string {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !strings.ContainsRune("0123456789abcdef.:", r) }) {
		if !strings.HasSuffix(word, "::") {
			word = strings.TrimRight(word, ":.")
		}
		colons := strings.Count(word, ":")
		if colons == 0 && strings.Count(word, ".") == 3 && isDigit(word[0]) || colons == 7 || len(word) > 2 && strings.Contains(word, "::") {
			return word
		}
	}
	return ""
}

// wording returns the letters of text, without the digits in which timestamps and addresses differ.
func wording(text string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 && r != '?' && !unicode.IsLetter(r) { // ? is a letter that a code page lacked
			return -1
		}
		return r
	}, text)
}

// withoutColours drops a terminal's escape sequences.
func withoutColours(text string) string {
	if len(text) > maxLine {
		return text
	}
	for {
		before, after, found := strings.Cut(text, "\x1B[")
		end := strings.IndexFunc(after, func(r rune) bool { return r >= '@' })
		if !found || end < 0 {
			return text
		}
		text = before + after[end+1:]
	}
}
