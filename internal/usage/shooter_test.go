package usage_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

// A team shooter: the first team to killsToWin wins.
type shooter struct {
	Soldiers sametick.Table[soldier]  `net:"rewind"`
	Board    sametick.Table[standing] `net:"unpredicted"`
	Kills    [2]uint16
	Shots    sametick.Events[struct{}] `net:"unreliable"`
	Hits     sametick.Events[sametick.Entity]
	Say      sametick.Commands[line] `net:"rate=2"`
	Heard    sametick.Events[line]
}

type shooterInput struct {
	Move fixed.Vec2 `net:"precision=0.125,min=-1,max=1"`
	Aim  fixed.Num  `net:"precision=0.002,angle"`
	Fire bool       `net:"press"`
}

type soldier struct {
	Pos    fixed.Vec2 `net:"precision=0.01,position"`
	Team   uint8
	Wounds uint8
	Reload uint8 `net:"to=owner"`
}

// A standing outlives its player's soldier, so that a leaver is still ranked.
type standing struct {
	Name          string `net:"max=32"`
	Team          uint8
	Kills, Deaths uint16
}

type line struct {
	From     sametick.Player
	TeamOnly bool
	Text     string `net:"max=80"`
}

const killsToWin = 12

var shooterGame = sametick.Game[shooter, shooterInput]{Name: "shooter", Step: stepShooter, Bot: shooterBot}

func base(team uint8, p sametick.Player) fixed.Vec2 { return fixed.V(20*int(team), 4*int(p)) }

func stepShooter(s *shooter, t *sametick.Tick[shooterInput]) {
	for _, p := range t.Joined() {
		who := t.Identity(p)
		team := uint8(max(who.Team, 1) - 1)
		s.Soldiers.Spawn(p, soldier{Pos: base(team, p), Team: team})
		s.Board.Spawn(p, standing{Name: who.Name, Team: team})
	}
	for p := range t.Left() {
		id, _ := s.Soldiers.OwnedBy(p)
		s.Soldiers.Remove(id)
	}
	for id, me := range s.Soldiers.Simulated() {
		in := t.Input(s.Soldiers.Owner(id))
		if me.Reload > 0 {
			me.Reload--
		} else if in.Fire {
			me.Reload = uint8(t.Ticks(200 * time.Millisecond))
			s.shoot(t, id, me, fixed.Dir(in.Aim))
		}
		me.Pos = me.Pos.Add(in.Move.Limit(fixed.One).Scale(8 * t.Seconds()))
	}
	for from, said := range s.Say.All() {
		s.tell(from, said)
	}
	if max(s.Kills[0], s.Kills[1]) >= killsToWin {
		t.End(s.results()...)
	}
}

func (s *shooter) shoot(t *sametick.Tick[shooterInput], id sametick.Entity, me *soldier, dir fixed.Vec2) {
	p := s.Soldiers.Owner(id)
	s.Shots.Emit(id, struct{}{})
	for target, seen := range s.Soldiers.SeenBy(p).All() {
		to := seen.Pos.Sub(me.Pos)
		if seen.Team == me.Team || to.Dot(dir) < 0 || to.Cross(dir).Abs() > fixed.Half {
			continue
		}
		s.Hits.Emit(id, target)
		victim := s.Soldiers.Get(target)
		if victim == nil || !t.Decides(target) {
			return
		}
		if victim.Wounds++; victim.Wounds == 4 {
			loser := s.Soldiers.Owner(target)
			*victim = soldier{Pos: base(victim.Team, loser), Team: victim.Team}
			s.Soldiers.Teleport(target)
			_, mine := s.Board.OwnedBy(p)
			_, theirs := s.Board.OwnedBy(loser)
			mine.Kills++
			theirs.Deaths++
			s.Kills[me.Team]++
		}
		return
	}
}

func (s *shooter) tell(from sametick.Player, said line) {
	said.From = from
	_, speaker := s.Board.OwnedBy(from)
	var hearers []sametick.Player
	for id, row := range s.Board.All() {
		if !said.TeamOnly || row.Team == speaker.Team {
			hearers = append(hearers, s.Board.Owner(id))
		}
	}
	s.Heard.EmitTo(sametick.Entity{}, said, hearers...)
}

