package pinglog

import (
	"strings"
	"time"
)

// readFping reads "host : [3], 64 bytes, 12.3 ms (12.0 avg, 0% loss)", the same with
// "timed out" or "duplicate for [3]", and "host : xmt/rcv/%loss = 4/3/25%".
func (l *line) readFping() bool {
	if !strings.Contains(l.text, "],") && !strings.Contains(l.text, "xmt/") {
		return false
	}
	text := strings.ToLower(strings.Join(strings.Fields(l.text), " "))
	if _, after, found := strings.Cut(text, "xmt/rcv/%loss = "); found {
		counts, _, _ := strings.Cut(after, "%")
		n := numbers(counts)
		if len(n) != 3 {
			return false
		}
		l.kind, l.total = summary, total{sent: whole(n[0]), received: whole(n[1]), final: true}
		return true
	}
	before, after, found := strings.Cut(text, ": [")
	if !found || !strings.Contains(after, "], ") {
		if before, after, found = strings.Cut(text, ": duplicate for ["); !found {
			return false
		}
	}
	seq, rest := number(after)
	names := strings.Fields(before)
	if rest == after || !strings.HasPrefix(rest, "], ") || len(names) == 0 {
		return false
	}
	_, took, arrived := strings.Cut(rest, " bytes, ")
	if !arrived && !strings.HasPrefix(rest, "], timed out") {
		return false
	}
	l.kind, l.seq, l.target, l.arrived = numbered, whole(seq), names[len(names)-1], arrived
	if n, unit := number(took); strings.HasPrefix(unit, " ms") && unit != took {
		l.trip, l.timed, l.host = tripOf(n, time.Millisecond), true, l.target
		l.doubled = strings.Contains(text, "duplicate")
	}
	return true
}

// readRow reads a row of PowerShell 7's Test-Connection, whose columns are Ping,
// Source, Address, Latency, BufferSize and Status. Statuses are not translated, but
// a narrow window cuts them short.
func (l *line) readRow() bool {
	status := strings.TrimRight(l.text[strings.LastIndexAny(l.text, " \t")+1:], ".…")
	const failures = "TimedOut|Destination|Ttl|TimeExc|NoResources|HardwareError|PacketTooBig|Bad|Unknown|IcmpError"
	if status != "Success" && !anyOf(failures, status, strings.HasPrefix) {
		return false
	}
	cells := strings.Fields(l.text)
	if len(cells) < 5 {
		return false
	}
	address, latency, size := cells[len(cells)-4], cells[len(cells)-3], cells[len(cells)-2]
	if strings.Trim(latency+size, "0123456789*") != "" {
		return false
	}
	l.kind = failure
	if n, rest := number(latency); status == "Success" {
		// Its latencies are whole, so 0 is what ping calls <1ms.
		l.kind, l.trip, l.timed, l.host = reply, tripOf(max(n, 0.5), time.Millisecond), true, address
		return rest == ""
	}
	return true
}

// isOldTable recognises the heading of Windows PowerShell's Test-Connection.
func isOldTable(text string) bool {
	return strings.HasPrefix(text, "Source") && strings.Contains(text, "IPV4Address")
}

// follow refuses fping's lines for several hosts at once.
func (r *reader) follow(target string) error {
	if target == "" || target == r.target {
		return nil
	}
	if r.left[target] {
		return r.errorAt(r.number, "fping's lines for several hosts are mixed; keep those of one, as in `grep -wF HOST FILE`")
	}
	r.left[r.target], r.target = true, target
	return nil
}
