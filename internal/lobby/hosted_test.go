//go:build unix

package lobby

import (
	"crypto/rand"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/relay"
)

// visit is a player's machine in a hosted match.
type visit struct {
	*caller
	match  string
	number int64
}

func (c *caller) visit() visit {
	v := visit{caller: c, match: c.status().Match.ID}
	v.number = ask[api.Briefing](c, api.Attend, api.Arrival{Match: v.match, Nonce: rand.Text()}).Visit
	return v
}

func (v visit) tell(in api.Report) api.Briefing {
	v.t.Helper()
	in.Match, in.Visit = v.match, v.number
	return ask[api.Briefing](v.caller, api.Tell, in)
}

func (v visit) offer(f api.Fitness) api.Reign { return v.tell(api.Report{Fitness: &f}).Reign }

func (v visit) reign() api.Reign { return v.tell(api.Report{}).Reign }

func (v visit) appoint(epoch, serial uint64, heirs ...visit) api.Reign {
	v.t.Helper()
	plea := api.Plea{Match: v.match, Visit: v.number, Epoch: epoch, Serial: serial}
	for _, heir := range heirs {
		plea.Heirs = append(plea.Heirs, heir.id())
	}
	return ask[api.Briefing](v.caller, api.Petition, plea).Reign
}

func (v visit) claim(epoch uint64) api.Reign {
	b, _ := attempt[api.Briefing](v.caller, api.Petition, api.Plea{Match: v.match, Visit: v.number, Epoch: epoch, Claim: true})
	return b.Reign
}

// listening stands for an open line.
func (v visit) listening() { ask[api.Bulletin](v.caller, api.Listen, api.Ear{Match: v.match}) }

// hostedRoom starts a match in a room that the first owns.
func hostedRoom(r *rig, n int, rules api.RoomRules) []*caller {
	p := r.guests(n)
	rules.Hosted, rules.MinPlayers = true, n
	code := do(p[0], api.CreateRoom, api.NewRoom{Build: build, Rules: rules}).Room.Code
	for _, c := range p {
		do(c, api.JoinRoom, api.Code{Code: code, Build: build})
		do(c, api.SetSeat, api.Seat{Ready: true})
	}
	return p
}

// underWay is a match that its first player hosts.
func underWay(r *rig, n int) (all []visit) {
	for i, c := range hostedRoom(r, n, api.RoomRules{}) {
		all = append(all, c.visit())
		all[i].offer(api.Fitness{Trip: i})
	}
	return all
}

func wantReign(t *testing.T, got api.Reign, epoch, serial uint64, host visit, heirs ...visit) {
	t.Helper()
	want := api.Reign{Epoch: epoch, Host: host.id(), Visit: host.number, Serial: serial, Heirs: []string{}}
	for _, heir := range heirs {
		want.Heirs = append(want.Heirs, heir.id())
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("the reign is %+v, and should be %+v", got, want)
	}
}

func wantOver(c *caller, notice string) {
	c.t.Helper()
	if s := c.status(); s.Match != nil || s.Room != nil && s.Room.Playing || !strings.Contains(s.Notice, notice) || notice == "" && s.Notice != "" {
		c.t.Fatalf("the status has the match %+v and the notice %q, and should have none and %q", s.Match, s.Notice, notice)
	}
}

func TestQuickMatchIsHostedByTheBestConnected(t *testing.T) {
	each(t, func(r *rig) {
		p := queued(r, 4, "hosted")
		r.pass(time.Second)
		var all []visit
		for i, f := range []api.Fitness{{Trip: 10, Relayed: true}, {Trip: 20, Jitter: 15}, {Trip: 60, Jitter: 1}, {Trip: 20, Browser: true}} {
			all = append(all, p[i].visit())
			if reign := all[i].offer(f); i < 3 && reign.Epoch != 0 {
				r.t.Fatalf("a host was chosen after %d offers", i+1)
			}
		}
		wantReign(r.t, all[0].reign(), 1, 0, all[2])
		if m := p[0].status().Match; !m.Hosted || m.Host != p[2].id() || m.Pass != "" || all[0].tell(api.Report{}).Order.Key != nil {
			r.t.Fatalf("the match is %+v", m)
		}
		all[2].tell(api.Report{Left: []int{all[3].tell(api.Report{}).Place}})
		wantOver(p[3], "")
		late := queued(r, 1, "hosted")[0]
		if r.pass(time.Second); late.status().Match.ID != all[0].match {
			r.t.Fatal("the free seat was not filled")
		}
		all[0].tell(api.Report{Ended: true})
		if p[1].status().Match == nil {
			r.t.Fatal("a player who does not host ended the match")
		}
		all[2].tell(api.Report{Ended: true})
		if wantOver(p[0], ""); p[2].standing().Played != 0 {
			r.t.Fatal("the match was rated")
		}
	})
}

