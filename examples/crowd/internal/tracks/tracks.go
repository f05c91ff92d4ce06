// Package tracks reads recordings of moving things: tables of tick, id, x and y,
// as programs, spreadsheets and editors save them.
package tracks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// MaxRows is the most rows in a recording.
const MaxRows = 5_000_000

const (
	maxMetres = 1_000_000
	// longestPause is the most ticks from one row to the next: an hour at 30 Hz.
	longestPause = 108_000
	maxTicks     = 1_000_000_000
)

// Track is the rows of one id, in order of tick, with no tick twice.
type Track struct {
	ID     string
	Points []Point
}

// Point is a position in centimetres. The recording's first tick is 0.
type Point struct{ Tick, X, Y int32 }

// ReadFile returns a file's tracks in order of id. An error names the file, and
// where it can the line, the value and the fix.
func ReadFile(name string) ([]Track, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, named(name, err)
	}
	defer f.Close()
	all, err := read(f, MaxRows)
	return all, named(name, err)
}

func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w; give the path of a file with the columns tick,id,x,y", name, failed.Err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

func read(r io.Reader, limit int) ([]Track, error) {
	lines, err := newLines(r)
	if err != nil {
		return nil, err
	}
	t := table{lines: lines, limit: limit, ids: map[string]int{}}
	if err := t.read(); err != nil {
		return nil, err
	}
	first, err := firstTick(t.tracks, t.rows)
	if err != nil {
		return nil, err
	}
	t.tracks = mergeSpellings(t.tracks)
	slices.SortFunc(t.tracks, func(a, b rawTrack) int { return cmp.Compare(a.id, b.id) })
	all := make([]Track, len(t.tracks))
	for i, raw := range t.tracks {
		if all[i], err = raw.tidy(first); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// rawTrack is the rows of one id as the file has them.
type rawTrack struct {
	id   string
	rows []row
}

type row struct {
	tick int64
	x, y int32
	line int
}

// firstTick also refuses ticks that would take too long to play.
func firstTick(all []rawTrack, rows int) (int64, error) {
	ticks := make([]int64, 0, rows)
	for _, track := range all {
		for _, r := range track.rows {
			ticks = append(ticks, r.tick)
		}
	}
	slices.Sort(ticks)
	for i := 1; i < len(ticks); i++ {
		switch tick := ticks[i]; {
		case tick-ticks[i-1] > longestPause:
			return 0, fmt.Errorf("line %d: tick %d comes after tick %d, a pause of over %d ticks; "+
				"number the frames one by one, or split the file", lineOf(all, tick), tick, ticks[i-1], longestPause)
		case tick-ticks[0] > maxTicks:
			return 0, fmt.Errorf("line %d: tick %d is over %d after the first; "+
				"number the frames one by one, or split the file", lineOf(all, tick), tick, maxTicks)
		}
	}
	return ticks[0], nil
}

func lineOf(all []rawTrack, tick int64) int {
	for _, track := range all {
		if i := slices.IndexFunc(track.rows, func(r row) bool { return r.tick == tick }); i >= 0 {
			return track.rows[i].line
		}
	}
	return 0
}

func (t rawTrack) tidy(first int64) (Track, error) {
	slices.SortFunc(t.rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.tick, b.tick), a.line-b.line) })
	points := make([]Point, 0, len(t.rows))
	for i, r := range t.rows {
		if i == 0 || r.tick != t.rows[i-1].tick {
			points = append(points, Point{int32(r.tick - first), r.x, r.y})
		} else if before := t.rows[i-1]; r.x != before.x || r.y != before.y {
			return Track{}, fmt.Errorf("line %d: id %s is at %s on tick %d, but line %d has it at %s; remove one of the rows",
				r.line, quote(t.id), r.place(), r.tick, before.line, before.place())
		}
	}
	return Track{t.id, points}, nil
}

func (r row) place() string { return fmt.Sprintf("(%.2f, %.2f)", float64(r.x)/100, float64(r.y)/100) }

// quote shows a value from the file in an error.
func quote(text string) string {
	if runes := []rune(text); len(runes) > 60 {
		text = string(runes[:60]) + "…"
	}
	return fmt.Sprintf("%q", text)
}
