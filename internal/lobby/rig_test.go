//go:build unix

package lobby

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/lobbytest"
)

func TestMain(m *testing.M) { os.Exit(lobbytest.Main(m)) }

const secret = "the fleet's own secret"

var build = api.Build{Game: "duel", Version: "1", Schema: "00000000000000aa"}

// rig is two replicas in virtual time. Requests go to each in turn.
type rig struct {
	t        *testing.T
	cfg      Config
	replicas [2]*Lobby
	clock    atomic.Int64
	turn     atomic.Int64
	players  int
}

func each(t *testing.T, test func(r *rig), options ...func(*Config)) {
	lobbytest.Each(t, func(t *testing.T, s lobbytest.SetUp) {
		r := &rig{t: t}
		r.clock.Store(1_800_000_000_000)
		r.cfg = Config{
			DB: s.DB, Bus: s.Bus, Secret: secret, Rate: 1000, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
			now: func() time.Time { return time.UnixMilli(r.clock.Load()) }, manual: true,
		}
		for _, f := range options {
			f(&r.cfg)
		}
		r.start()
		defer r.stop()
		test(r)
	})
}

func (r *rig) start() {
	for i := range r.replicas {
		var err error
		if r.replicas[i], err = New(r.t.Context(), r.cfg); err != nil {
			r.t.Fatal(err)
		}
	}
}

func (r *rig) stop() {
	for _, l := range r.replicas {
		l.Close()
	}
}

// pass moves the time on, in which the replicas do their chores, and so do others.
func (r *rig) pass(d time.Duration, others ...func()) {
	r.t.Helper()
	for end := r.clock.Load() + d.Milliseconds(); r.clock.Load() < end; {
		r.clock.Add(min(2500, end-r.clock.Load()))
		for _, f := range others {
			f()
		}
		for _, l := range r.replicas {
			if err := l.tend(r.t.Context()); err != nil {
				r.t.Fatal(err)
			}
		}
	}
}

// caller is someone at an address, perhaps with a token.
type caller struct {
	*rig
	addr, token string
	session     api.Session
}

func (r *rig) stranger() *caller {
	r.players++
	return &caller{rig: r, addr: fmt.Sprintf("192.0.2.%d", r.players)}
}

func (r *rig) guest(name string) *caller {
	c := r.stranger()
	c.session = ask[api.Session](c, api.CreateGuest, api.Profile{Name: name})
	c.token = c.session.Token
	return c
}

func (r *rig) guests(n int) (all []*caller) {
	for i := range n {
		all = append(all, r.guest(fmt.Sprint("Guest ", i)))
	}
	return all
}

func (c *caller) id() string { return c.session.Status.Account }

func (c *caller) send(route, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request, answer := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.RemoteAddr = c.addr + ":1"
	request.Header.Set("Authorization", "Bearer "+c.token)
	c.replicas[c.turn.Add(1)%2].ServeHTTP(answer, request)
	return answer
}

// attempt returns an answer, or else its error, which is zero if there is none.
func attempt[Out, In any](c *caller, route string, in In) (out Out, refusal api.Error) {
	answer := c.send(route, toJSON(in))
	err := json.Unmarshal(answer.Body.Bytes(), &out)
	if answer.Code != 200 {
		err = json.Unmarshal(answer.Body.Bytes(), &refusal)
	}
	if err != nil || answer.Code != 200 && statuses[refusal.Code] != answer.Code {
		c.t.Errorf("%s: %d %s", route, answer.Code, answer.Body)
	}
	return out, refusal
}

func ask[Out, In any](c *caller, route string, in In) Out {
	c.t.Helper()
	out, refusal := attempt[Out](c, route, in)
	if refusal.Code != "" {
		c.t.Fatalf("%s: %+v", route, refusal)
	}
	return out
}

func do[In any](c *caller, route string, in In) api.Status {
	c.t.Helper()
	return ask[api.Status](c, route, in)
}

func refused[In any](c *caller, code, route string, in In) {
	c.t.Helper()
	if _, refusal := attempt[none](c, route, in); refusal.Code != code {
		c.t.Errorf("%s gave %+v, and should be %s", route, refusal, code)
	}
}

func (c *caller) status() api.Status { return do(c, api.GetStatus, none{}) }

func (c *caller) queue(name string) api.Status {
	return do(c, api.Enqueue, api.NewTicket{Build: build, Queue: name})
}

// gather makes a party behind its first.
func gather(members ...*caller) {
	code := do(members[0], api.CreateParty, api.Code{Build: build}).Party.Code
	for _, m := range members[1:] {
		do(m, api.JoinParty, api.Code{Code: code, Build: build})
	}
}

// host stands in for a game server.
type host struct {
	*caller
	self   api.Server
	orders api.Orders
}

func (r *rig) host(region string, capacity int) *host {
	h := &host{caller: r.stranger()}
	h.token, h.self = secret, api.Server{ID: h.addr, Build: build, Region: region, Probe: "http://" + h.addr, Capacity: capacity}
	h.sync()
	return h
}

func (h *host) sync() {
	h.self.Sequence++
	h.orders = ask[api.Orders](h.caller, api.SyncServer, h.self)
}

// work starts what has been ordered, and says so.
func (h *host) work() {
	h.sync()
	for _, o := range h.orders.Matches {
		if !slices.ContainsFunc(h.self.Matches, func(m api.Running) bool { return m.ID == o.ID }) {
			h.self.Matches = append(h.self.Matches, api.Running{ID: o.ID, Invite: h.addr + ":7777/" + o.ID})
		}
	}
	h.sync()
}

// play has a server start the match that players are queued for, and returns its order.
func (h *host) play() api.Order {
	h.t.Helper()
	h.pass(time.Second, h.sync)
	if h.work(); len(h.orders.Matches) == 0 {
		h.t.Fatal("no match was ordered")
	}
	return h.orders.Matches[len(h.orders.Matches)-1]
}

func placeOf(o api.Order, c *caller) api.Place {
	return o.Places[slices.IndexFunc(o.Places, func(p api.Place) bool { return p.Account == c.id() })]
}

// won is the result of a match that these won, and in which the rest stayed.
func (h *host) won(o api.Order, winners ...*caller) api.Result {
	result := api.Result{Server: h.self.ID, Match: o.ID}
	for _, p := range o.Places {
		result.Ranks = append(result.Ranks, api.Rank{Place: p.Number, Rank: 2 - flag(slices.ContainsFunc(winners, func(c *caller) bool { return c.id() == p.Account }))})
	}
	return result
}

func (c *caller) standing() (s api.Standing) {
	for _, s = range ask[api.Ladder](c, api.GetRatings, none{}).Standings {
		break
	}
	return s
}
