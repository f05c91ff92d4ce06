package pinglog

import (
	"fmt"
	"strings"
)

// failureWords tell a loss for certain, where its place only makes it likely.
const failureWords = "timed out|request timeout|unreachable|general failure|transmit failed|ttl expired|" +
	"berschreitung|nicht erreichbar|attente de la demande|impossible de joindre|tiempo de espera|inaccesible|" +
	"tempo limite|richiesta scaduta|limit czasu|zaman a|превышен интервал|请求超时|要求等候逾時|タイムアウト|만료"

// fullStops are those of ASCII, Unicode, GBK, Shift JIS and Big5.
const fullStops = ".|。|\xA1\xA3|\x81\x42|\xA1\x43"

func isFailure(text string) bool { return anyOf(failureWords, strings.ToLower(text), strings.Contains) }

func isSentence(text string) bool {
	text = strings.TrimRight(text, "\"',;*| `") // a cell, or Markdown
	return anyOf(fullStops, text, strings.HasSuffix) && !strings.HasSuffix(text, "..")
}

func isPrompt(text string) bool {
	_, path, found := strings.Cut(text, `:\`)
	return found && strings.Contains(path, ">") || strings.Contains(text, "$ ")
}

// isCommand reports whether text is a prompt, or what was typed. A script may also
// put a path or a prompt before each line, so a sentence after one is still ping's.
func isCommand(text string) bool {
	if isPrompt(text) && anyOf(`ping |ping.exe|find|grep|echo |select-string|cd `, strings.ToLower(text[strings.IndexAny(text, ">$"):]), strings.Contains) {
		return true
	}
	return anyOf(`:\|$ |^C|-C|+C`, text, strings.Contains) && !isSentence(text) && !isFailure(text)
}

// isClock reports whether text ends in a time of day, as a line does that holds only a date.
func isClock(text string) bool {
	_, _, found := stamp(text)
	end := text[strings.LastIndexByte(text, ':')+1:]
	return found && end != "" && isDigit(end[0]) && len(wording(end)) <= len("AM UTC")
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
	u, words := &r.run, wording(l.text)
	switch {
	case u.numbered, isCommand(l.text), strings.HasSuffix(l.text, ":"):
		return nil
	case isFailure(l.text) && !l.arrived && (u.open || isSentence(l.text) || endsIn(l.text, "timed out")):
		return r.add(slot{fate: lost})
	case isFailure(l.text) && strings.Contains(l.text, "connect: ") && len(r.log.Samples) > 0:
		r.note(r.number, "ping could not start here, which does not count as loss; if it should, write `Request timed out.`")
		return nil
	case strings.Contains(l.text, "= "), isClock(l.text), strings.HasPrefix(l.text, "Ping Source"), strings.HasPrefix(l.text, "Destination: "):
		return nil
	case l.arrived || strings.Contains(l.text, "="):
		r.untimed = r.number
		if u.open {
			r.note(r.number, "the reply has no time, and is left out")
			return r.add(slot{fate: untimed})
		}
		return nil
	case len(words) <= len("AM UTC"), strings.Contains(words, "Microsoft"): // a blank line's timestamp, or a banner
		return nil
	case isSentence(l.text):
		if u.wordings == nil {
			u.wordings = map[int]string{}
		}
		if u.wordings[len(u.slots)] = words; !u.open {
			return r.add(slot{fate: early})
		}
		r.failures[words]++
		return r.add(slot{fate: likely})
	case !u.open:
		return nil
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

// settleUnnumbered decides the lines of unknown meaning: by the summary, or else by
// whether they recur. The summary's count of replies is no help, since it includes
// a router's "Destination host unreachable".
func (r *reader) settleUnnumbered() {
	u := &r.run
	if !u.headed && u.totalLine == 0 && count(u.slots, answered) == 0 {
		u.slots = nil // talk before a header
	}
	for i := range u.slots {
		if s := &u.slots[i]; s.fate == early && r.failures[u.wordings[i]] > 0 {
			s.fate = lost
		}
	}
	if u.totalLine != 0 {
		r.holdToSummary(u.slots[:u.counted])
	}
	for i := range u.slots {
		switch s := &u.slots[i]; s.fate {
		case likely:
			if s.fate = lost; r.failures[u.wordings[i]] == 1 {
				r.note(int(s.line), "this stands where a reply would, and counts as a loss; if it is a remark, start it with #")
			}
		case doubtful:
			r.note(int(s.line), "this is neither a reply nor a sentence of ping's, and is left out; if it stands for a loss, write `Request timed out.`")
		default:
		}
	}
}

func (r *reader) holdToSummary(slots []slot) {
	sent, sure := r.run.total.sent, count(slots, answered)+count(slots, lost)+count(slots, untimed)
	sentences := count(slots, likely)
	switch sent - sure {
	case 0:
		relabel(slots, likely, skipped)
		relabel(slots, doubtful, skipped)
	case sentences:
		relabel(slots, likely, lost)
		relabel(slots, doubtful, skipped)
	case sentences + count(slots, doubtful):
		relabel(slots, likely, lost)
		relabel(slots, doubtful, lost)
	case sentences + 1: // interrupted while it waited
	default:
		r.note(r.run.totalLine, fmt.Sprintf("the summary counts %d pings but the file has %d; the file's are replayed", sent, sure+sentences))
	}
}
