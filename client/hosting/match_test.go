//go:build !js

package hosting_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/hosting"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/api"
)

func TestAHostedMatch(t *testing.T) {
	t.Parallel()
	together(t, scenarios{
		"is played to its end, and again": playedTwice,
		"takes latecomers and lets go":    comingsAndGoings,
		"ends after a panic":              afterAPanic,
	}, scenarios{
		"tells those who are banned so":             afterBans,
		"goes on without the lobby":                 withoutTheLobby,
		"is found by quick match":                   byQuickMatch,
		"keeps to relays":                           byRelay,
		"ends with a host who has no heir":          withNoHeir,
		"is not begun again by a host that crashed": backWithNoHeir,
		"is refused":                                refusals,
	})
}

func playedTwice(r *rig) {
	var admitted, stopped, ticks atomic.Int64
	r.opts.RoomSettings, r.opts.Hooks = []string{"level"}, sametick.Hooks[state]{
		Admit: func(_ context.Context, who sametick.Identity, _ string) (func(*state, sametick.Player), error) {
			admitted.Add(int64(who.Team))
			return nil, nil
		},
		AfterTick: func(*state, uint64) { ticks.Add(1) },
		Stop:      func(_ *state, results []sametick.Result) error { stopped.Add(int64(len(results))); return nil },
	}
	p := r.room(2, client.RoomRules{Settings: map[string]string{"level": "docks"}})
	for round := int64(1); ; round++ {
		r.play(r.join(p...)...)
		host, guest := p[0].session.Stats(), p[1].session.Stats()
		if !host.Hosting || host.Path != "local" || guest.Hosting || guest.Path != "direct" || guest.Host != p[0].Status().Account || p[1].session.View().Level != "docks" {
			r.Fatalf("the host has %+v, and the guest %+v and %+v", host, guest, p[1].session.View())
		}
		idle := ticks.Load()
		r.until("ticks without the host's Update", p[1:], func() bool { return ticks.Load() > idle+15 })
		p[1].input.Win = true
		r.end(client.ErrEnded, p...)
		if results := p[0].session.Results(); len(results) != 1 || results[0].Player != p[1].session.Player() {
			r.Fatalf("the results are %+v", results)
		}
		for _, each := range p {
			each.session.Close()
			if each.input.Win = false; r.status(each, outOfMatch).Notice != "" {
				r.Fatal(each.Status().Notice)
			}
		}
		if admitted.Load() != round*(1+2) || stopped.Load() != round {
			r.Fatalf("the hooks counted %d and %d", admitted.Load(), stopped.Load())
		}
		if round == 2 {
			return
		}
		r.want(errors.Join(p[0].SetReady(r.ctx, true), p[1].SetReady(r.ctx, true)), nil)
	}
}

func comingsAndGoings(r *rig) {
	r.filter = func(request *http.Request) { request.Header.Del("Upgrade") } // so all must poll
	host := r.join(r.room(1, client.RoomRules{Sync: sametick.Snapshots})...)[0]
	late := r.open("")
	r.enter(late, host)
	r.play(host, r.join(late)[0])

	again := r.join(r.open(late.Token()))[0]
	r.end(client.ErrReplaced, late)
	late.session.Close()
	if r.play(host, again); again.session.Player() != late.session.Player() {
		r.Fatal("the seat was not kept")
	}

	r.want(host.session.SetLink("delay=100ms"), nil)
	r.until("the host's link to tell", []*player{host, again}, func() bool { return again.session.Stats().RTT > 150*time.Millisecond })

	r.want(again.LeaveMatch(r.ctx), nil)
	r.end(client.ErrKicked, again)
	r.until("the row to go", []*player{host}, func() bool { return host.session.View().Pushers.Len() == 1 })
	r.want(again.SetReady(r.ctx, true), nil)
	r.play(host, r.join(again)[0])
	again.session.Close()
	r.status(again, outOfMatch)
}

func afterBans(r *rig) {
	const secret = "an operator's long secret"
	r.cfg.Operators = map[string]string{"olga": secret}
	p := r.join(r.room(4, client.RoomRules{})...)
	ban := func(p *player) {
		body := `{"account":"` + p.Status().Account + `","every_game":true,"forever":true,"reason":"abuse"}`
		request, err := http.NewRequestWithContext(r.ctx, http.MethodPost, r.url()+"/v1/operator/bans", strings.NewReader(body))
		r.want(err, nil)
		request.Header.Set("Authorization", "Bearer "+secret)
		answer, err := http.DefaultClient.Do(request)
		r.want(err, nil)
		r.want(answer.Body.Close(), nil)
		banned := time.Now()
		if r.end(client.ErrBanned, p); time.Since(banned) > 15*time.Second {
			r.Error("the session lasted until a timeout")
		}
	}
	r.play(p...)
	ban(p[3])
	r.settle(2, p[:3]...)
	ban(p[0])
	r.migrate(1, p[1:3]...)
}

