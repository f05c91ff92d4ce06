package netsim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxTraceBytes  = 32 << 20
	maxTraceMillis = 24 * 60 * 60 * 1000

	// opportunityBytes is what one line of a trace lets through.
	opportunityBytes = 1500
)

// cellErrors would otherwise pass for comments, and silently cost capacity.
var cellErrors = []string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#ERROR!"}

// Trace is the recorded capacity of one direction of a link, in Mahimahi's
// format. Parse loads it. It never changes, so links may share one.
type Trace struct {
	path   string
	millis []uint32 // never falling; the last is the period, and is not zero
}

// at returns the time of opportunity i, counted from the epoch across loops.
func (t *Trace) at(i int64) time.Duration {
	n := int64(len(t.millis))
	return time.Duration(i/n*int64(t.millis[n-1])+int64(t.millis[i%n])) * time.Millisecond
}

// after returns the first opportunity that is later than now.
func (t *Trace) after(now time.Duration) int64 {
	n := int64(len(t.millis))
	ms, period := now.Milliseconds(), int64(t.millis[n-1])
	i, _ := slices.BinarySearch(t.millis, uint32(ms%period)+1)
	return ms/period*n + int64(i)
}

func loadTrace(path string) (*Trace, error) {
	data, err := readStart(path, maxTraceBytes+1)
	if !full || err != nil { // a browser always has the error, and so needs no parser
		return nil, fmt.Errorf("%w; give the path of a Mahimahi trace file", err)
	}
	if len(data) > maxTraceBytes {
		return nil, fmt.Errorf("%s: the file is over %d MiB; keep only its start, since a trace loops", path, maxTraceBytes>>20)
	}
	return parseTrace(path, data)
}

func parseTrace(path string, data []byte) (*Trace, error) {
	var millis []uint32
	var last uint32
	var heading error // why the first line that was taken for one is no millisecond
	number, lastNumber := 0, 0
	for whole := range strings.Lines(decodeText(data)) {
		number++
		line := strings.TrimFunc(whole, isBlank)
		if slices.Contains(cellErrors, line) {
			return nil, fmt.Errorf("%s:%d: %s is a spreadsheet's error, not a millisecond; repair that cell", path, number, line)
		}
		line, _, _ = strings.Cut(line, "#")
		if line = bareCell(line); line == "" {
			continue
		}
		ms, err := parseMillisecond(line, last)
		switch {
		case err == nil:
			millis, last, lastNumber = append(millis, ms), ms, number
		case len(millis) == 0 && !isDigit(line[0]) && line[0] != '-':
			heading = cmp.Or(heading, fmt.Errorf("%s:%d: %w", path, number, err))
		case ms > 0 && !strings.HasSuffix(whole, "\n") && ms <= last/5: // the file is cut off within its last number
			continue
		default:
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	if len(millis) == 0 {
		return nil, cmp.Or(heading, fmt.Errorf("%s: the trace is empty; list one millisecond a line, each a time at which %d bytes may pass", path, opportunityBytes))
	}
	if last == 0 {
		return nil, fmt.Errorf("%s:%d: the trace ends at 0 ms, so it cannot loop; end it at 1 or later", path, lastNumber)
	}
	return &Trace{path: path, millis: millis}, nil
}

// bareCell drops what a spreadsheet puts round a number: quotes, empty columns and a unit.
func bareCell(line string) string {
	line = strings.TrimRightFunc(line, func(r rune) bool { return isBlank(r) || r == '"' || r == ',' || r == ';' })
	return strings.TrimFunc(strings.TrimSuffix(line, "ms"), func(r rune) bool { return isBlank(r) || r == '"' })
}

// parseMillisecond returns the number with its error, if that is only that time goes back.
func parseMillisecond(line string, previous uint32) (uint32, error) {
	digits := line
	if i := strings.IndexAny(line, ".,"); i > 0 {
		switch fraction := line[i+1:]; {
		case len(fraction) == 3 && i <= 3 && line[0] != '0' && strings.Trim(fraction, "0123456789") == "":
			return 0, fmt.Errorf("%q is not a millisecond: its %q may group thousands or start decimals; write a plain whole number", line, line[i:i+1])
		case strings.Trim(fraction, "0") == "":
			digits = line[:i]
		}
	}
	ms, err := strconv.ParseUint(digits, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("%.40q is not a millisecond; give each line one whole number, 0 or more, or start it with # to skip it", line)
	case err != nil || ms > maxTraceMillis:
		return 0, fmt.Errorf("%.40s ms is over 24 hours; count milliseconds from the start of the trace", line)
	case uint32(ms) < previous:
		return uint32(ms), fmt.Errorf("time goes back from %d to %d ms; sort the lines, or remove one that was cut short", previous, ms)
	}
	return uint32(ms), nil
}
