package owners

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
	"github.com/sametick/sametick/internal/state"
)

func yardIn(w *state.World) *yard { return state.As[yard](w.Root()) }

func idOf(e sametick.Entity) state.ID { return state.ID(e.Key()) }

func leaveHook(f func(*yard, sametick.Player)) func(*yard, sametick.Player, sametick.Identity, sametick.LeaveReason) func(context.Context) error {
	return func(s *yard, p sametick.Player, _ sametick.Identity, _ sametick.LeaveReason) func(context.Context) error {
		f(s, p)
		return nil
	}
}

func TestRestingRowsCostNothing(t *testing.T) {
	traffic := func(boxes int) int64 {
		r := newRig(t, yardOf(boxes, nil), 1)
		a := r.join("delay=20ms")
		r.run(2 * time.Second)
		before := a.Stats()
		r.run(5 * time.Second)
		after := a.Stats()
		return after.BytesReceived + after.BytesSent - before.BytesReceived - before.BytesSent
	}
	if none, many := traffic(0), traffic(500); many > none*21/20 {
		t.Errorf("an empty yard takes %d bytes, and one with 500 resting boxes %d", none, many)
	}
}

func TestLastUpdateBeforeRestSurvivesLoss(t *testing.T) {
	for _, options := range [][]option{nil, {meshed}} {
		r := newRig(t, yardOf(0, nil), 2, options...)
		a, b := r.join("delay=20ms"), r.join("delay=20ms")
		a.input.Move = 1
		r.run(time.Second)
		a.setLink("loss=100%")
		r.setWires("loss=100%")
		r.run(100 * time.Millisecond)
		a.input.Move = 0
		r.run(200 * time.Millisecond)
		a.setLink("delay=20ms")
		r.setWires("delay=20ms")
		if r.settle(); (a.pawn(a.view).X-a.pawn(b.view).X).Abs() > fixed.One/100 || a.Stats().Corrections > 0 {
			t.Errorf("the pawn stopped at %v, and is shown at %v", a.pawn(a.view).X, a.pawn(b.view).X)
		}
	}
}

func TestMoreMovingRowsThanALinkCarriesAllGetTheirTurn(t *testing.T) {
	pushing := true
	r := newRig(t, yardOf(400, func(s *yard, t *tick) {
		for id, b := range s.Boxes.Simulated() {
			if pushing {
				b.Speed = 1 + float64(t.Rand(id.Key()).IntN(100))
			}
		}
	}), 3)
	a := r.join("delay=20ms,rate=128kbit")
	r.run(2 * time.Second)
	for row := range a.side.rows {
		if age := r.host.Live.Tick - row.table.stamp(row.value); row.table.Loose() && age > 90 {
			t.Fatalf("%v was last heard of %d ticks ago", row.id, age)
		}
	}
	if pushing = false; r.host.Counts.RowsPostponed == 0 {
		t.Error("the link carried them all")
	}
	r.run(2 * time.Second)
	r.settle()
}

func TestReckonHoldsBackWordOfARowOnAStraightLine(t *testing.T) {
	rows := func(reckon fixed.Num) int64 {
		g := yardOf(0, nil)
		g.Setup = func(s *yard, _ *sametick.Setup) error {
			s.Pawns.Replicate(sametick.Replication{Reckon: reckon})
			return nil
		}
		r := newRig(t, g, 4)
		a, b := r.join("delay=2ms"), r.join("delay=2ms")
		a.input.Move = 1
		r.run(4 * time.Second)
		if gap := (a.pawn(a.view).X - a.pawn(b.view).X).Abs(); gap > 2*stride {
			t.Errorf("the pawn is shown %v away", gap)
		}
		r.settle()
		return b.Stats().Rows
	}
	if all, few := rows(0), rows(fixed.One/10); few > all/4 {
		t.Errorf("%d rows were sent with Reckon, and %d without", few, all)
	}
}

func TestAMeshCarriesRowsPastTheHostAndFallsBackToIt(t *testing.T) {
	r := newRig(t, yardOf(0, nil), 5, meshed)
	a, b := r.join("delay=100ms"), r.join("delay=100ms")
	news := func() time.Duration {
		was := a.pawn(b.view).X
		a.input.Move = 1
		took := r.until("the move", func() bool { return a.pawn(b.view).X > was+stride })
		r.settle()
		return took
	}
	relayed := r.host.Counts.RowsSent
	if took := news(); took > 120*time.Millisecond || r.host.Counts.RowsSent != relayed {
		t.Errorf("over a direct link the move took %v, and the host sent %d rows", took, r.host.Counts.RowsSent-relayed)
	}
	r.setWires("loss=100%")
	if took := news(); took < 200*time.Millisecond || took > time.Second {
		t.Errorf("as the link failed, the move took %v", took)
	}
	r.run(6 * time.Second)
	r.setWires("delay=10ms")
	if r.run(8 * time.Second); news() > 120*time.Millisecond {
		t.Error("the direct link never came back")
	}
}