func (s *shooter) results() (results []sametick.Result) {
	for id, row := range s.Board.All() {
		rank := 1
		if s.Kills[row.Team] < s.Kills[1-row.Team] {
			rank = 2
		}
		results = append(results, sametick.Result{Player: s.Board.Owner(id), Rank: rank, Score: int64(row.Kills)})
	}
	return results
}

// shooterBot strafes, aims dead at an enemy as it sees them, and says four lines.
func shooterBot(me sametick.Player, seed uint64) func(*shooter, time.Duration) shooterInput {
	random := rand.New(rand.NewPCG(seed, 0))
	in, said := shooterInput{Move: fixed.V(0, 1)}, 0
	return func(view *shooter, elapsed time.Duration) shooterInput {
		if said < 4 && elapsed > time.Duration(said+1)*time.Second && view.Say.Send(line{TeamOnly: said > 0, Text: fmt.Sprint(said)}) == nil {
			said++
		}
		if random.IntN(60) == 0 {
			in.Move = in.Move.Neg()
		}
		in.Fire = false
		_, mine := view.Soldiers.OwnedBy(me)
		for _, other := range view.Soldiers.All() {
			if mine != nil && other.Team != mine.Team {
				in.Aim, in.Fire = other.Pos.Sub(mine.Pos).Angle(), random.IntN(40) == 0
			}
		}
		return in
	}
}

// lineup gives the clients their teams, as a lobby would.
func lineup(teams ...int) map[int]lab.Client {
	clients := map[int]lab.Client{}
	for i, team := range teams {
		clients[i+1] = lab.Client{Name: fmt.Sprint("Soldier ", i+1), Team: team}
	}
	return clients
}

func TestShooterPlaysARankedMatch(t *testing.T) {
	t.Parallel()
	clients := lineup(1, 1, 2, 1, 2, 2)
	heard := map[[2]sametick.Player]string{}    // by speaker and hearer
	boards := map[[2]sametick.Player]standing{} // by player and viewer
	r := play(t, &shooterGame, lab.Options[shooter]{Players: 6, Clients: clients, Link: "bungie", Seed: 1,
		Watch: func(_ int, me sametick.Player, view *shooter) {
			for e := range view.Heard.All() {
				heard[[2]sametick.Player{e.Value.From, me}] += e.Value.Text
			}
			for id, row := range view.Board.All() {
				boards[[2]sametick.Player{view.Board.Owner(id), me}] = *row
			}
		}})

	results, kills := map[sametick.Player]sametick.Result{}, map[int]int64{} // kills are by rank
	for _, result := range r.Results {
		results[result.Player] = result
		kills[result.Rank] += result.Score
	}
	if len(results) != 6 || kills[1] != killsToWin || kills[2] == 0 || kills[2] >= killsToWin {
		t.Fatalf("results: %v", r.Results)
	}
	for i, a := range r.Players {
		for j, b := range r.Players {
			pair, mates := [2]sametick.Player{a.Seats[0], b.Seats[0]}, clients[i+1].Team == clients[j+1].Team
			if got := heard[pair]; mates && got != "0123" || !mates && got != "0" {
				t.Errorf("players %v, team-mates %v: heard %q", pair, mates, got)
			}
			if row := boards[pair]; row.Name != clients[i+1].Name || int64(row.Kills) != results[pair[0]].Score {
				t.Errorf("players %v: the scoreboard has %+v, and the results %v", pair, row, r.Results)
			}
			if mates != (results[pair[0]].Rank == results[pair[1]].Rank) {
				t.Errorf("players %v, team-mates %v: results %v", pair, mates, r.Results)
			}
		}
	}
}

func TestShooterHitsWhatThePlayerSaw(t *testing.T) {
	t.Parallel()
	accuracy := func(off sametick.Techniques) float64 {
		r := play(t, &shooterGame, lab.Options[shooter]{Players: 2, Clients: lineup(1, 2), Link: "bungie", For: 30 * time.Second, Seed: 1, Off: off})
		return float64(r.Happened["Hits"]) / float64(r.Happened["Shots"])
	}
	with, without := accuracy(0), accuracy(sametick.Rewind)
	t.Logf("accuracy: %.2f with rewind, %.2f without", with, without)
	if with < 0.75 || without > 0.3 {
		t.Errorf("%.2f of shots hit with rewind, and %.2f without", with, without)
	}
}

func TestShooterIsDeterministic(t *testing.T) {
	t.Parallel()
	checkDeterminism(t, &shooterGame, lab.CheckOptions[shooter]{For: 5 * time.Second, Seed: 1})
}