func TestAnOwnerWhoNeverComesIsPassedOver(t *testing.T) {
	each(t, func(r *rig) {
		p := hostedRoom(r, 2, api.RoomRules{OwnerHosts: true})
		do(p[1], api.SetSeat, api.Seat{Ready: true}) // again, as its answer was lost
		guest := p[1].visit()
		refused(p[1], api.Busy, api.SetSeat, api.Seat{Ready: true})
		guest.offer(api.Fitness{})
		if r.pass(ownerTime / 2); guest.reign().Epoch != 0 {
			r.t.Fatal("the owner was not waited for")
		}
		owner := p[0].visit()
		wantReign(r.t, owner.offer(api.Fitness{Trip: 900}), 1, 0, owner)

		owner.tell(api.Report{Ended: true})
		for _, c := range p {
			do(c, api.SetSeat, api.Seat{Ready: true})
		}
		guest = p[1].visit()
		guest.offer(api.Fitness{})
		r.pass(ownerTime + time.Second)
		wantReign(r.t, guest.reign(), 1, 0, guest)
	})
}

func TestOnlyAnHeirClaimsAndOnlyOne(t *testing.T) {
	each(t, func(r *rig) {
		p := underWay(r, 4)
		wantReign(r.t, p[1].claim(1), 1, 0, p[0])
		wantReign(r.t, p[1].appoint(1, 1, p[2]), 1, 0, p[0])
		wantReign(r.t, p[0].appoint(1, 2, p[1], p[2]), 1, 2, p[0], p[1], p[2])
		wantReign(r.t, p[0].appoint(1, 2, p[3]), 1, 2, p[0], p[1], p[2])
		wantReign(r.t, p[0].appoint(2, 3, p[3]), 1, 2, p[0], p[1], p[2])
		wantReign(r.t, p[3].claim(1), 1, 2, p[0], p[1], p[2])
		wantReign(r.t, p[1].claim(2), 1, 2, p[0], p[1], p[2])
		for _, bad := range []api.Plea{{}, {Serial: 9, Claim: true}, {Serial: 1 << 63}, {Serial: 9, Heirs: []string{"nobody"}},
			{Serial: 9, Heirs: []string{p[0].id()}}, {Serial: 9, Heirs: []string{p[1].id(), p[1].id()}}, {Serial: 9, Heirs: []string{p[1].id(), p[2].id(), p[3].id()}}} {
			bad.Match, bad.Visit, bad.Epoch = p[0].match, p[0].number, 1
			refused(p[0].caller, api.Malformed, api.Petition, bad)
		}
		refused(r.guest("Stranger"), api.NotFound, api.Petition, api.Plea{Match: p[0].match, Epoch: 1, Claim: true})

		r.stop()
		r.start()
		before := p[3].status().Revision
		var answers [8]api.Reign
		var racing sync.WaitGroup
		for i := range answers {
			racing.Go(func() { answers[i] = p[1+i%2].claim(1) })
		}
		racing.Wait()
		winner, loser := p[1], p[2]
		if answers[0].Host != winner.id() {
			winner, loser = loser, winner
		}
		for _, answer := range answers {
			wantReign(r.t, answer, 2, 0, winner, loser)
		}
		wantReign(r.t, p[0].appoint(1, 9, p[3]), 2, 0, winner, loser)
		if p[0].tell(api.Report{Ended: true}).Over {
			r.t.Fatal("a deposed host ended the match")
		}
		wantReign(r.t, ask[api.Bulletin](p[3].caller, api.Listen, api.Ear{Match: p[3].match, After: before}).Briefing.Reign, 2, 0, winner, loser)
	})
}

func TestAHostThatHasGoneStrandsNobody(t *testing.T) {
	each(t, func(r *rig) {
		p := underWay(r, 2)
		p[0].visit() // it is back from a crash, with no State and no heir
		wantOver(p[1].caller, hostGone)

		p = underWay(r, 3)
		p[0].appoint(1, 1, p[1], p[2])
		back := p[0].visit()
		wantReign(r.t, back.appoint(1, 2), 1, 1, p[0], p[1], p[2])
		if p[0].tell(api.Report{Leave: true}); back.status().Match == nil {
			r.t.Fatal("an earlier visit gave up the place")
		}
		wantReign(r.t, p[1].claim(1), 2, 0, p[1], p[2])
		if r.pass(2 * claimTime); back.status().Match == nil {
			r.t.Fatal("the match ended although it has a host")
		}

		do(p[1].caller, api.LeaveMatch, none{})
		r.clock.Add(time.Hour.Milliseconds()) // in which the lobby is down
		if r.pass(claimTime / 2); back.status().Match == nil {
			r.t.Fatal("the heir was given no time")
		}
		r.pass(claimTime)
		wantOver(back.caller, hostGone)
		if b := back.tell(api.Report{}); !b.Over || b.Notice != hostGone {
			r.t.Fatalf("the briefing is %+v", b)
		}
	})
}

func TestAHostedMatchLastsWhileItsHostOrAnHeirIsThere(t *testing.T) {
	each(t, func(r *rig) {
		p, unvisited := underWay(r, 3), hostedRoom(r, 2, api.RoomRules{})
		p[0].appoint(1, 1, p[1])
		if r.pass(silentHosts+presenceInterval*2, p[1].listening); p[2].status().Match == nil {
			r.t.Fatal("the match ended under its heir")
		}
		wantOver(unvisited[0], "stopped answering")
		r.pass(silentHosts+presenceInterval*2, p[2].listening)
		wantOver(p[2].caller, "stopped answering")
	})
}

