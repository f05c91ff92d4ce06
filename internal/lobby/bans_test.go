//go:build unix

package lobby

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
)

func withOperators(cfg *Config) {
	cfg.Operators = map[string]string{"olga": "the secret of olga", "omar": "the secret of omar"}
}

func (r *rig) operator(name string) *caller {
	c := r.stranger()
	c.token = r.cfg.Operators[name]
	return c
}

func (r *rig) bans(query string) []api.BanRecord {
	return ask[api.Bans](r.operator("olga"), api.ListBans+query, none{}).Bans
}

func (r *rig) ban(c *caller) {
	ask[none](r.operator("olga"), api.AddBan, api.NewBan{Account: c.id(), Game: build.Game, Seconds: 60, Reason: "abuse"})
}

func (h *host) banning(o api.Order, first int, c *caller, length time.Duration) api.Charges {
	return api.Charges{Server: h.self.ID, Match: o.ID, First: first, Charges: []api.Charge{
		{Account: c.id(), Violation: api.Violation{Kind: "speed", Evidence: "twice\nas fast", Ban: length.Milliseconds()}},
	}}
}

// skip moves the time on at once, and then has the chores done.
func (r *rig) skip(d time.Duration) {
	r.clock.Add(d.Milliseconds())
	r.pass(time.Second)
}

func TestAServersBanCountsOnceClosesEveryDoorAndRunsOut(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 1), r.guests(3)
		gather(p[0], p[1])
		p[0].queue("1v1")
		o, room := h.play(), do(p[2], api.CreateRoom, api.NewRoom{Build: build}).Room.Code
		charges := h.banning(o, 0, p[0], time.Hour)
		refused(p[1], api.Unauthorized, api.PostCharges, charges)
		refused(h.caller, api.NotFound, api.PostCharges, api.Charges{Server: "another", Match: o.ID, Charges: charges.Charges})
		var posting sync.WaitGroup
		for range 4 {
			posting.Go(func() { attempt[none](h.caller, api.PostCharges, charges) })
		}
		posting.Wait()
		ask[none](h.caller, api.PostCharges, h.banning(o, 1, p[0], time.Minute))
		ask[none](h.caller, api.PostCharges, h.banning(o, 2, p[2], time.Hour)) // who is not in the match
		until, s := r.clock.Load()+time.Hour.Milliseconds(), p[0].status()
		if h.sync(); s.Match != nil || s.Party != nil || len(s.Bans) != 1 || s.Bans[0].Until != until || !placeOf(h.orders.Matches[0], p[0]).Left || p[1].status().Match == nil {
			r.t.Fatalf("the status is %+v, and the orders %+v", s, h.orders)
		}
		r.stop()
		r.clock.Add(time.Minute.Milliseconds())
		r.start()
		ask[none](h.caller, api.PostCharges, charges)
		if bans := r.bans("?all=true"); len(bans) != 1 || bans[0].By != "server "+h.self.ID || bans[0].Evidence != "twice as fast" {
			r.t.Errorf("the bans are %+v", bans)
		}

		for _, queue := range []string{"1v1", "ffa", "hosted"} {
			_, e := attempt[none](p[0], api.Enqueue, api.NewTicket{Build: build, Queue: queue})
			if e.Code != api.Banned || *e.Ban != s.Bans[0] || !strings.Contains(e.Message, "until 2027-01-15 09:00:01 UTC: for a violation of the kind speed") {
				r.t.Errorf("a ticket for %s got %+v", queue, e)
			}
		}
		refused(p[0], api.Banned, api.CreateParty, api.Code{Build: build})
		refused(p[0], api.Banned, api.JoinParty, api.Code{Build: build, Code: p[1].status().Party.Code})
		refused(p[0], api.Banned, api.CreateRoom, api.NewRoom{Build: build, Rules: api.RoomRules{Hosted: true}})
		refused(p[0], api.Banned, api.JoinRoom, api.Code{Build: build, Code: room})
		other := api.Build{Game: "other"}
		refused(p[0], api.WrongVersion, api.JoinRoom, api.Code{Build: other, Code: room})
		do(p[0], api.CreateParty, api.Code{Build: other})
		s = do(p[0], api.LeaveParty, none{})

		if r.skip(time.Hour); p[0].status().Revision <= s.Revision || p[0].queue("1v1").Bans != nil || len(r.bans("")) != 0 {
			r.t.Errorf("after the ban, the status is %+v", p[0].status())
		}
	}, withOperators)
}

