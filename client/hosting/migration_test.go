//go:build !js

package hosting_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/hosting"
	"github.com/sametick/sametick/internal/lobby/api"
)

func TestAMatchOutlives(t *testing.T) {
	t.Parallel()
	together(t, scenarios{
		"a host who is suspended": hostIsSuspended,
		"a host who closes":       func(r *rig) { hostCloses(r, client.RoomRules{Mesh: true}) },
	}, scenarios{
		"a host who closes under snapshots": func(r *rig) { hostCloses(r, client.RoomRules{Sync: sametick.Snapshots, RelayOnly: true}) },
		"a host who closes under owners":    func(r *rig) { hostCloses(r, client.RoomRules{Sync: sametick.Owners, Mesh: true}) },
		"a host whose links all fail":       func(r *rig) { hostIsCutOff(r, true) },
		"a host who reaches only the lobby": func(r *rig) { hostIsCutOff(r, false) },
		"a host whose process dies":         hostDies,
		"its host and for a time its lobby": hostAndLobbyDie,
	})
}

// settle plays until the lobby has so many heirs for the present host.
func (r *rig) settle(heirs int, all ...*player) {
	r.Helper()
	r.play(all...)
	r.until("the heirs", all, func() bool {
		request, err := http.NewRequestWithContext(r.ctx, http.MethodPost, r.url()+"/v1/match/news", strings.NewReader(`{"match":"`+all[0].Status().Match.ID+`"}`))
		r.want(err, nil)
		request.Header.Set("Authorization", "Bearer "+all[0].Token())
		answer, err := http.DefaultClient.Do(request)
		r.want(err, nil)
		defer answer.Body.Close()
		var news api.Bulletin
		r.want(json.NewDecoder(answer.Body).Decode(&news), nil)
		return len(news.Briefing.Reign.Heirs) == heirs
	})
}

// migrate plays until all follow one host who is not the last, and checks that the match has gone on from where it was.
func (r *rig) migrate(migrations int, all ...*player) (host *player) {
	r.Helper()
	age := all[0].session.View().Age
	r.until("a new host", all, every(all, func(p *player) bool {
		r.want(p.err, nil)
		s := p.session.Stats()
		i := slices.IndexFunc(all, func(other *player) bool { return other.Status().Account == s.Host })
		host = all[max(i, 0)]
		return s.Migrations == migrations && s.Connected && i >= 0
	}))
	r.play(all...)
	for _, p := range all {
		if s := p.session.Stats(); p.session.View().Age <= age || s.Migrations != migrations || s.Hosting != (p == host) || s.Desyncs != 0 {
			r.Fatalf("the age went from %d to %d, with %+v", age, p.session.View().Age, s)
		}
	}
	return host
}

func without(all []*player, p *player) []*player {
	return slices.DeleteFunc(slices.Clone(all), func(other *player) bool { return other == p })
}

func hostCloses(r *rig, rules client.RoomRules) {
	r.opts.Migration = hosting.MigrationOn
	all := r.join(r.room(3, rules)...)
	for _, p := range all {
		p.Close() // the Lobby, which a session does without
	}
	for host, migrations := all[0], 1; len(all) > 1; migrations++ {
		r.settle(len(all)-1, all...)
		host.session.Close()
		r.status(r.open(host.Token()), outOfMatch)
		all = without(all, host)
		host = r.migrate(migrations, all...)
		r.until("the row to go", all, func() bool { return host.session.View().Pushers.Len() == len(all) })
	}
}

func hostIsSuspended(r *rig) {
	p := r.join(r.room(3, client.RoomRules{})...)
	r.settle(2, p...)
	p[0].session.Suspend()
	r.migrate(1, p[1:]...)
	p[0].session.Resume()
	r.migrate(1, p...)
}