func TestACommandRunsOnItsSenderAtOnceAndOnTheHostInOrder(t *testing.T) {
	r := newRig(t, yardOf(0, nil), 6)
	a, b := r.join("delay=75ms,loss=20%"), r.join(far)
	var want int64
	for n := range int32(20) {
		must(t, a.view.Commands.Send(order{N: n + 1}))
		if want = want*3 + int64(n+1); r.until("the order", func() bool { return a.pawn(a.view).Orders == want }) > 2*frame {
			t.Fatal("the order waited")
		}
	}
	if r.settle(); b.view.Orders != want || a.pawn(b.view).Orders != want || a.Stats().Queued > 0 {
		t.Errorf("the orders came to %d and %d, and should to %d", b.view.Orders, a.pawn(b.view).Orders, want)
	}
}

func TestSpawnsKeepTheirIDsAndEventsTheirRecipients(t *testing.T) {
	var confidant sametick.Player
	r := newRig(t, yardOf(0, func(s *yard, _ *tick) {
		for id, sp := range s.Sparks.Simulated() {
			if sp.Age == 0 {
				s.Sent.EmitTo(id, blow{1}, confidant)
				brief := s.Sparks.SpawnPredicted(s.Sparks.Owner(id), 1, spark{Age: 1})
				s.Took.Emit(brief, blow{2})
				s.Sparks.Remove(brief)
			}
		}
	}), 7)
	a, b, c := r.join(far), r.join(far), r.join(far)
	confidant = b.me()
	a.do(shoot, global)
	r.run(2 * frame)
	id, _ := a.view.Sparks.OwnedBy(a.me())
	r.until("the spark", func() bool { return b.view.Sparks.Get(id) != nil })
	r.settle()
	if len(a.events) != 2 || a.fates(sametick.Confirmed) != 1 || len(b.events) != 2 || b.events[0].Source != id || len(c.events) != 1 || !c.view.Sparks.Removed(id) {
		t.Errorf("the players saw %+v, %+v and %+v", a.events, b.events, c.events)
	}
}

func TestWhatIsNotAPeersToDoIsUndoneAndCounted(t *testing.T) {
	meddling := false
	r := newRig(t, yardOf(2, func(s *yard, t *tick) {
		if !meddling {
			return
		}
		for id, p := range s.Pawns.All() {
			if !t.Decides(id) {
				p.Gift++
				s.Sent.Emit(id, blow{})
				s.Blows.Post(id, id, blow{1})
				s.Sparks.SpawnPredicted(s.Pawns.Owner(id), 0, spark{})
			}
		}
		if !t.Decides(global) {
			s.Orders++
			s.Scores.Spawn(0, score{})
			for id := range s.Boxes.All() {
				s.Boxes.Remove(id)
			}
			t.End()
		}
	}), 8)
	a, b := r.join(far), r.join(far)
	meddling = true
	r.run(time.Second)
	meddling = false
	r.settle()
	if s := r.state; a.pawn(s).Gift+b.pawn(s).Gift+s.Orders != 0 || len(r.sent)+len(r.took) > 0 || s.Boxes.Len() != 2 || s.Scores.Len() != 2 || r.host.Ended() {
		t.Errorf("the meddling had an effect")
	}
	for _, field := range []string{"Pawns", "Sent", "Blows", "Sparks", "globals", "Scores", "Boxes"} {
		if r.discarded[field] < 100 {
			t.Errorf("%d discards in %s", r.discarded[field], field)
		}
	}
}

func TestWhatHooksWriteReachesARowsOwner(t *testing.T) {
	gifts := 0
	r := newRig(t, yardOf(0, nil), 9, hooked(sametick.Hooks[yard]{
		Admit: func(context.Context, sametick.Identity, string) (func(*yard, sametick.Player), error) {
			return func(s *yard, p sametick.Player) {
				_, pawn := s.Pawns.OwnedBy(p)
				pawn.Gift = 1000
			}, nil
		},
		AfterTick: func(s *yard, _ uint64) {
			if _, pawn := s.Pawns.OwnedBy(1); gifts > 0 {
				pawn.Gift++
				gifts--
			}
		},
	}))
	a := r.join(far)
	r.join(far)
	a.input.Move, gifts = 1, 40
	r.run(time.Second)
	if r.settle(); a.pawn(a.view).Gift != 1040 || a.pawn(a.view).X < 59*stride || len(r.discarded) > 0 {
		t.Errorf("the pawn is %+v", *a.pawn(a.view))
	}
}

