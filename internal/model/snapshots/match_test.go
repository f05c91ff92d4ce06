package snapshots

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// diary is hooks that note their calls.
func diary(calls *[]string) sametick.Hooks[board] {
	note := func(format, name string) { *calls = append(*calls, fmt.Sprintf(format, name)) }
	return sametick.Hooks[board]{
		Admit: func(_ context.Context, who sametick.Identity, credential string) (func(*board, sametick.Player), error) {
			if note("admit %s", who.Name); credential == "wrong" {
				return nil, errors.New("wrong\npassword")
			}
			return func(s *board, p sametick.Player) {
				_, m := s.Movers.OwnedBy(p)
				m.Wallet = 99
			}, nil
		},
		Leave: func(_ *board, _ sametick.Player, who sametick.Identity, why sametick.LeaveReason) func(context.Context) error {
			note("leave %s "+why.String(), who.Name)
			return func(context.Context) error { note("save %s", who.Name); return nil }
		},
		Stop: func(_ *board, results []sametick.Result) error { note("stop %s", fmt.Sprint(results)); return nil },
	}
}

func wantCalls(t *testing.T, calls []string, want ...string) {
	t.Helper()
	if !slices.Equal(calls, want) {
		t.Errorf("the hooks ran as %q, not %q", calls, want)
	}
}

// finishJobs runs the jobs that were held back.
func (r *rig) finishJobs() {
	for _, job := range r.jobs {
		job(r.t.Context())
	}
	r.jobs = r.jobs[:0]
	r.run(time.Second)
}

func TestAnAccountsLeaveFinishesBeforeItsNextAdmit(t *testing.T) {
	var calls []string
	r := newRig(t, walkAnd(nil), 1, withHooks(diary(&calls)))
	first := r.dial("lan", session.ClientConfig{Hello: model.Hello{Name: "first", Key: "same"}})
	r.run(time.Second)
	r.jobs = []func(context.Context){}
	second := r.dial("lan", session.ClientConfig{Hello: model.Hello{Name: "second", Key: "same"}})
	if r.run(15 * time.Second); !errors.Is(first.err, model.ErrReplaced) || second.err != nil || second.joined {
		t.Fatalf("the first client got %v and the second %v", first.err, second.err)
	}
	wantCalls(t, calls, "admit first", "leave first replaced")
	r.finishJobs()
	r.finishJobs()
	wantCalls(t, calls, "admit first", "leave first replaced", "save first", "admit second")
	if second.me() == first.me() || second.sees(second).Wallet != 99 {
		t.Errorf("the second is player %d with %+v", second.me(), second.sees(second))
	}
}

