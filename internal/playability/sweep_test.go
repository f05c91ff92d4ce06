package playability

import (
	"slices"
	"strings"
	"testing"
)

func TestASweptValueTakesThePlaceOfTheLinksOwn(t *testing.T) {
	for _, c := range []struct {
		sweep, link string
		want        []Step
	}{
		{"delay=0.1s, 0ms", "perfect", []Step{{0, "delay=0ms"}, {100, "delay=0.1s"}}},
		{" Loss =0%,7%", "wifi, LOSS=3%,burst=2", []Step{{0, "wifi,burst=2,loss=0%"}, {7, "wifi,burst=2,loss=7%"}}},
		{"jitter=1ms,2ms", "delay=9ms,up.jitter=5ms", []Step{{1, "delay=9ms,jitter=1ms"}, {2, "delay=9ms,jitter=2ms"}}},
	} {
		if s, err := ParseSweep(c.sweep, c.link); err != nil || !slices.Equal(s.Steps, c.want) {
			t.Errorf("%s on %s gives %v, %v", c.sweep, c.link, s.Steps, err)
		}
	}
}

func TestABadSweepNamesItsCause(t *testing.T) {
	for sweep, want := range map[string]string{
		"":                      "SETTING=VALUES",
		"lag=1ms,2ms":           `"lag"`,
		"delay=":                "delay",
		"delay=1ms":             "at least two",
		"delay=1ms,,2ms":        "delay",
		"delay=1s,1000ms":       "twice",
		"delay=0ms,1ms,loss=1%": "more than one setting",
		"loss=1%,101%":          "101%",
		"loss=1%,90%":           "burst",
		"delay=" + strings.Repeat("1ms,", maxValues): "limit",
	} {
		if _, err := ParseSweep(sweep, "loss=1%,burst=2"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error %v does not mention %s", sweep, err, want)
		}
	}
}
