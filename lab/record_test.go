package lab_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/replay"
	"github.com/sametick/sametick/lab"
)

type horse struct {
	Pos  fixed.Vec2 `net:"precision=0.01,position"`
	Near fixed.Num
}

type derby struct {
	Horses sametick.Table[horse] `net:"rewind"`
	Flags  sametick.Table[uint64]
	Calls  sametick.Commands[uint8]
	Cheers sametick.Events[uint8]
	Purse  uint64
}

// stepDerby leans on all that a host does for Step: inputs' ticks, sights, secrets, kicks and the end.
func stepDerby(s *derby, t *sametick.Tick[bool]) {
	for _, p := range t.Joined() {
		s.Horses.Spawn(p, horse{})
	}
	for id, r := range s.Horses.Simulated() {
		p := s.Horses.Owner(id)
		if r.Pos.X += fixed.Ratio(int(p), 100); t.Input(p) {
			s.Flags.SpawnPredicted(p, 0, t.Number())
		}
		for _, seen := range s.Horses.SeenBy(p).All() {
			r.Near += seen.Pos.X - r.Pos.X
		}
	}
	for range s.Cheers.All() {
		s.Purse += s.Flags.Spawn(0, 1).Key()
	}
	for _, call := range s.Calls.All() {
		s.Purse += uint64(call) + t.Secret().Uint64()%9
	}
	switch t.Number() {
	case 120:
		t.Kick(2, "a false start")
	case 240:
		t.End(sametick.Result{Player: 1, Rank: 1})
	}
}

var derbyGame = sametick.Game[derby, bool]{
	Name: "derby", Step: stepDerby,
	Setup: func(s *derby, _ *sametick.Setup) error {
		s.Horses.Replicate(sametick.Replication{OwnerSpeed: 9 * fixed.One})
		return nil
	},
	Bot: func(sametick.Player, uint64) func(*derby, time.Duration) bool {
		return func(view *derby, elapsed time.Duration) bool {
			return elapsed/time.Millisecond%400 < 20 && view.Calls.Send(7) == nil
		}
	},
}

var derbyHooks = sametick.Hooks[derby]{
	Leave: func(s *derby, p sametick.Player, _ sametick.Identity, _ sametick.LeaveReason) func(context.Context) error {
		s.Cheers.Emit(s.Flags.Spawn(p, 2), 1)
		return nil
	},
	AfterTick: func(s *derby, tick uint64) { s.Purse ^= tick / 50 },
	Stop:      func(s *derby, _ []sametick.Result) error { s.Purse++; return nil },
}

func TestReplayVerifiesAndEndsOnTheReportsHash(t *testing.T) {
	rules, err := model.Bind(&derbyGame)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback} {
		// At 60 Hz the match ends by itself, and at 10 Hz the lab stops it.
		for _, rate := range []int{60, 10} {
			t.Run(fmt.Sprint(m, rate), func(t *testing.T) {
				var data bytes.Buffer
				report, err := lab.Run(&derbyGame, lab.Options[derby]{
					Sync: m, TickRate: rate, Players: 3, Link: "lte,loss=5%", For: 14 * time.Second, Hooks: derbyHooks, Record: &data,
				})
				if err != nil {
					t.Fatal(err)
				}
				file, err := replay.Open(bytes.NewReader(data.Bytes()), int64(data.Len()))
				if err != nil {
					t.Fatal(err)
				}
				s, err := file.Summarise()
				if err != nil || fmt.Sprintf("%016x", s.FinalHash) != report.FinalHash || file.Model != m.String() || file.Truncated ||
					file.Ended != (rate == 60) || s.Commands["Calls"] == 0 || s.Roster[1].Left == 0 {
					t.Fatalf("the report's hash is %s, and the replay has %+v, %+v, %v", report.FinalHash, file.Ending, s, err)
				}
				if err := file.Verify(rules); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