func TestABanForeverLastsUntilAnOperatorLiftsIt(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 1), queued(r, 2, "1v1")
		ask[none](h.caller, api.PostCharges, h.banning(h.play(), 0, p[0], sametick.Forever))
		r.skip(200 * 365 * 24 * time.Hour)
		refused(p[0], api.Banned, api.Enqueue, api.NewTicket{Build: build, Queue: "1v1"})
		pardon := api.Pardon{ID: p[0].status().Bans[0].ID, Reason: "on appeal"}
		for _, c := range []*caller{p[0], h.caller, r.stranger()} {
			refused(c, api.Unauthorized, api.LiftBan, pardon)
			refused(c, api.Unauthorized, api.ListBans, none{})
			refused(c, api.Unauthorized, api.GrantReviewer, api.Reviewer{Game: build.Game, Account: p[0].id()})
		}
		omar := r.operator("omar")
		refused(omar, api.Malformed, api.LiftBan, api.Pardon{ID: pardon.ID})
		refused(omar, api.NotFound, api.LiftBan, api.Pardon{ID: "x", Reason: "x"})
		ask[none](omar, api.LiftBan, pardon)
		b := ask[api.BanRecord](r.operator("olga"), api.LiftBan, api.Pardon{ID: pardon.ID, Reason: "again"})
		if s := p[0].status(); b.Until != 0 || b.LiftedBy != "operator omar" || b.LiftReason != "on appeal" || s.Notice != "" || p[0].queue("1v1").Bans != nil {
			r.t.Errorf("the ban is %+v, and the status %+v", b, s)
		}

		for _, bad := range []api.NewBan{
			{Seconds: 1, Reason: "x"}, {Game: "duel", Reason: "x"}, {Game: "duel", Seconds: -1, Forever: true, Reason: "x"}, {Game: "duel", Seconds: 1, Reason: " "},
		} {
			bad.Account = p[0].id()
			refused(omar, api.Malformed, api.AddBan, bad)
		}
		everywhere := api.NewBan{Account: "nobody", EveryGame: true, Seconds: 1 << 62, Reason: "fraud"}
		refused(omar, api.NotFound, api.AddBan, everywhere)
		everywhere.Account = p[0].id()
		ask[none](omar, api.AddBan, everywhere)
		ask[none](omar, api.AddBan, everywhere)
		refused(p[0], api.Banned, api.CreateParty, api.Code{Build: api.Build{Game: "other"}})
		first := ask[api.Bans](omar, api.ListBans+"?all=1&limit=1&game=duel&account="+p[0].id(), none{})
		if rest := r.bans("?all=1&after=" + first.Next); len(first.Bans) != 1 || len(rest) != 1 || rest[0].By != "operator omar" || rest[0].Until != 0 || p[0].status().Ticket != nil {
			r.t.Errorf("the pages are %+v and %+v", first, rest)
		}
	}, withOperators)
}