func hostIsCutOff(r *rig, fromLobby bool) {
	var cutOff atomic.Value // a token
	r.filter = func(request *http.Request) {
		if fromLobby && cutOff.Load() == strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ") && request.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
	}
	p := r.join(r.room(3, client.RoomRules{})...)
	r.settle(2, p...)
	cutOff.Store(p[0].Token())
	r.want(p[0].session.SetLink("loss=100%"), nil)
	r.migrate(1, p[1:]...)
	cutOff.Store("none")
	r.want(p[0].session.SetLink(""), nil)
	r.migrate(1, p...)
}

// guestVariable has a lobby's URL and a token, for a test binary that is to play until it is killed.
const guestVariable = "SAMETICK_TEST_PLAYER"

func TestMain(m *testing.M) {
	if url, token, ok := strings.Cut(os.Getenv(guestVariable), " "); ok {
		fmt.Println(playElsewhere(url, token))
		return
	}
	m.Run()
}

func playElsewhere(url, token string) error {
	l, err := hosting.OpenLobby(context.Background(), &game, client.LobbyOptions{URLs: []string{url}, Token: token}, hosting.Options[state]{Logger: quiet})
	if err != nil {
		return err
	}
	s, err := l.Join(context.Background(), client.Options{})
	if err != nil {
		return err
	}
	fmt.Println(s.Player())
	for began := time.Now(); err == nil && time.Since(began) < 2*time.Minute; time.Sleep(20 * time.Millisecond) {
		err = s.Update(time.Now(), input{Push: true})
	}
	return err
}

// hostElsewhere starts a match of three whose first player hosts in another process.
func (r *rig) hostElsewhere(rules client.RoomRules, heirs int) (all []*player, seat string, kill func()) {
	all = r.room(3, rules)
	cmd := exec.CommandContext(r.ctx, os.Args[0])
	cmd.Env = append(os.Environ(), guestVariable+"="+r.url()+" "+all[0].Token())
	out, err := cmd.StdoutPipe()
	r.want(err, nil)
	r.want(cmd.Start(), nil)
	kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	r.Cleanup(kill)
	seat, err = bufio.NewReader(out).ReadString('\n')
	r.want(err, nil)
	r.settle(heirs, r.join(all[1:]...)...)
	return all, strings.TrimSpace(seat), kill
}

func hostDies(r *rig) {
	p, seat, kill := r.hostElsewhere(client.RoomRules{}, 2)
	kill()
	// It is back before the others have noticed, with no State.
	var back *client.Session[state, input]
	joined := make(chan error, 1)
	go func() {
		var err error
		back, err = p[0].Join(r.ctx, client.Options{})
		joined <- err
	}()
	r.migrate(1, p[1:]...)
	r.until("the return", p[1:], func() bool { return len(joined) > 0 })
	r.want(<-joined, nil)
	p[0].session = back
	if r.play(p...); fmt.Sprint(back.Player()) != seat || back.Stats().Hosting || back.View().Pushers.Len() != 3 {
		r.Fatalf("player %s is back as %d, with %+v", seat, back.Player(), back.Stats())
	}
}

func hostAndLobbyDie(r *rig) {
	p, _, kill := r.hostElsewhere(client.RoomRules{}, 2)
	r.stop()
	kill()
	began := time.Now()
	r.until("the host's timeout to pass", p[1:], func() bool { return time.Since(began) > 3*time.Second })
	for _, each := range p[1:] {
		if s := each.session.Stats(); each.err != nil || s.Hosting || s.Connected {
			r.Fatalf("without the lobby there are %v and %+v", each.err, s)
		}
	}
	r.start()
	host := r.migrate(1, p[1:]...)
	r.status(r.open(p[0].Token()), func(s client.LobbyStatus) bool { return s.Match.Host == host.Status().Account })
}

func backWithNoHeir(r *rig) {
	p, _, kill := r.hostElsewhere(client.RoomRules{Sync: sametick.Snapshots}, 0)
	kill()
	r.attempt(client.Options{}, p[0])
	r.want(p[0].err, client.ErrNoMatch)
	if r.end(client.ErrClosed, p[1:]...); !strings.Contains(p[1].err.Error(), "nobody could take over") {
		r.Fatal(p[1].err)
	}
}
