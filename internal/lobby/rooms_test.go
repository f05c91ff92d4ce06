//go:build unix

package lobby

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/pass"
)

func (c *caller) open(rules api.RoomRules) api.Code {
	return api.Code{Code: do(c, api.CreateRoom, api.NewRoom{Build: build, Rules: rules}).Room.Code, Build: build}
}

func TestACodeForgivesHowItIsTyped(t *testing.T) {
	for _, typed := range []string{"A01-258", " ao l zsb\n", "ＡＯＩ２５８", "а0i–2s8\u200b"} {
		if code, err := readCode(typed); code != "A01258" {
			t.Errorf("%q is %q: %v", typed, code, err)
		}
	}
	if again := lookAlikes.Replace(codeAlphabet); again != codeAlphabet {
		t.Errorf("the alphabet has look-alikes: %s", again)
	}
}

func TestOfManyWhoAskForTheLastSeatThroughTwoReplicasOneGetsIt(t *testing.T) {
	each(t, func(r *rig) {
		owner := r.guest("")
		code := owner.open(api.RoomRules{MaxPlayers: 2})
		var racing sync.WaitGroup
		var seated, full atomic.Int64
		for _, c := range r.guests(24) {
			racing.Go(func() {
				_, refusal := attempt[api.Status](c, api.JoinRoom, code)
				seated.Add(int64(flag(refusal.Code == "")))
				full.Add(int64(flag(refusal.Code == api.Full)))
			})
		}
		if racing.Wait(); seated.Load() != 1 || full.Load() != 23 || owner.status().Room.Players != 2 {
			r.t.Errorf("%d were seated, and %d told that it is full", seated.Load(), full.Load())
		}
	})
}

func TestARoomPlaysWhenAllAreReadyTakesLatecomersAndPlaysAgain(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 4), r.guests(4)
		code := p[0].open(api.RoomRules{MaxPlayers: 4, Teams: 2, Mode: "tag", Settings: map[string]string{"map": "docks"}})
		refused(p[1], api.WrongVersion, api.JoinRoom, api.Code{Code: code.Code, Build: api.Build{Game: "duel", Version: "2"}})
		gather(p[1], p[2])
		refused(p[2], api.Forbidden, api.JoinRoom, code)
		do(p[1], api.JoinRoom, api.Code{Code: strings.ToLower(code.Code), Build: build})
		refused(p[0], api.Full, api.SetSeat, api.Seat{Team: 2})
		refused(p[0], api.Busy, api.Enqueue, api.NewTicket{Build: build, Queue: "1v1"})
		for i, c := range p[:3] {
			if s := do(c, api.SetSeat, api.Seat{Ready: true}); (s.Match != nil) != (i == 2) {
				r.t.Fatalf("after %d of 3 were ready, the match is %+v", i+1, s.Match)
			}
		}
		o := h.play()
		place, err := pass.Check(o.Key, p[2].status().Match.Pass)
		if err != nil || place != placeOf(o, p[2]) || place.Team != 2 || !o.Room || o.Settings["map"] != "docks" || o.Mode != "tag" {
			r.t.Fatalf("%v: %+v in %+v", err, place, o)
		}
		refused(p[0], api.Busy, api.SetSeat, api.Seat{Ready: true})
		refused(p[3], api.NotFound, api.CreateRoom, api.NewRoom{Build: build, Rules: api.RoomRules{Region: "mars"}})
		do(p[3], api.JoinRoom, code)
		if late := do(p[3], api.SetSeat, api.Seat{Ready: true}).Match; late == nil || late.ID != o.ID || late.Pass == "" || late.Team != 1 {
			r.t.Fatalf("the latecomer got %+v", late)
		}
		ask[none](h.caller, api.PostResult, h.won(o, p[0]))
		for _, c := range p {
			if s := c.status(); s.Match != nil || s.Room.Playing || s.Room.Members[0].Ready || c.standing().Played != 0 {
				r.t.Fatalf("afterwards: %+v", s)
			}
		}
		for _, c := range p {
			do(c, api.SetSeat, api.Seat{Ready: true})
		}
		if again := h.play(); again.ID == o.ID || len(again.Places) != 4 {
			r.t.Errorf("the rematch is %+v", again)
		}
	})
}

