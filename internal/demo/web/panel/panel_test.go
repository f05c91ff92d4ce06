package panel

import (
	"math"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/netsim"
)

func TestEveryTechniqueIsExplained(t *testing.T) {
	var missing sametick.Techniques
	if err := missing.UnmarshalText([]byte("all")); err != nil {
		t.Fatal(err)
	}
	for _, technique := range Techniques() {
		if technique.Purpose != "" {
			missing &^= technique.Bit
		}
	}
	if missing != 0 {
		t.Errorf("no wording for %v", missing)
	}
}

func TestEveryPresetAndRateIsAValidSpec(t *testing.T) {
	for _, preset := range Presets {
		for _, preset.Link.Rate = range Rates {
			if _, err := netsim.Parse(preset.Link.Spec()); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestMeterTurnsTotalsIntoRates(t *testing.T) {
	var m Meter
	for frame := range int64(6000) {
		m.Observe(client.Stats{
			RTT: 80 * time.Millisecond, BytesSent: 9999 + 50*frame, BytesReceived: 100 * frame, Corrections: frame,
			InputDelay: 30 * time.Millisecond, Stalls: 2 * frame, Rollbacks: 3 * frame, RerunTicks: 4 * frame, Updates: 5 * frame,
		}, time.Duration(frame)*20*time.Millisecond)
	}
	for want, series := range map[float64]Series{
		80: m.RTT, 20: m.Up, 40: m.Down, 50: m.Corrections, 30: m.InputDelay, 100: m.Stalls, 150: m.Rollbacks, 200: m.RerunTicks, 250: m.Updates,
	} {
		if math.Abs(series.Last()-want) > 1e-6 || len(series) != seriesLength {
			t.Errorf("%d values that end in %g, want %g", len(series), series.Last(), want)
		}
	}
}

func TestVerdictsCountOnlyPredictedHits(t *testing.T) {
	var v Verdicts
	for _, hit := range []sametick.Event[arena.Hit]{
		{Status: sametick.Predicted, First: true}, {Status: sametick.Confirmed, First: true},
		{Status: sametick.Confirmed}, {Status: sametick.Cancelled}, {Status: sametick.Confirmed},
	} {
		v.Add(hit.Status, hit.First)
	}
	if confirmed, of := v.Confirmed(); confirmed != 2 || of != 3 {
		t.Errorf("%d of %d", confirmed, of)
	}
}

func TestFitCountsBytesAndKeepsCharactersWhole(t *testing.T) {
	for text, want := range map[string]string{"abcde": "abcde", "ééé": "éé", "a\nb\u202e": "ab", "😀😀": "😀", "a\u200db": "a\u200db"} {
		if got := Fit(text, 5); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