func withoutTheLobby(r *rig) {
	p := r.join(r.room(3, client.RoomRules{Mesh: true})...)
	r.play(p...)
	r.stop()
	for range 3 {
		r.play(p...)
	}
	p[1].input.Win = true
	r.end(client.ErrEnded, p...)
	r.start()
	r.status(r.open(p[2].Token()), outOfMatch)
}

func byQuickMatch(r *rig) {
	r.cfg.Queues = []lobby.Queue{{Queue: api.Queue{Name: "pair", Teams: 2, TeamSize: 1, Hosted: true}}}
	p := []*player{r.open(""), r.open("")}
	var queued sync.WaitGroup
	for i, each := range p {
		queued.Go(func() { each.session, each.err = each.QuickMatch(r.ctx, "pair", client.Options{RelayOnly: i == 0}) })
	}
	queued.Wait()
	r.want(errors.Join(p[0].err, p[1].err), nil)
	r.play(p...)
	// On a busy machine either may measure worse.
	if a, b := p[0].session.Stats(), p[1].session.Stats(); a.Hosting == b.Hosting || a.Host != b.Host || !strings.Contains(a.Path+b.Path, "relay") {
		r.Fatalf("they have %+v and %+v", a, b)
	}
}

func byRelay(r *rig) {
	p := r.join(r.room(2, client.RoomRules{RelayOnly: true})...)
	if r.play(p...); !strings.HasPrefix(p[1].session.Stats().Path, "relay") {
		r.Fatalf("%+v", p[1].session.Stats())
	}
	// The relay goes with the lobby, and is back at another port with another secret.
	r.stop()
	r.start()
	r.until("a new path", p, func() bool { return p[1].session.Stats().Resumes > 0 })
	r.play(p...)
}

func withNoHeir(r *rig) {
	p := r.join(r.room(2, client.RoomRules{Sync: sametick.Snapshots})...)
	r.play(p...)
	p[0].session.Close()
	r.end(client.ErrClosed, p[1])
	if notice := r.status(p[0], outOfMatch).Notice; !strings.Contains(notice, "nobody could take over") {
		r.Fatalf("the notice is %q", notice)
	}
}

func afterAPanic(r *rig) {
	var armed atomic.Bool
	spring := func() {
		if armed.Load() {
			panic("a secret")
		}
	}
	r.opts.Hooks = sametick.Hooks[state]{AfterTick: func(*state, uint64) { spring() }, Start: func(*state) error { spring(); return nil }}
	p := r.join(r.room(2, client.RoomRules{})...)
	r.play(p...)
	armed.Store(true)
	r.end(hosting.ErrPanicked, p[0])
	r.end(client.ErrClosed, p[1])
	if notice := r.status(p[0], outOfMatch).Notice; !strings.HasSuffix(notice, "the host failed") {
		r.Fatalf("the notice is %q", notice)
	}

	p = r.room(2, client.RoomRules{})
	r.attempt(client.Options{}, p...)
	r.want(p[0].err, hosting.ErrPanicked)
	if r.want(p[1].err, client.ErrNoMatch); !strings.HasSuffix(p[1].err.Error(), "the host failed") {
		r.Fatal(p[1].err)
	}
}

func refusals(r *rig) {
	r.cfg.Relay.Addr = ""
	owner := r.room(1, client.RoomRules{})[0]
	r.attempt(client.Options{RelayOnly: true}, owner)
	r.want(owner.err, client.ErrInvalid)

	plain, err := client.OpenLobby(r.ctx, &game, client.LobbyOptions{URLs: []string{r.url()}})
	r.want(err, nil)
	defer plain.Close()
	r.want(plain.JoinRoom(r.ctx, owner.Status().Room.Code), client.ErrWrongVersion)

	owner = r.room(1, client.RoomRules{Settings: map[string]string{"level": "any"}})[0]
	if r.attempt(client.Options{}, owner); owner.err == nil || !strings.Contains(owner.err.Error(), `"level"`) {
		r.Fatalf("got %v", owner.err)
	}
	for _, opts := range []hosting.Options[state]{{Sync: sametick.Lockstep}, {HostTimeout: time.Millisecond}, {Migration: 3}, {TickRate: 5000}, {ResumeWindow: 3 * time.Second}} {
		_, err = hosting.OpenLobby(r.ctx, &game, client.LobbyOptions{URLs: []string{r.url()}}, opts)
		r.want(err, client.ErrInvalid)
	}
}
