//go:build unix

package compat

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/lobbytest"
	"github.com/sametick/sametick/internal/lobby/pass"
	"github.com/sametick/sametick/internal/lobby/store"
)

// restore makes a database of a version's fixture.
func (v version) restore(t *testing.T, kind string) (where string) {
	if kind == "sqlite" {
		where = filepath.Join(t.TempDir(), "lobby.db")
		must(t, os.WriteFile(where, v.read(t, "sqlite.db.gz"), 0o600))
		return where
	}
	where = lobbytest.Cluster(t).DB
	execute(t, "pgx", where, string(v.read(t, "postgres.sql.gz")))
	return where
}

func execute(t *testing.T, driver, where, script string) {
	db, err := sql.Open(driver, where)
	must(t, err)
	_, err = db.Exec(script)
	must(t, errors.Join(err, db.Close()))
}

// openTogether migrates as replicas that start at one moment do.
func openTogether(t *testing.T, where string) {
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			if db, err := store.Open(t.Context(), where); err != nil {
				t.Error(err)
			} else {
				db.Close()
			}
		})
	}
	replicas.Wait()
}

func TestEveryReleasesLobbyCarriesOn(t *testing.T) {
	eachVersion(t, func(t *testing.T, v version) {
		for _, kind := range []string{"sqlite", "postgres"} {
			t.Run(kind, func(t *testing.T) {
				var p papers
				must(t, json.Unmarshal(v.read(t, kind+".json.gz"), &p))
				where := v.restore(t, kind)
				openTogether(t, where)
				atDesk(t, where, p.At.Add(4*time.Second), func(d desk) {
					d.carryOn(v, p, d.answerAsBefore(p.Exchanges))
				})
			})
		}
	})
}

// answerAsBefore returns the last answer, which is the server's orders.
func (d desk) answerAsBefore(all []exchange) (orders api.Orders) {
	var last []byte
	for _, e := range all {
		answer := d.send(e.Token, e.Route, e.Body)
		var got, want any
		last = answer.Body.Bytes()
		if must(d.t, errors.Join(json.Unmarshal(last, &got), json.Unmarshal(e.Answer, &want))); answer.Code != e.Status || !holds(got, want) {
			d.t.Errorf("%s answers %d %s\nand did answer %d %s", e.Route, answer.Code, last, e.Status, e.Answer)
		}
	}
	must(d.t, json.Unmarshal(last, &orders))
	return orders
}

// holds reports whether one JSON value has all of another. Keys may be added, errors reworded, and a wait runs down.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && (key == "message" || key == "retry_after" || holds(got[key], value))
		}
		return ok
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for i := range want {
			ok = ok && holds(got[i], want[i])
		}
		return ok
	}
	return got == want
}

// carryOn logs in, finishes the running match, and closes the open case.
func (d desk) carryOn(v version, p papers, orders api.Orders) {
	t, ada := d.t, ask[api.Status](d, p.Ada, api.GetStatus, none{})
	if s := ask[api.Session](d, "", api.LogIn, api.Login{Username: "ada.l", Password: password, Device: p.Device}); s.Status.Account != ada.Account || s.Device != p.Device {
		t.Errorf("the password leads to %+v", s)
	}
	if s := d.vouchFor("user 3"); s.Status.Account != p.Cy {
		t.Errorf("the backend's token leads to %+v", s)
	}
	running := orders.Matches[0]
	if place, err := pass.Check(running.Key, ada.Match.Pass); err != nil || place.Account != ada.Account {
		t.Errorf("the pass is for %+v, %v", place, err)
	}
	d.finish(running, ada.Account)
	if ladder := ask[api.Ladder](d, "", api.GetLadder+"?game=museum&queue=1v1", none{}).Standings; len(ladder) != 3 || ladder[0].Account != ada.Account || ladder[0].Won != 2 {
		t.Errorf("the ladder is %+v", ladder)
	}
	if replay := d.send(p.Reviewer, api.GetReplay+"?id="+p.Case, nil).Body.Bytes(); !bytes.Equal(replay, v.read(t, "snapshots.replay")) {
		t.Errorf("the case's replay has changed, to %.100q", replay)
	}
	if c := ask[api.Case](d, p.Reviewer, api.CastVote, api.Vote{Case: p.Case, Vote: api.Innocent}); c.Verdict != api.Innocent || c.Innocent != 2 {
		t.Errorf("the case is %+v", c)
	}
}

func TestReplicasCanMakeADatabaseTogether(t *testing.T) {
	lobbytest.Each(t, func(t *testing.T, s lobbytest.SetUp) { openTogether(t, s.DB) })
}

func TestANewerDatabaseIsRefusedAndLeftAlone(t *testing.T) {
	where := version(stored+"/v1").restore(t, "sqlite")
	execute(t, "sqlite", where, `INSERT INTO migrations VALUES (200)`)
	before, err := os.ReadFile(where)
	must(t, err)
	_, err = store.Open(t.Context(), where)
	if after, _ := os.ReadFile(where); !asksForUpgrade(err) || !bytes.Equal(before, after) {
		t.Errorf("got %v", err)
	}
}