func TestABanTakesAPlayerOutOfAPartysTicketARoomAndAHostedMatch(t *testing.T) {
	each(t, func(r *rig) {
		p := r.guests(2)
		gather(p...)
		p[0].queue("2v2")
		if r.ban(p[1]); p[0].status().Ticket != nil || len(p[0].queue("2v2").Party.Members) != 1 || p[1].status().Ticket != nil {
			r.t.Errorf("the leader has %+v", p[0].status())
		}
		v := underWay(r, 3)
		v[0].appoint(1, 1, v[1])
		if v[0].tell(api.Report{}).Servers[0].Credential == "" {
			r.t.Fatal("the host has no credentials to lose")
		}
		refused(v[0].caller, api.Unauthorized, api.PostCharges, api.Charges{Match: v[0].match})
		refused(r.host("eu", 1).caller, api.NotFound, api.PostCharges, api.Charges{Match: v[0].match})
		r.ban(v[0].caller)
		refused(v[0].caller, api.Banned, api.Attend, api.Arrival{Match: v[0].match})
		if b := ask[api.Bulletin](v[0].caller, api.Listen, api.Ear{Match: v[0].match}).Briefing; b.Servers != nil || !placeOf(b.Order, v[0].caller).Left {
			r.t.Errorf("the banned host hears %+v", b)
		}
		refused(v[0].caller, api.Banned, api.Tell, api.Report{Match: v[0].match, Visit: v[0].number, Ended: true})
		if s := v[0].status(); s.Room != nil || s.Match != nil || !strings.Contains(s.Notice, "abuse") || r.replicas[0].stillPlays(v[0].id()) || v[1].claim(1).Host != v[1].id() {
			r.t.Errorf("the host has %+v, and the reign is %+v", s, v[1].reign())
		}
	}, withOperators, func(cfg *Config) { cfg.ICEServers, cfg.ICESecret = []string{"turn:127.0.0.1:3478"}, "shared" })
}

func TestAQueueOrALobbyCanRefuseGuests(t *testing.T) {
	key := []byte(strings.Repeat("k", minBackendSecret))
	each(t, func(r *rig) {
		guest, member, vouched := r.guest("Guest"), r.guest("Member"), r.stranger()
		do(member, api.SetPassword, api.Password{Username: "member", Password: "a long password"})
		token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": "1", "aud": audience, "exp": r.cfg.now().Unix() + 60}).SignedString(key)
		vouched.token = ask[api.Session](vouched, api.LogIn, api.Login{Backend: token}).Token
		refused(guest, api.Forbidden, api.Enqueue, api.NewTicket{Build: build, Queue: "casual"})
		refused(guest, api.Forbidden, api.CreateRoom, api.NewRoom{Build: build})
		refused(member, api.Forbidden, api.Enqueue, api.NewTicket{Build: build, Queue: "ranked"})
		member.queue("casual")
		vouched.queue("ranked")
		do(vouched, api.Dequeue, none{})
		gather(vouched, guest)
		refused(vouched, api.Forbidden, api.Enqueue, api.NewTicket{Build: build, Queue: "casual"})
		refused(vouched, api.Forbidden, api.CreateRoom, api.NewRoom{Build: build})
	}, func(cfg *Config) {
		cfg.BackendKey, cfg.Accounts, cfg.Queues = key, api.PasswordAccounts, []Queue{
			{Queue: api.Queue{Name: "casual", Teams: 2, TeamSize: 2}},
			{Queue: api.Queue{Name: "ranked", Teams: 2, TeamSize: 2, Accounts: api.BackendAccounts}},
		}
	})
}

func TestBadTermsOfBansAndReviewAreRefused(t *testing.T) {
	for want, cfg := range map[string]Config{
		"at least 16":   {Operators: map[string]string{"olga": "short"}},
		"its own":       {Secret: secret, Operators: map[string]string{"olga": secret}},
		"would not fit": {Review: Review{MaxReplay: 2, MaxStore: 1}},
		"above zero":    {Review: Review{Quorum: -1}},
		"cannot be":     {Accounts: "all"},
		"has no key":    {Accounts: api.BackendAccounts},
	} {
		cfg.DB = "unopened"
		if err := cfg.complete(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v", cfg, err)
		}
	}
}