func TestTheHostRestartsTheMatchForEveryone(t *testing.T) {
	var restartOn uint64
	r := newRig(t, yardOf(3, func(s *yard, t *tick) {
		if t.Number() == restartOn {
			*s = yard{Level: s.Level}
			for _, p := range t.Players() {
				s.Pawns.Spawn(p, pawn{Gift: 5})
			}
		}
	}), 10)
	a, b := r.join(far), r.join(far)
	old := a.id()
	restartOn, a.input.Move = r.host.Live.Tick+30, 1
	r.run(2 * time.Second)
	if r.settle(); a.id() == old || b.view.Boxes.Len() != 0 || a.pawn(b.view).Gift != 5 || a.pawn(b.view).X < 60*stride {
		t.Errorf("after the restart the pawn is %+v", *a.pawn(b.view))
	}
}

func TestKickAndEndAreTheHostsAndLeaveOneState(t *testing.T) {
	var kicked sametick.Player
	ending := false
	r := newRig(t, yardOf(1, func(s *yard, t *tick) {
		if t.Kick(kicked, "out"); ending && t.Decides(global) {
			s.Orders = 77
			t.End(sametick.Result{Player: 1, Rank: 1})
		}
	}), 11)
	a, b, c := r.join(far), r.join(far), r.join(far)
	kicked, a.input.Move, b.input.Move = c.me(), 1, -1
	r.until("the kick", func() bool { return errors.Is(c.err, model.ErrKicked) })
	ending = true
	r.until("the end", func() bool { return errors.Is(a.err, model.ErrEnded) && errors.Is(b.err, model.ErrEnded) })
	for _, s := range []*seat{a, b} {
		if *a.pawn(s.view) != *a.pawn(r.state) || *b.pawn(s.view) != *b.pawn(r.state) || s.view.Orders != 77 || len(s.Results()) != 1 || s.view.Pawns.Len() != 2 {
			t.Errorf("player %d ends with %+v, and the host with %+v", s.me(), *a.pawn(s.view), *a.pawn(r.state))
		}
	}
}

func refusal[S any](t *testing.T, waive bool) error {
	cfg := sessiontest.HostConfig(t, &sametick.Game[S, pad]{Name: "g", Step: func(*S, *tick) {}}, 0)
	cfg.Turns.WaiveSecrets = waive
	_, err := NewHost(cfg)
	return err
}

func TestAGameThatOwnersCannotCarryIsRefused(t *testing.T) {
	type hand struct {
		Card uint8 `net:"to=host"`
	}
	type hidden struct {
		Hands sametick.Table[hand]
		Notes sametick.Table[score] `net:"to=owner"`
	}
	type kept struct {
		Hands sametick.Table[hand]  `net:"by=host"`
		Deck  sametick.Table[score] `net:"to=host"`
	}
	type huge struct{ Maps sametick.Table[[9000]uint8] }
	if err := refusal[hidden](t, false); err == nil || !strings.Contains(err.Error(), "Hands") || !strings.Contains(err.Error(), "Notes") {
		t.Errorf("a game with secrets got %v", err)
	}
	if err := refusal[huge](t, true); err == nil || !strings.Contains(err.Error(), "Maps") {
		t.Errorf("a game with large rows got %v", err)
	}
	must(t, errors.Join(refusal[hidden](t, true), refusal[kept](t, false)))
}

func TestARunningMatchAllocatesNothing(t *testing.T) {
	r := newRig(t, yardOf(20, nil), 12, meshed)
	r.sent = nil
	seats, boxes, turn := []*seat{r.join("delay=30ms"), r.join("delay=50ms"), r.join("delay=10ms")}, r.boxes(), 0
	play := func() {
		for range 60 {
			turn++
			for i, s := range seats {
				s.input.Move, s.input.Other = int8(turn/20%3-1), seats[(i+1)%3].me()
				s.do(act((turn+i)%int(acts)), boxes[(turn/6+i/2)%len(boxes)])
			}
			r.run(frame)
		}
	}
	for range 30 {
		play()
	}
	if allocations := testing.AllocsPerRun(10, play); allocations > 0 {
		t.Errorf("%v allocations in a second of play", allocations)
	}
}

func TestACommandReachesItsSendersRowOnceAroundASuspension(t *testing.T) {
	r := newRig(t, yardOf(0, nil), 13)
	a := r.join("delay=75ms")
	var want int64
	for n := range int32(30) {
		if n == 5 || n == 15 {
			a.SetSuspended(n == 5)
		}
		r.run(3 * frame)
		must(t, a.view.Commands.Send(order{N: n + 1}))
		want = want*3 + int64(n+1)
		r.run(2 * frame)
	}
	if r.settle(); a.pawn(r.state).Orders != want || r.state.Orders != want {
		t.Errorf("the orders came to %d and %d, and should to %d", a.pawn(r.state).Orders, r.state.Orders, want)
	}
}
