package pinglog

import (
	"fmt"
	"strings"
)

// failureWords tell a loss where its place cannot: outside any run, or without a full stop.
const failureWords = "timed out|timeout|unreachable|general failure|transmit failed|ttl expired|" +
	"berschreitung|nicht erreichbar|attente de la demande|impossible de joindre|tiempo de espera|inaccesible|" +
	"tempo limite|richiesta scaduta|limit czasu|zaman a|превышен интервал|请求超时|要求等候逾時|タイムアウト|만료"

// fullStops are those of ASCII, Unicode, GBK, Shift JIS and Big5.
const fullStops = ".|。|\xA1\xA3|\x81\x42|\xA1\x43"

func isFailure(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.SplitSeq(failureWords, "|") {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

func isSentence(text string) bool {
	for stop := range strings.SplitSeq(fullStops, "|") {
		if strings.HasSuffix(text, stop) {
			return !strings.HasSuffix(text, "..")
		}
	}
	return false
}

// isCommand reports whether text looks like a prompt, or what was typed at one.
func isCommand(text string) bool {
	return strings.Contains(text, `:\`) || strings.Contains(text, "$ ") || strings.Contains(text, "^C") ||
		strings.Contains(text, "/t ") || strings.Contains(text, "-C") || strings.Contains(text, "+C")
}

// unnumbered takes a reply that has no sequence number.
func (r *reader) unnumbered(l line) error {
	if r.run.numbered {
		if err := r.endRun(); err != nil {
			return err
		}
	}
	r.run.open = true
	r.answered(l, len(r.run.slots))
	return r.add(slot{fate: answered, trip: l.trip})
}

// remark takes a line of no known shape. Windows prints one line for each ping, so
// within a run a sentence that is not a reply is a loss, whatever it says.
func (r *reader) remark(l line) error {
	u := &r.run
	switch {
	case u.numbered, isCommand(l.text), strings.HasSuffix(l.text, ":"), strings.Contains(l.text, "= "):
		return nil
	case l.arrived || strings.Contains(l.text, "="):
		r.untimed = r.number
		if u.open {
			r.note(r.number, "the reply has no time, and is left out")
			return r.add(slot{fate: untimed})
		}
		return nil
	case isFailure(l.text), r.failures[wording(l.text)]:
		return r.add(slot{fate: lost})
	case !u.open, strings.Contains(l.text, "Microsoft"):
		return nil
	case isSentence(l.text):
		r.failures[wording(l.text)] = true
		return r.add(slot{fate: lost})
	case l.last:
		r.note(r.number, "the last line is cut off, and is left out")
		return nil
	}
	return r.add(slot{fate: doubtful})
}

func (r *reader) add(s slot) error {
	s.line = int32(r.number)
	n := len(r.run.slots)
	if err := r.grow(n + 1); err != nil {
		return err
	}
	r.run.slots[n] = s
	return nil
}

// settleUnnumbered lets the summary decide the doubtful lines. Its count of replies
// is no help, since it includes a router's "Destination host unreachable".
func (r *reader) settleUnnumbered() {
	u := &r.run
	if u.totalLine != 0 {
		slots := u.slots[:u.counted]
		unsure := count(slots, doubtful)
		switch sure := len(slots) - unsure; {
		case sure == u.total.sent:
			relabel(slots, doubtful, skipped)
		case len(slots) == u.total.sent:
			relabel(slots, doubtful, lost)
		case sure+1 == u.total.sent: // interrupted while it waited
		case sure > 0:
			r.note(u.totalLine, fmt.Sprintf("the summary counts %d pings but the file has %d; the file's are replayed", u.total.sent, sure))
		}
	}
	if count(u.slots, answered) == 0 {
		return
	}
	for _, s := range u.slots {
		if s.fate == doubtful {
			r.note(int(s.line), "this is neither a reply nor a sentence of ping's, and is left out; if it stands for a loss, write `Request timed out.`")
			return
		}
	}
}