func TestLeaveFollowsAnAdmitWhoseClientHasGone(t *testing.T) {
	var calls []string
	r := newRig(t, walkAnd(nil), 1, withHooks(diary(&calls)))
	r.jobs = []func(context.Context){}
	s := r.dial("lan", session.ClientConfig{Hello: model.Hello{Name: "gone"}})
	r.run(time.Second)
	s.asleep = true
	r.run(12 * time.Second)
	r.finishJobs()
	r.finishJobs()
	wantCalls(t, calls, "admit gone", "leave gone timed out", "save gone")
	if guests, _ := r.host.Remembers(); guests != 0 {
		t.Error("the host still remembers the player")
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	bind := func(name, version string) *model.Rules {
		g := walkAnd(nil)
		g.Name, g.Version = name, version
		rules, err := model.Bind(g)
		must(t, err)
		return rules
	}
	patched := bind("rig", "")
	patched.Plan.Schema++
	var calls []string
	r := newRig(t, walkAnd(nil), 1, withHooks(diary(&calls)), func(cfg *session.HostConfig) { cfg.MaxPlayers = 1 })
	refused := func(cfg session.ClientConfig, reason error, text string) {
		t.Helper()
		s := r.dial("delay=30ms,loss=30%", cfg)
		if r.run(5 * time.Second); !errors.Is(s.err, reason) || !strings.Contains(s.err.Error(), text) {
			t.Errorf("got %v, not %v with %q", s.err, reason, text)
		}
	}
	refused(session.ClientConfig{Rules: bind("other", "")}, model.ErrWrongGame, `runs "rig" and this client "other"`)
	refused(session.ClientConfig{Rules: bind("rig", "2")}, model.ErrWrongVersion, `this client "2"`)
	refused(session.ClientConfig{Rules: patched}, model.ErrWrongSchema, "fields or tags")
	refused(session.ClientConfig{Hello: model.Hello{Credential: "wrong"}}, model.ErrRefused, "wrong\ufffdpassword")
	r.join("lan")
	refused(session.ClientConfig{}, transport.ErrFull, "all 1 seats")
}

func TestEveryPlayerGetsTheEndOfAMatch(t *testing.T) {
	for seed := range uint64(10) {
		var calls []string
		r := newRig(t, walkAnd(func(s *board, t *tick) {
			if s.Clock = t.Number(); s.Clock == 600 {
				s.Notes.Emit(sametick.Entity{}, note{Text: "over"})
				t.End(sametick.Result{Player: 1, Rank: 1, Score: -3})
			}
		}), seed, withHooks(diary(&calls)))
		s := r.join("delay=80ms,loss=30%")
		events := s.record(&s.view.Notes)
		r.until("the end", 20*time.Second, func() bool { return r.host.Done() && s.err != nil })
		if !errors.Is(s.err, model.ErrEnded) || s.view.Clock != 600 || len(*events) != 1 || fmt.Sprint(s.Results()) != "[{1 1 -3}]" {
			t.Fatalf("seed %d: %v at tick %d, with events %v and results %v", seed, s.err, s.view.Clock, *events, s.Results())
		}
		wantCalls(t, calls, "admit ", "leave  match ended", "save ", "stop [{1 1 -3}]")
	}
}

func TestAKickedPlayerIsToldWhy(t *testing.T) {
	var left sametick.LeaveReason
	r := newRig(t, walkAnd(func(_ *board, t *tick) {
		if t.Input(1).Tap {
			t.Kick(1, "no tapping")
		}
		for _, why := range t.Left() {
			left = why
		}
	}), 1)
	s, other := r.join("delay=50ms,loss=20%"), r.join("lan")
	r.tap(s)
	if r.run(2 * time.Second); !errors.Is(s.err, model.ErrKicked) || !strings.HasSuffix(s.err.Error(), "no tapping") || left != sametick.Kicked {
		t.Errorf("the client got %v, and Step %v", s.err, left)
	}
	if other.err != nil || other.sees(s) == nil {
		t.Errorf("the other player lost the match or the leaver's row: %v", other.err)
	}
}

func TestAPlayerWhoCannotKeepUpIsDroppedAlone(t *testing.T) {
	var left sametick.LeaveReason
	text := string(noise(60000))
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		if len(t.Players()) == 2 && t.Decides(sametick.Entity{}) {
			s.Notes.EmitTo(sametick.Entity{}, note{Text: text}, 2)
		}
		for _, why := range t.Left() {
			left = why
		}
	}), 1)
	s := r.join("lan")
	slow := r.dial("rate=64kbit", session.ClientConfig{})
	before := s.Stats().Snapshots
	if r.run(5 * time.Second); left != sametick.TooSlow || !errors.Is(slow.err, model.ErrTooSlow) || s.Stats().Snapshots-before < 295 {
		t.Errorf("the slow player left as %v, and the other got %d snapshots", left, s.Stats().Snapshots-before)
	}
}

func TestAFieldPastItsMaxEndsTheMatchByName(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("lan")
	r.state.Hands.Spawn(0, note{Text: strings.Repeat("x", 70001)})
	if r.run(time.Second); r.hostErr == nil || !strings.Contains(r.hostErr.Error(), "note.Text") || !errors.Is(s.err, transport.ErrClosed) {
		t.Errorf("the host got %v and the client %v", r.hostErr, s.err)
	}
}

func TestASilentHostTimesOut(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("lan")
	s.link.Set(r.now, r.spec("loss=100%"))
	r.run(9 * time.Second)
	must(t, s.err)
	if r.run(2 * time.Second); !errors.Is(s.err, transport.ErrTimedOut) || r.host.Players() != 0 || s.Stats().Stalls == 0 {
		t.Errorf("the client got %v after %d stalls, and the host has %d players", s.err, s.Stats().Stalls, r.host.Players())
	}
}

// busy is a game that uses every kind of traffic.
func busy() *game { return &game{Name: "rig", Step: busyStep} }

