package probe

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/netsim"
)

func probeLink(t *testing.T, text string, seed uint64) Report {
	t.Helper()
	spec, err := netsim.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return Link(spec, Options{Seed: seed})
}

// near allows an error of a share of want.
func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if math.Abs(got-want) > share*want {
		t.Errorf("%s is %v, want %v within %v%%", what, got, want, 100*share)
	}
}

func TestRoundTripsMeetEachSettingTwice(t *testing.T) {
	r := probeLink(t, "delay=50ms,jitter=5ms,loss=5%,burst=3,rate=100kbit", 1)
	near(t, "the median", r.RTT.P50, 2*(50+4), 0.01) // 50 bytes take 4 ms
	near(t, "the jitter", r.Jitter, 5*math.Sqrt2, 0.02)
	near(t, "the p99", r.RTT.P99, 108+2.326*5*math.Sqrt2, 0.01)
	near(t, "the loss", r.Loss, 1-0.95*0.95, 0.1)
	near(t, "the mean burst", r.Bursts.Mean, 3.1, 0.1)
	near(t, "the way up", float64(r.Up), 100e3, 0.02)
	near(t, "the way down", float64(r.Down), 100e3, 0.02)
}

func TestThePrintedSpecGivesTheSameFigures(t *testing.T) {
	for _, text := range []string{"perfect", "wifi", "bungie", "delay=2ms,jitter=20ms", "delay=9ms,loss=30%,burst=5,dup=9%", "rate=2kbit,queue=3", "loss=100%", "dsl,up.rate=64kbit"} {
		t.Run(text, func(t *testing.T) {
			first := probeLink(t, text, 1)
			again := probeLink(t, first.Spec, 2)
			near(t, first.Spec+": the median", again.RTT.P50, first.RTT.P50, 0.1)
			near(t, "the p99", again.RTT.P99, first.RTT.P99, 0.1)
			near(t, "the jitter", again.Jitter, first.Jitter, 0.1)
			near(t, "the loss", again.Loss, first.Loss, 0.15)
			near(t, "the mean burst", again.Bursts.Mean, first.Bursts.Mean, 0.1)
			near(t, "the way up", float64(again.Up), float64(first.Up), 0.05)
			near(t, "the way down", float64(again.Down), float64(first.Down), 0.05)
			if first.Notes != nil {
				t.Error(first.Notes)
			}
		})
	}
}

func TestEachDirectionsBandwidthIsFound(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("a browser's links are symmetric")
	}
	for text, want := range map[string]bandwidth{
		"up.rate=100kbit,down.rate=20Mbit":          {100e3, 20e6},
		"down.rate=1Mbit,loss=5%":                   {0, 1e6},
		"up.rate=512kbit,up.cross=600kbit,queue=20": {512e3, 0},
		"rate=5Mbit,mtu=576,oversize=drop":          {5e6, 5e6},
		"rate=5Mbit,queue=5,delay=1s,dup=10%":       {5e6, 5e6},
	} {
		if r := probeLink(t, text, 1); (bandwidth{r.Up, r.Down}) != want {
			t.Errorf("%s: got %+v", text, r)
		}
	}
}

func TestASpecThatMissesTheTailSaysSo(t *testing.T) {
	if r := probeLink(t, "delay=10ms,reorder=10%", 1); len(r.Notes) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestAPingFileGivesItsOwnFigures(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("a browser cannot read a file")
	}
	path := filepath.Join(t.TempDir(), "ping.txt")
	text := "a: seq=1 time=10 ms\na: seq=1 time=11 ms (DUP!)\na: seq=4 time=20 ms\na: seq=6 time=30 ms\na: seq=7 time=2020 ms\na: seq=8 ti"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	got := probeLink(t, "ping="+path, 1)
	want := Report{
		Sent: 7, Received: 4, RTT: Trips{Min: 10, P50: 20, Mean: 520, P99: 2020, Max: 2020}, Jitter: 866.054,
		Loss: 0.428571, Bursts: Bursts{Count: 2, Mean: 1.5, Longest: 2},
		Spec: "ping=" + path, Plain: got.Plain, Notes: []string{path + ":6: the last line is cut off, and is left out"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	near(t, got.Plain+": the loss", probeLink(t, got.Plain, 1).Loss, want.Loss, 0.05)
}

func TestAReorderedPingWaitsOnlyAsLongAsAGamesPacket(t *testing.T) {
	near(t, "the p99", probeLink(t, "delay=10ms,reorder=2%", 1).RTT.P99, 20+20, 0.01)
	near(t, "the jitter", probeLink(t, "delay=100ms,jitter=20ms,reorder=2%", 1).Jitter, 20*math.Sqrt2, 0.1)
}

func TestALinkIsPingedForTheLengthGivenWithProgress(t *testing.T) {
	var shares []float64
	r := Link(netsim.Spec{}, Options{Length: 10 * time.Second, Progress: func(share float64) { shares = append(shares, share) }})
	if r.Sent != 500 || len(shares) < 2 || !slices.IsSorted(shares) || shares[len(shares)-1] < 0.9 {
		t.Errorf("%d pings, with progress %v", r.Sent, shares)
	}
}
