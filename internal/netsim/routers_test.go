package netsim

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

// The way through b and c has more hops than the one through d, but is shorter.
const ring = `client a delay=1ms
a b delay=2ms
b c delay=3ms fail=2s repair=6s
c host delay=4ms
a d delay=20ms
d host distance=2997.92458km medium=vacuum
`

func TestFailedLinkLosesPacketsUntilRoutersTakeTheNextShortestPath(t *testing.T) {
	spec := mustParse(t, "reroute=500ms,routers="+writeFile(t, ring))
	if spec.Trip() != 20*ms {
		t.Errorf("the usual trip is %v", spec.Trip())
	}
	const gap = 10 * ms
	trips := map[time.Duration]time.Duration{}
	for _, a := range newPair(spec, seed).stream(1000, gap, 100) {
		sent := time.Duration(a.number) * gap
		trips[sent] = a.at - sent
	}
	for sent := time.Duration(0); sent < 1000*gap; sent += gap {
		want := 10 * ms
		switch {
		case sent >= 2000*ms && sent < 2530*ms: // b knows at 2.5 s, but a sends them back to it until a hop later
			want = 0
		case sent >= 2530*ms && sent < 6530*ms:
			want = 31 * ms
		}
		if looped := sent >= 2500*ms && sent < 2530*ms; looped && trips[sent] <= 31*ms || !looped && trips[sent] != want {
			t.Errorf("the packet sent at %v took %v", sent, trips[sent])
		}
	}
}

func TestTTLEndsLongPathsAndRoutingLoops(t *testing.T) {
	path := writeFile(t, ring)
	for _, c := range []struct {
		ttl     string
		sent    time.Duration
		arrives int
	}{{"4", 0, 1}, {"3", 0, 0}, {"64", 3000 * ms, 1}, {"8", 3000 * ms, 0}, {"8", 3100 * ms, 1}} {
		p := newPair(mustParse(t, "ttl="+c.ttl+",routers="+path), seed)
		p.send(c.sent, 100)
		if got := readAll(p.host, later); len(got) != c.arrives {
			t.Errorf("with ttl=%s, a packet sent at %v gives %v", c.ttl, c.sent, got)
		}
	}
}

func TestOnlyPathFailingCutsBothWaysUntilItsRepairIsNoticed(t *testing.T) {
	spec := mustParse(t, "routers="+writeFile(t, "client r delay=1ms\nr host delay=1ms fail=1.5s repair=3.5s"))
	if got, want := fmt.Sprint(newPair(spec, seed).echo(7, time.Second)), "[[4ms] [4ms] [] [] [] [4ms] [4ms]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALinkThatFailsLosesWhatIsOnIt(t *testing.T) {
	p := newPair(mustParse(t, "routers="+writeFile(t, "client host delay=100ms fail=1s")), seed)
	p.send(899*ms, 100)
	p.send(901*ms, 100)
	checkArrivals(t, readAll(p.host, later), arrival{0, 999 * ms})
}

func TestOfEqualPathsRoutersTakeTheFewestHops(t *testing.T) {
	p := newPair(mustParse(t, "ttl=1,routers="+writeFile(t, "a host delay=1ms\nclient a delay=1ms\nclient host delay=2ms")), seed)
	p.send(0, 100)
	checkArrivals(t, readAll(p.host, later), arrival{0, 2 * ms})
}

func TestRoutersReadTheSameHoweverTheyWereSaved(t *testing.T) {
	want, err := parseRouters("f", []byte(ring))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		"\uFEFF# a ring\r\n\r\n" + strings.ReplaceAll(strings.ToUpper(ring), "\n", " # note\r\n"),
		asUTF16("\uFEFF"+ring, binary.LittleEndian),
		strings.NewReplacer(" ", `";"`, "\n", "\";;\n\"").Replace(ring),
		strings.NewReplacer(" ", ",\t", "=", " = ", "ms", "\u00a0ms").Replace(ring),
	} {
		if got, err := parseRouters("f", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

var badRouters = map[string]string{
	"# nothing":                         "f: the file has no links",
	"client a\nb host":                  `f: no path leads from client to host, only to "client, a"`,
	"\nclient":                          "f:2: a link starts with the names",
	"client delay=5ms":                  "f:1: a link starts with the names",
	"client new york delay=5ms":         "as one word",
	"client host\na A":                  "f:2: the link joins",
	"client host delay=0,5ms":           "decimals with a point",
	"client host distance=4 263km":      "between thousands",
	"client host delay=5":               "unit is missing",
	"client host rate=1Mbit":            "in the link spec",
	"client host fail=1s fail=2s":       "twice",
	"client host medium=vacuum":         "add distance=",
	"client host repair=1s":             "before it fails",
	strings.Repeat("a b fail=1s\n", 65): "f:65: the network is too large",
}

func TestBadRoutersNameFileAndLine(t *testing.T) {
	for text, want := range badRouters {
		if _, err := parseRouters("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, which lacks %q", text, err, want)
		}
	}
}

func FuzzParseRouters(f *testing.F) {
	f.Add(ring)
	for text := range badRouters {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseRouters("f", []byte(text))
		if err != nil {
			return
		}
		spec := Spec{Routers: r}
		for _, a := range newPair(spec, seed).stream(10, time.Second, 100) {
			if took := a.at - time.Duration(a.number)*time.Second; took < spec.Trip()/2 {
				t.Errorf("a packet took %v, less than half of %v", took, spec.Trip())
			}
		}
	})
}
