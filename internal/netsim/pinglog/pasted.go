package pinglog

import (
	"strings"
	"unicode/utf8"
)

// narrowest is fewer columns than any window has.
const narrowest = 30

// tidy drops what terminals, editors and web pages add to a line, but for blanks.
func tidy(raw string) string {
	text := withoutColours(strings.ReplaceAll(strings.TrimSuffix(raw, "\n"), "\x00", ""))
	for _, end := range [...]string{"<br>", "<br/>", "<br />", `\par`, `\`} {
		text = strings.TrimSuffix(text, end)
	}
	for _, space := range [...]string{"&nbsp;", "\u00A0"} {
		text = strings.ReplaceAll(text, space, " ")
	}
	return strings.ReplaceAll(text, "&lt;", "<")
}

// unwrap joins two lines if they are the parts of one that a window or a mail wrapped.
// The second part has no colon but at its end, where a whole reply has one after its address.
func unwrap(start, end string) (joined string, wrapped bool) {
	tail := strings.TrimFunc(end, isBlank)
	if tail == "" || tail[0] == '#' || strings.Contains(tail[:len(tail)-1], ":") ||
		len(start)+len(end) > maxLine || utf8.RuneCountInString(start) < narrowest {
		return "", false
	}
	head := strings.TrimFunc(start, isBlank)
	first := scan(head, "")
	if first.timed {
		rest := strings.TrimRight(tail, "0123456789")
		return start + " " + end, anyOf("s TTL=|s (DUP!)", rest, func(part, ending string) bool { return endsIn(ending, part) })
	}
	if first.kind == header || first.kind == summary && !isDigit(tail[0]) || isPrompt(head) && !strings.Contains(head, "=") {
		return "", false
	}
	joined = start + end
	second, both := scan(tail, ""), scan(strings.TrimFunc(joined, isBlank), "")
	switch {
	case both.timed:
		return joined, strings.ContainsAny(head, ":=") && !isFailure(head)
	case second.kind != other:
		return "", false
	case both.kind == numbered:
		return joined, both.seq != first.seq
	case both.kind == header:
		return joined, true
	case both.kind == summary:
		return joined, first.kind == summary && strings.HasSuffix(tail, "ms")
	}
	// The rest of a sentence starts in lower case.
	return joined, !isSentence(head) && isSentence(tail) && strings.Contains(head, ":") && (tail == "." || 'a' <= tail[0] && tail[0] <= 'z')
}

// isElision reports whether text is what people write in place of lines that they cut.
func isElision(text string) bool {
	text = strings.ToLower(strings.Trim(text, "#>*-_=~[]()<{} \t"))
	return text != "" && strings.Trim(text, ".:·⋮ ") == "" ||
		anyOf("...|…|. . .|snip|omitted|skipped|removed|deleted|more lines|later", text, strings.Contains) ||
		text == "cut" || text == "etc" || text == "etc."
}
