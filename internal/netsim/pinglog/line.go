package pinglog

import (
	"slices"
	"strings"
	"time"
)

// maxLine is longer than any line of ping's.
const maxLine = 1000

type kind uint8

const (
	other    kind = iota
	header        // starts a run
	numbered      // has a sequence number: a reply, or word that none came
	reply         // has a time but no number, as on Windows
	failure       // a row of a table that stands for a loss
	summary       // counts the pings
)

// line is what the shape of a line tells.
type line struct {
	text string
	kind kind
	last bool // nothing ends it, so it may be cut off

	seq     int // in a header, the first number
	trip    time.Duration
	timed   bool
	arrived bool // it has a TTL, as only replies do
	doubled bool
	host    string
	target  string // of fping
	total   total
}

// total is a summary's figures.
type total struct {
	sent, received int
	took           time.Duration
	final          bool // Windows also prints a summary in mid-run
}

func scan(text, before string) line {
	l := line{text: text, seq: -1}
	if l.readFping() || l.readRow() {
		return l
	}
	l.readFields()
	switch {
	case l.seq >= 0:
		l.kind = numbered
	case l.timed && (l.arrived || strings.Contains(text, ":")):
		l.kind = reply
	case l.readWindowsTotal(), l.readUnixTotal(before):
		l.kind = summary
	case l.readHeader():
		l.kind = header
	}
	if l.timed {
		l.host = firstAddress(text)
	}
	return l
}

// readFields reads each name=number. Only the sequence number and the TTL go by their
// names, which few translations change. The time is the field that has a unit.
func (l *line) readFields() {
	text := l.text
	if _, after, found := strings.Cut(text, "icmp_seq "); found { // macOS, of a timeout
		if n, rest := number(after); rest != after {
			l.seq = whole(n)
		}
	}
	l.arrived = anyOf("TTL=|ttl=|ttl =|hlim=", text, strings.Contains)
	for i := range len(text) {
		if text[i] != '=' && text[i] != '<' {
			continue
		}
		name, value := strings.TrimRight(text[:i], " "), text[i+1:]
		if l.arrived { // without one, a space marks a summary's "Minimum = 12ms"
			value = strings.TrimLeft(value, " ")
		}
		n, rest := number(value)
		switch {
		case rest == value, endsIn(name, "ttl"), endsIn(name, "hlim"):
		case anyOf("seq|sequence|icmp_req|icmp_sql|pořadí", name, endsIn):
			l.seq = whole(n)
		default:
			if unit := unitOf(rest, l.arrived); unit != 0 {
				l.trip, l.timed = tripOf(n, unit), true
				l.doubled = anyOf("DUP|!)|！", rest, strings.Contains)
				if text[i] == '<' {
					l.trip /= 2
				}
			}
		}
	}
}

func tripOf(n float64, unit time.Duration) time.Duration {
	return time.Duration(min(n*float64(unit), float64(2*maxTrip)) + 0.5)
}

// unitOf returns the unit that text starts with, or 0. A word in another script or
// code page is milliseconds, unless it may be the name of the next field.
func unitOf(text string, arrived bool) time.Duration {
	spaced := strings.TrimLeft(text, " \u00A0")
	word, after, _ := strings.Cut(spaced, " ")
	if word == "" || strings.ContainsAny(word, "=<") || strings.HasPrefix(after, "=") {
		return 0
	}
	switch strings.TrimRight(word, `.,;)"'*|}^C`+"`") {
	case "ms", "msec", "MS", "msn", "mts", "m": // Spanish Windows drops the s
		return time.Millisecond
	case "us", "usec", "µs", "μs":
		return time.Microsecond
	case "s", "sec":
		return time.Second
	}
	if (word[0] >= 0x80 || word[0] == '?') && (arrived || spaced == text) && !strings.HasPrefix(word, "，") && !strings.HasPrefix(word, "、") {
		return time.Millisecond
	}
	return 0
}

// readWindowsTotal recognises "Sent = 4, Received = 3, Lost = 1" by its sum.
func (l *line) readWindowsTotal() bool {
	if strings.Count(l.text, "=") != 3 {
		return false
	}
	var counts [3]int
	text := l.text
	for i := range counts {
		_, text, _ = strings.Cut(text, "=")
		text = strings.TrimLeft(text, " ")
		n, rest := number(text)
		if rest == text {
			return false
		}
		counts[i], text = whole(n), rest
	}
	// The line of times may add up too, but ends in a unit.
	if text != "" && !strings.Contains(text, "(") {
		return false
	}
	l.total = total{sent: counts[0], received: counts[1]}
	return counts[0] == counts[1]+counts[2]
}

// readUnixTotal reads "9 packets transmitted, 8 received, +1 errors, 11% packet loss, time 8011ms".
// It counts back from the percentage, since a timestamp may come first.
func (l *line) readUnixTotal(before string) bool {
	text, after, found := strings.Cut(l.text, "%")
	if !found || !strings.Contains(before, "--") && !strings.Contains(text, "transmitted") {
		return false
	}
	counts, took := numbers(text), numbers(after)
	if strings.HasSuffix(text, ", ") && len(took) > 0 { // Turkish puts the sign first
		counts, took = append(counts, took[0]), took[1:]
	}
	if len(counts) < 3 {
		return false
	}
	counts = counts[len(counts)-3:]
	l.total = total{sent: whole(counts[0]), received: whole(counts[1]), final: true}
	if len(took) == 1 {
		l.total.took = time.Duration(whole(took[0])) * time.Millisecond
	}
	return l.total.received <= l.total.sent
}

// readHeader recognises "PING host (192.0.2.1) 56(84) bytes of data." and, by its
// address, size and colon, "Pinging 192.0.2.1 with 32 bytes of data:".
func (l *line) readHeader() bool {
	text := strings.Replace(l.text, "ПІНГ", "PING", 1)
	if _, after, found := strings.Cut(text, "PING "); found && strings.Contains(after, "(") || strings.Contains(text, "PING6(") {
		l.seq = 1
		if !strings.HasSuffix(text, ".") && strings.Contains(after, "): ") && strings.Count(after, "(") == 1 || !found {
			l.seq = 0 // BSD, macOS and busybox
		}
		return true
	}
	if !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, "：") {
		return false
	}
	// The usual size is enough, since it may come first and people mask addresses.
	if l.seq = 1; slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '(' || r >= 0x80 }), "32") {
		return true
	}
	host := firstAddress(text)
	_, after, _ := strings.Cut(text, host)
	_, zone, _ := strings.Cut(after, " ")       // past the rest of its word, such as %12]
	return host != "" && len(numbers(zone)) > 0 // the heading of a summary has no size
}
