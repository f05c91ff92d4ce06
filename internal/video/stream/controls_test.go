//go:build !js

package stream

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func mustTake(t *testing.T, c *controls, now time.Time, r report) uint32 {
	t.Helper()
	message, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	_, ack, err := c.take(now, message)
	if err != nil {
		t.Fatal(err)
	}
	return ack
}

func keysOf(events []Event) []Event {
	return slices.DeleteFunc(events, func(e Event) bool { return e.Key == "" })
}

func TestEveryTapComesOnceAndInOrderDespiteLossAndReordering(t *testing.T) {
	for seed := range uint64(20) {
		random, c, now := rand.New(rand.NewPCG(seed, 0)), newControls(), time.Unix(0, 0)
		var (
			made, got []Event
			flying    []report
			acked     uint32
			held      = map[string]bool{}
		)
		for number := range uint32(300) {
			now = now.Add(25 * time.Millisecond)
			for range random.IntN(3) * int(1-number/250) {
				key := []string{"KeyA", "KeyB", "Mouse0"}[random.IntN(3)]
				made = append(made, Event{Key: key, Down: !held[key]})
				if held[key] = !held[key]; !held[key] {
					delete(held, key)
				}
			}
			if random.IntN(3) > 0 {
				flying = append(flying, report{Number: number + 1, First: acked, Events: made[acked:], Held: slices.Sorted(maps.Keys(held))})
			}
			if len(flying) > 2 {
				i := random.IntN(len(flying))
				if ack := mustTake(t, c, now, flying[i]); random.IntN(3) > 0 {
					acked = ack
				}
				flying = slices.Delete(flying, i, i+1)
			}
			got = c.drain(now, got)
		}
		if got = keysOf(got); !slices.Equal(got, made) {
			t.Fatalf("seed %d: %d events came of %d, or in another order", seed, len(got), len(made))
		}
	}
}

func TestSilenceLetsKeysGoUntilThePageIsHeardAgain(t *testing.T) {
	c, now := newControls(), time.Unix(0, 0)
	pressed, released := Event{Key: "KeyW", Down: true}, Event{Key: "KeyW"}
	mustTake(t, c, now, report{Number: 1, Events: []Event{pressed}, Held: []string{"KeyW"}})
	now = now.Add(2 * time.Second)
	got := c.drain(now, nil)
	mustTake(t, c, now, report{Number: 2, First: 1, Held: []string{"KeyW"}})
	mustTake(t, c, now, report{Number: 3, First: 500}) // the release was given up on
	if got, want := keysOf(c.drain(now, got)), []Event{pressed, released, pressed, released}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFloodOfInputIsBounded(t *testing.T) {
	c, now := newControls(), time.Unix(0, 0)
	taps := slices.Repeat([]Event{{Key: "KeyA", Down: true}, {Key: "KeyA"}}, maxEvents/2)
	ack := uint32(0)
	for number := range uint32(reportsPerSec) {
		ack = mustTake(t, c, now, report{Number: number + 1, First: ack, Events: taps})
	}
	if got := keysOf(c.drain(now, nil)); len(got) > maxQueued || len(got) != int(ack) {
		t.Errorf("%d events came, and %d were acked", len(got), ack)
	}
	if _, _, err := c.take(now, []byte("{}")); !errors.Is(err, errTooOften) {
		t.Errorf("one report too many gave %v", err)
	}
}

func TestBadReportsAreRefused(t *testing.T) {
	for message, want := range map[string]string{
		`{`:                                   "unexpected end",
		`{"number":-1}`:                       "cannot unmarshal",
		`{"x":1.5}`:                           "outside",
		`{"events":[{"key":"A","y":-1}]}`:     "outside",
		`{"events":[{"down":true}]}`:          "name",
		`{"held":["a b"]}`:                    "name",
		strings.Repeat(" ", maxReport) + `{}`: "8 KiB",
		`{"held":["A"` + strings.Repeat(`,"A"`, maxHeld) + `]}`: "too many",
	} {
		if _, _, err := newControls().take(time.Unix(0, 0), []byte(message)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", message, err, want)
		}
	}
}

func TestAReportKeepsNothingOfTheLast(t *testing.T) {
	var r report
	for _, message := range []string{`{"x":1,"events":[{"key":"KeyA","down":true}],"held":["KeyA"]}`, `{"events":[{"key":"KeyB"}]}`} {
		if err := r.read([]byte(message)); err != nil {
			t.Fatal(err)
		}
	}
	if r.X != 0 || len(r.Held) != 0 || !slices.Equal(r.Events, []Event{{Key: "KeyB"}}) {
		t.Errorf("the report is %+v", r)
	}
}
