//go:build !js

package video

import (
	"cmp"
	"context"
	"errors"
	"image"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/video/stream"
	"github.com/sametick/sametick/server"
)

// register notes the last to join and leave, and ends when anyone presses a key.
type register struct {
	Name  string `net:"max=32"`
	Left  sametick.LeaveReason
	Ticks uint32
	Over  bool
}

var registers = sametick.Game[register, bool]{Name: "register", Step: func(s *register, t *sametick.Tick[bool]) {
	s.Ticks++
	for _, p := range t.Joined() {
		s.Name = t.Identity(p).Name
	}
	for _, why := range t.Left() {
		s.Left = why
	}
	for _, p := range t.Players() {
		if t.Input(p) {
			s.Over = true
			t.End()
		}
	}
}}

// visitor is a stream, and what its Screen was last given.
type visitor struct {
	stream.Source
	me      sametick.Player
	view    register
	elapsed time.Duration
}

// office is a gateway with matches of the register, for one goroutine.
type office struct {
	*Gateway
	t        *testing.T
	stepping *visitor
}

func newOffice(t *testing.T, matches int, opts server.Options[register]) *office {
	g, s := listen(t)
	o := &office{Gateway: g, t: t}
	for range matches {
		if _, err := Host(g, s, &registers, o.screen, opts); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

func (o *office) screen(me sametick.Player, _ int) Screen[register, bool] {
	v, down := o.stepping, false
	v.me = me
	return Screen[register, bool]{Draw: func(*image.RGBA, *register) {}, Input: func(view *register, elapsed time.Duration, events []Event) bool {
		v.view, v.elapsed, down = *view, elapsed, down || len(events) > 0
		return down
	}}
}

func (o *office) visit(name string) *visitor {
	o.t.Helper()
	source, err := o.open(o.t.Context(), stream.Request{Name: name, Key: name}, noDelay)
	if err != nil {
		o.t.Fatal(err)
	}
	o.t.Cleanup(func() { source.Close(false) })
	return &visitor{Source: source}
}

// play steps v until done holds, or the stream ends.
func (o *office) play(v *visitor, events []stream.Event, done func() bool) error {
	o.stepping = v
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if err := v.Step(time.Now(), events); err != nil || done() {
			return err
		}
	}
	return context.DeadlineExceeded
}

func (o *office) playAWhile(v *visitor) {
	o.t.Helper()
	var first uint32
	if err := o.play(v, nil, func() bool { first = cmp.Or(first, v.view.Ticks); return v.view.Ticks > first+20 }); err != nil || v.elapsed == 0 {
		o.t.Fatalf("after %v: %v", v.elapsed, err)
	}
}

func TestASeatOutlastsItsStreams(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1, server.Options[register]{})
	first := o.visit("Ann")
	o.playAWhile(first)
	first.Close(true)
	second := o.visit("Ann")
	o.playAWhile(second)
	third := o.visit("Ann")
	if err := second.Step(time.Now(), nil); !errors.Is(err, errMoved) {
		t.Errorf("the stream that was replaced got %v", err)
	}
	second.Close(false)
	if o.playAWhile(third); third.me != first.me || third.view.Left != 0 || third.view.Name != "Ann" {
		t.Errorf("player %d came back as %d, to %+v", first.me, third.me, third.view)
	}
	third.Close(false)
	fourth := o.visit("Ann")
	if o.playAWhile(fourth); fourth.me == first.me || fourth.view.Left != sametick.Quit {
		t.Errorf("player %d quit, and came back as %d, to %+v", first.me, fourth.me, fourth.view)
	}
}

func TestAPlayerWhoseStreamIsLostTimesOut(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out the resume window")
	}
	t.Parallel()
	o := newOffice(t, 1, server.Options[register]{ResumeWindow: 3 * time.Second})
	lost, witness := o.visit("Ann"), o.visit("Bo")
	lost.Close(true)
	if err := o.play(witness, nil, func() bool { return witness.view.Left != 0 }); err != nil || witness.view.Left != sametick.TimedOut {
		t.Errorf("they left as %v: %v", witness.view.Left, err)
	}
}

func TestPlayersFillEachMatchAndSeeItsEnd(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 2, server.Options[register]{MaxPlayers: 1})
	first, _ := o.visit("Ann"), o.visit("Bo")
	if _, err := o.open(t.Context(), stream.Request{}, noDelay); !errors.Is(err, client.ErrFull) {
		t.Errorf("a third player got %v", err)
	}
	if err := o.play(first, []stream.Event{{}}, func() bool { return false }); !errors.Is(err, client.ErrEnded) || !first.view.Over {
		t.Errorf("the stream ended with %v, at %+v", err, first.view)
	}
	first.Close(false)
	for deadline := time.Now().Add(time.Minute); len(o.named("")) != 1; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the match that ended is still offered")
		}
	}
}
