package tracks

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// canonicalID makes one id of 12, 12.0 and 1.2e1, and of the ways to encode a letter.
func canonicalID(id string) string {
	id = norm.NFKC.String(id)
	if !strings.ContainsAny(id, ".,+") {
		return id
	}
	if n, ok := parseNumber(id); ok && n.value == math.Trunc(n.value) && math.Abs(n.value) < 1<<53 {
		return strconv.FormatInt(int64(n.value), 10)
	}
	return id
}

// mergeSpellings joins ids such as "Bob" and "bob.", unless they share a tick and so must be two.
func mergeSpellings(all []rawTrack) []rawTrack {
	first := map[string]int{}
	ticks := map[int]map[int64]bool{}
	merged := all[:0]
	for _, track := range all {
		key := strings.ToLower(strings.Join(strings.Fields(strings.TrimRight(track.id, ".")), " "))
		i, known := first[key]
		if !known {
			first[key], merged = len(merged), append(merged, track)
			continue
		}
		if ticks[i] == nil {
			ticks[i] = map[int64]bool{}
			addTicks(ticks[i], merged[i].rows)
		}
		if slices.ContainsFunc(track.rows, func(r row) bool { return ticks[i][r.tick] }) {
			merged = append(merged, track)
			continue
		}
		addTicks(ticks[i], track.rows)
		if len(track.rows) > len(merged[i].rows) {
			merged[i].id = track.id
		}
		merged[i].rows = append(merged[i].rows, track.rows...)
	}
	return merged
}

func addTicks(set map[int64]bool, rows []row) {
	for _, r := range rows {
		set[r.tick] = true
	}
}