func busyStep(s *board, t *tick) {
	walk(s, t)
	s.Clock++
	for id, m := range s.Movers.Simulated() {
		owner := s.Movers.Owner(id)
		if !t.Input(owner).Tap {
			continue
		}
		m.Friend = s.Shells.SpawnPredicted(owner, 0, mover{X: m.X})
		for _, seen := range s.Movers.SeenBy(owner).All() {
			s.Notes.Emit(id, note{N: int64(seen.Taps)})
			s.Puffs.Emit(id, note{N: int64(t.Rand(id.Key()).IntN(9))})
		}
	}
	for id, shell := range s.Shells.Simulated() {
		if shell.Taps++; shell.Taps > 20 {
			s.Shells.Remove(id)
		}
	}
	for p := range s.Orders.All() {
		if id, m := s.Movers.OwnedBy(p); m != nil && t.Decides(id) {
			m.X += stride
		}
	}
}

func (r *rig) joinBusy(link string) *seat {
	s, frames := r.join(link), 0
	s.onFrame = func() {
		if frames++; frames%15 == 0 {
			_ = s.view.Orders.Send(order{N: 1}) // fails only once the session has
		}
		s.input = pad{Move: int8(frames/20%3 - 1), Tap: frames%10 == 0}
	}
	return s
}

func TestNothingAllocatesOnceRunning(t *testing.T) {
	r := newRig(t, busy(), 1)
	for range 3 {
		r.joinBusy("delay=40ms,jitter=5ms,loss=5%")
	}
	r.run(time.Minute)
	// Now and then a buffer still meets a new high-water mark.
	if n := testing.AllocsPerRun(1, func() { r.run(10 * time.Second) }); n > 6 {
		t.Errorf("600 ticks made %v allocations", n)
	}
	if s := r.seats[0]; s.err != nil || s.Stats().Corrections == 0 {
		t.Errorf("the run should have had corrections and no error: %v", s.err)
	}
}

// The fuzz targets forge what lies above the connection, whose own packets
// have a target in its package.
func FuzzHostInput(f *testing.F) {
	r := newRig(f, busy(), 1)
	s := r.joinBusy("lan")
	r.run(time.Second)
	f.Add(bytes.Clone(s.Out.Bytes()), []byte{msgCommand, 1, 0, 0, 3})
	f.Add([]byte{0}, []byte{1, 1, 0})
	f.Fuzz(func(t *testing.T, update, message []byte) {
		r := newRig(t, busy(), 1)
		s, other := r.joinBusy("lan"), r.dial("lan", session.ClientConfig{})
		g := r.host.player(s.Player())
		_, _ = g.Update(update, r.now), g.Message(message)
		if r.run(300 * time.Millisecond); r.hostErr != nil || other.err != nil {
			t.Fatalf("the host got %v and another player %v", r.hostErr, other.err)
		}
	})
}

func FuzzClientInput(f *testing.F) {
	r := newRig(f, busy(), 1)
	r.joinBusy("lan")
	r.run(r.host.TickLength())
	f.Add(bytes.Clone(r.host.Out.Bytes()), []byte{msgNews, 0x1b, 0})
	f.Add([]byte{0}, []byte{msgNews, 3, 0})
	f.Fuzz(func(t *testing.T, update, message []byte) {
		r := newRig(t, busy(), 1)
		s := r.joinBusy("lan")
		s.Fail(s.Arrived(update, r.now))
		reader := wire.NewReader(message)
		s.Fail(s.Told(reader.Bits(8), &reader))
		if r.run(300 * time.Millisecond); r.hostErr != nil {
			t.Fatal(r.hostErr)
		}
	})
}

func TestStopWaitsForTheSaves(t *testing.T) {
	var calls []string
	r := newRig(t, walkAnd(nil), 1, withHooks(diary(&calls)))
	r.join("lan")
	r.jobs = []func(context.Context){}
	r.host.Stop()
	r.run(5 * time.Second)
	r.finishJobs()
	wantCalls(t, calls, "admit ", "leave  match ended", "save ", "stop []")
}

func TestAClientThatNeverAcknowledgesIsDropped(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("lan")
	s.asleep = true
	for range 120 {
		r.run(100 * time.Millisecond)
		s.Conn.Flush(r.now)
		s.endpoint.Flush(r.now)
	}
	if r.host.Players() != 0 {
		t.Error("it still has its seat")
	}
}