func TestNobodyReadsOrChangesWhatIsAnothers(t *testing.T) {
	each(t, func(r *rig) {
		p, h := r.guests(5), r.host("eu", 1)
		owner, member, queued, outsider := p[0], p[1], p[2], p[3]
		code := owner.open(api.RoomRules{Name: "private"})
		do(member, api.JoinRoom, code)
		gather(queued, p[4])
		queued.queue("2v2")
		before := toJSON([]api.Status{owner.status(), member.status(), queued.status()})
		refused(member, api.Forbidden, api.KickRoom, api.Who{Account: owner.id()})
		refused(p[4], api.Forbidden, api.KickParty, api.Who{Account: queued.id()})
		outsider.open(api.RoomRules{Public: true})
		do(outsider, api.CreateParty, api.Code{Build: build})
		do(outsider, api.KickRoom, api.Who{Account: member.id()})
		do(outsider, api.KickParty, api.Who{Account: queued.id()})
		for _, route := range []string{api.Dequeue, api.LeaveMatch, api.LeaveRoom, api.LeaveParty} {
			do(outsider, route, none{})
		}
		if listed := outsider.send(api.ListRooms+"?game=duel", "").Body.String(); listed != "{\"rooms\":[]}\n" {
			r.t.Errorf("the list has %s", listed)
		}
		for _, c := range []*caller{h.caller, {rig: r, addr: outsider.addr, token: owner.id()}, r.stranger()} {
			for _, route := range []string{api.GetStatus, api.GetRatings, api.Dequeue, api.LeaveRoom, api.SetPassword} {
				refused(c, api.Unauthorized, route, none{})
			}
		}
		guess := api.Code{Code: "000000", Build: build}
		for range 30 {
			refused(outsider, api.NotFound, api.JoinRoom, guess)
		}
		refused(outsider, api.RateLimited, api.JoinRoom, code)
		if after := toJSON([]api.Status{owner.status(), member.status(), queued.status()}); after != before {
			r.t.Errorf("%s\nbecame\n%s", before, after)
		}
		do(owner, api.KickRoom, api.Who{Account: member.id()})
		refused(member, api.Forbidden, api.JoinRoom, code)
	})
}

func TestThePublicListFiltersAndPages(t *testing.T) {
	each(t, func(r *rig) {
		c := r.stranger()
		for _, rules := range []api.RoomRules{{Name: "100% Fun", Mode: "tag"}, {Name: "Éclair", Region: "eu"}, {Name: "1000 fun", MaxPlayers: 1}} {
			rules.Public = true
			r.guest("").open(rules)
		}
		for filter, want := range map[string]int{"": 3, "mode=tag": 1, "region=eu": 1, "name=FUN": 2, "name=0%25": 1, "name=%C3%A9c": 1, "open=true": 2, "version=2": 0} {
			got := 0
			for page := (api.Rooms{Next: "+"}); page.Next != ""; got += len(page.Rooms) {
				page = ask[api.Rooms](c, api.ListRooms+"?game=duel&limit=2&"+filter+"&after="+page.Next, none{})
			}
			if got != want {
				r.t.Errorf("%q finds %d, not %d", filter, got, want)
			}
		}
	})
}

func TestThoseWhoVanishLoseTheirTicketsAndThenTheirRooms(t *testing.T) {
	each(t, func(r *rig) {
		p := r.guests(3)
		do(p[1], api.JoinRoom, p[0].open(api.RoomRules{}))
		p[2].queue("1v1")
		r.stop()
		r.clock.Add(time.Hour.Milliseconds())
		r.start()
		stays := func() { p[1].status() }
		if r.pass(15*time.Second, stays); p[2].status().Ticket == nil {
			r.t.Error("the lobby blamed a player for its own absence")
		}
		if r.pass(30*time.Second, stays); p[2].status().Ticket != nil || p[2].status().Notice == "" || p[1].status().Room.Players != 2 {
			r.t.Errorf("got %+v", p[2].status())
		}
		if r.pass(time.Minute, stays); p[1].status().Room.Owner != p[1].id() || p[0].status().Room != nil {
			r.t.Errorf("got %+v", p[1].status().Room)
		}
	})
}
