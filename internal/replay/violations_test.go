package replay

import (
	"slices"
	"testing"

	"github.com/sametick/sametick"
)

func TestViolationsAreKeptWheneverTheyCome(t *testing.T) {
	h := newHost(t, herdGame(1), nil)
	h.recorder.keyEvery = 20
	h.start("snapshots")
	var want []sametick.Violation
	for i := range 62 {
		if i%30 < 2 {
			want = append(want, sametick.Violation{
				Player: 2, Who: sametick.Identity{Account: "@2", Name: "Zoë"}, Tick: h.Tick, Kind: "aim", Evidence: "<too> good", Count: len(want) + 1,
				Sanction: sametick.Sanction{Review: i == 1, Kick: i == 30, Ban: sametick.Forever},
			})
			h.recorder.Violation(want[len(want)-1])
		}
		if i < 60 {
			h.tick(nil, nil)
		}
	}
	must(t, h.close())
	f, _, err := summarise(h.file.Bytes())
	if must(t, err); !slices.Equal(f.Violations, want) || f.Ticks != 60 {
		t.Errorf("%d ticks with %+v, want 60 with %+v", f.Ticks, f.Violations, want)
	}
	if cut := open(t, h.file.Bytes()[:h.file.Len()-60]); !cut.Truncated || !slices.Equal(cut.Violations, want[:4]) {
		t.Errorf("a cut replay has %+v", cut.Violations)
	}
}

func TestLoggedViolationsLeaveRoomForGraverOnes(t *testing.T) {
	h := newHost(t, herdGame(1), nil)
	h.start("snapshots")
	for _, s := range []sametick.Sanction{{}, {Review: true}} {
		for range maxViolations + 1 {
			h.recorder.Violation(sametick.Violation{Evidence: "\x1b[2J\xff", Sanction: s})
		}
	}
	must(t, h.close())
	got := open(t, h.file.Bytes()).Violations
	if len(got) != maxViolations || !got[maxViolations/2].Sanction.Review || got[0].Evidence != "?[2J\ufffd" {
		t.Errorf("%d violations, the first of them %+v", len(got), got[0])
	}
}