func TestSignalsReachOnlyTheirPlayerAndOnlyOnce(t *testing.T) {
	each(t, func(r *rig) {
		if r.cfg.Bus == "" {
			r.replicas[1].Close()
			r.replicas[1] = r.replicas[0]
		}
		p, outsider := underWay(r, 3), underWay(r, 1)[0]
		say := func(number int64, to visit, data string) api.Signals {
			return api.Signals{Match: p[0].match, Signals: []api.Signal{{Peer: to.id(), Number: number, Data: data}}}
		}
		ear := api.Ear{Match: p[1].match, After: p[1].status().Revision, Heard: map[string]int64{}}
		for i, data := range []string{"an offer", "<a candidate>"} {
			number := int64(i + 1)
			ask[none](p[0].caller, api.SendSignals, say(number, p[1], data))
			ask[none](p[0].caller, api.SendSignals, say(number, outsider, data))
			for range r.replicas {
				if got := ask[api.Bulletin](p[1].caller, api.Listen, ear).Signals; !slices.Equal(got, []api.Signal{{Peer: p[0].id(), Number: number, Data: data}}) {
					r.t.Fatalf("heard %+v", got)
				}
			}
			ask[none](p[0].caller, api.SendSignals, say(number, p[1], data))
			ear.Heard[p[0].id()] = number
		}
		heard := func(v visit) int {
			return len(ask[api.Bulletin](v.caller, api.Listen, api.Ear{Match: v.match}).Signals)
		}
		if heard(p[1]) != 2 || heard(p[2]) != 0 || heard(outsider) != 0 {
			r.t.Fatalf("they heard %d, %d and %d", heard(p[1]), heard(p[2]), heard(outsider))
		}
		if r.pass(signalLife); heard(p[1]) != 0 || r.replicas[0].mail.bytes != 0 {
			r.t.Fatal("the signals were kept")
		}
		refused(outsider.caller, api.NotFound, api.SendSignals, say(1, p[1], "hello"))
		refused(p[0].caller, api.TooLarge, api.SendSignals, say(3, p[1], strings.Repeat("x", api.MaxSignal+1)))
		limited := false
		for i := int64(0); i < signalBurst/4 && !limited; i++ {
			_, refusal := attempt[none](p[0].caller, api.SendSignals, say(3+i, p[1], strings.Repeat("x", api.MaxSignal)))
			limited = refusal.Code == api.RateLimited
		}
		if held := heard(p[1]) * api.MaxSignal; !limited || held > maxLetters {
			r.t.Fatalf("limited is %t, with %d bytes held", limited, held)
		}
	})
}

func TestOnlyThoseWhoPlayGetCredentials(t *testing.T) {
	each(t, func(r *rig) {
		p := underWay(r, 2)
		servers := p[1].tell(api.Report{}).Servers
		username, password := relay.Credentials("shared with coturn", p[1].id(), r.cfg.now().Add(credentialLife))
		if len(servers) != 3 || servers[0].Credential == "" || len(servers[1].URLs) != 2 || servers[1].Username != username || servers[1].Credential != password || servers[2].Credential != "" {
			r.t.Fatalf("the servers are %+v", servers)
		}
		if b := p[1].tell(api.Report{Leave: true}); b.Servers != nil || r.replicas[0].stillPlays(p[1].id()) || !r.replicas[0].stillPlays(p[0].id()) {
			r.t.Fatalf("one who left still plays, with %+v", b.Servers)
		}
	}, func(cfg *Config) {
		cfg.Relay.Addr, cfg.ICEServers, cfg.ICESecret = "127.0.0.1:0", []string{"turn:turn.example:3478", "stun:stun.example", "turns:turn.example"}, "shared with coturn"
	})
}

func TestHostedTermsThatCannotWorkAreRefused(t *testing.T) {
	each(t, func(r *rig) {
		c := r.guest("Ace")
		for _, rules := range []api.RoomRules{{Mesh: true}, {OwnerHosts: true}, {Hosted: true, MaxPlayers: 17}, {Hosted: true, RelayOnly: true}, {Hosted: true, Mesh: true, Sync: "snapshots"}} {
			refused(c, api.Malformed, api.CreateRoom, api.NewRoom{Build: build, Rules: rules})
		}
		refused(c, api.WrongVersion, api.Enqueue, api.NewTicket{Build: build, Queue: "hosted", NoHosting: true})
	})
	for want, cfg := range map[string]Config{
		"can lie":    {Queues: []Queue{{Queue: api.Queue{Name: "q", Teams: 2, TeamSize: 1, Hosted: true, Rated: true}}}},
		"secret":     {ICEServers: []string{"turn:turn.example"}},
		"lower case": {ICEServers: []string{"https://turn.example"}},
	} {
		cfg.DB = "unused"
		if _, err := New(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
