//go:build unix

package compat

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/lobbytest"
)

var newVersion = flag.String("new-version", "", "write today's stored formats to a new `folder` of "+stored)

func TestWriteANewVersion(t *testing.T) {
	if *newVersion == "" {
		t.Skip("this runs only with -new-version")
	}
	v := version(filepath.Join(stored, *newVersion))
	if err := os.Mkdir(string(v), 0o755); err != nil {
		t.Fatalf("%v; a version's fixtures are never written again, so name a new one", err)
	}
	writeSave(t, v)
	for _, m := range families {
		writeReplay(t, v, m)
	}
	// Each database is copied while its lobby runs, as a crash would leave it.
	file := filepath.Join(t.TempDir(), "lobby.db")
	atDesk(t, file, opening, func(d desk) {
		v.write(t, "sqlite.json.gz", d.populate(v))
		db := checkFilled(t, "sqlite", file, `SELECT name FROM sqlite_schema WHERE type = 'table'`)
		defer db.Close()
		_, err := db.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
		must(t, err)
		data, err := os.ReadFile(file)
		must(t, err)
		v.write(t, "sqlite.db.gz", data)
	})
	url := lobbytest.Cluster(t).DB
	atDesk(t, url, opening, func(d desk) {
		v.write(t, "postgres.json.gz", d.populate(v))
		must(t, checkFilled(t, "pgx", url, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`).Close())
		dump, err := exec.Command("pg_dump", "--no-owner", "--inserts", url).Output()
		must(t, err)
		// Comments, settings and psql's own commands would tie it to one PostgreSQL.
		v.write(t, "postgres.sql.gz", regexp.MustCompile(`(?m)^(--|SET |\\|SELECT pg_catalog).*\n`).ReplaceAll(dump, nil))
	})
}

func checkFilled(t *testing.T, driver, where, listTables string) *sql.DB {
	db, err := sql.Open(driver, where)
	must(t, err)
	tables, err := db.Query(listTables)
	must(t, err)
	for tables.Next() {
		var name string
		var rows int
		must(t, tables.Scan(&name))
		if must(t, db.QueryRow(`SELECT COUNT(*) FROM `+name).Scan(&rows)); rows == 0 {
			t.Errorf("the table %s is empty; have populate fill it", name)
		}
	}
	must(t, tables.Err())
	return db
}

var build = api.Build{Game: "museum", Version: "1", Schema: "00000000000000aa"}

func (d desk) guest(name string) api.Session {
	return ask[api.Session](d, "", api.CreateGuest, api.Profile{Name: name})
}

func (d desk) vouchFor(subject string) api.Session {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": subject, "aud": "sametick", "exp": opening.Add(time.Hour).Unix()}).
		SignedString([]byte(backendSecret))
	must(d.t, err)
	return ask[api.Session](d, "", api.LogIn, api.Login{Backend: token})
}

// start queues two players, and has the server run their match.
func (d desk) start(server *api.Server, players ...api.Session) api.Order {
	sync := func() []api.Order {
		server.Sequence++
		return ask[api.Orders](d, fleetSecret, api.SyncServer, server).Matches
	}
	sync()
	for _, p := range players {
		ask[none](d, p.Token, api.Enqueue, api.NewTicket{Build: build, Queue: "1v1", Trips: map[string]int{"eu": 20}})
	}
	for began := time.Now(); len(sync()) == 0; time.Sleep(time.Second) {
		if time.Since(began) > time.Minute {
			d.t.Fatal("no match was made")
		}
		for _, p := range players {
			ask[none](d, p.Token, api.GetStatus, none{})
		}
	}
	order := sync()[0]
	server.Matches = []api.Running{{ID: order.ID, Invite: "192.0.2.9:7777/" + order.ID, WebInvite: "https://example.com/" + order.ID}}
	sync()
	return order
}

func (d desk) finish(o api.Order, winner string) {
	result := api.Result{Server: "one", Match: o.ID}
	for _, p := range o.Places {
		result.Ranks = append(result.Ranks, api.Rank{Place: p.Number, Rank: map[bool]int{true: 1, false: 2}[p.Account == winner]})
	}
	ask[none](d, fleetSecret, api.PostResult, result)
}

// judge plays a match that both players are flagged in. Bo is found guilty, and Ada's case stays open.
func (d desk) judge(server *api.Server, replay []byte, ada, bo api.Session, judges ...api.Session) (cases []api.Case) {
	o := d.start(server, ada, bo)
	for i, p := range []api.Session{bo, ada} {
		v := api.Violation{Player: int64(2 - i), Tick: 25, Kind: "touching", Evidence: "hands on the vase", Count: 1, Review: true}
		ask[none](d, fleetSecret, api.PostCharges, api.Charges{Server: "one", Match: o.ID, First: i, Charges: []api.Charge{{Account: p.Status.Account, Case: true, Violation: v}}})
		cases = append(cases, ask[api.Cases](d, operatorSecret, api.AuditCases+"?account="+p.Status.Account, none{}).Cases[0])
	}
	d.finish(o, ada.Status.Account)
	server.Matches = nil
	ask[none](d, fleetSecret, api.PostReplay, api.Piece{Server: "one", Match: o.ID, Bytes: int64(len(replay)), SHA256: fmt.Sprintf("%x", sha256.Sum256(replay)), Data: replay})
	for _, j := range judges {
		ask[none](d, operatorSecret, api.GrantReviewer, api.Reviewer{Game: build.Game, Account: j.Status.Account})
		ask[none](d, j.Token, api.CastVote, api.Vote{Case: cases[0].ID, Vote: api.Guilty})
	}
	ask[none](d, judges[1].Token, api.CastVote, api.Vote{Case: cases[1].ID, Vote: api.Innocent})
	return cases
}

// gather starts a match that a player hosts, in a room from which another has been kicked.
func (d desk) gather(kicked api.Session, members ...api.Session) (code string, arrival api.Arrival) {
	rules := api.RoomRules{Name: "Tour é", Public: true, Mode: "tour", MaxPlayers: 4, Teams: 2, Sync: "rollback", Settings: map[string]string{"title": "Attic"}, Hosted: true, Mesh: true}
	code = ask[api.Status](d, members[0].Token, api.CreateRoom, api.NewRoom{Build: build, Rules: rules}).Room.Code
	ask[none](d, kicked.Token, api.JoinRoom, api.Code{Code: code, Build: build})
	ask[none](d, members[0].Token, api.KickRoom, api.Who{Account: kicked.Status.Account})
	for _, m := range members {
		ask[none](d, m.Token, api.JoinRoom, api.Code{Code: code, Build: build})
		ask[none](d, m.Token, api.SetSeat, api.Seat{Ready: true})
	}
	arrival = api.Arrival{Match: ask[api.Status](d, members[0].Token, api.GetStatus, none{}).Match.ID, Nonce: "once"}
	var visits []int64
	for i, m := range members {
		visits = append(visits, ask[api.Briefing](d, m.Token, api.Attend, arrival).Visit)
		ask[none](d, m.Token, api.Tell, api.Report{Match: arrival.Match, Visit: visits[i], Fitness: &api.Fitness{Trip: 10 + 90*i}})
	}
	ask[none](d, members[0].Token, api.Petition, api.Plea{Match: arrival.Match, Visit: visits[0], Epoch: 1, Serial: 1, Heirs: []string{members[1].Status.Account}})
	return code, arrival
}

// populate leaves rows in every table, and returns the papers.
func (d desk) populate(v version) []byte {
	ada, bo, cy, di, ed, flo, gil := d.guest("Ada 🎨"), d.guest("Bo"), d.vouchFor("user 3"), d.guest("Di"), d.guest("Ed"), d.guest("Flo"), d.guest("Gil")
	ask[none](d, ada.Token, api.SetPassword, api.Password{Username: "Ada.L", Password: password})
	server := &api.Server{ID: "one", Build: build, Region: "eu", Probe: "http://192.0.2.9:7777/healthz", Capacity: 2}
	cases := d.judge(server, v.read(d.t, "snapshots.replay"), ada, bo, cy, di)
	pardoned := ask[api.BanRecord](d, operatorSecret, api.AddBan, api.NewBan{Account: gil.Status.Account, EveryGame: true, Forever: true, Reason: "a mistake"})
	ask[none](d, operatorSecret, api.LiftBan, api.Pardon{ID: pardoned.ID, Reason: "sorry"})
	d.start(server, ada, cy)
	code, arrival := d.gather(gil, di, ed)
	ask[none](d, gil.Token, api.JoinParty, api.Code{Code: ask[api.Status](d, flo.Token, api.CreateParty, api.Code{Build: build}).Party.Code, Build: build})
	ask[none](d, flo.Token, api.Enqueue, api.NewTicket{Build: build, Queue: "2v2", Trips: map[string]int{"eu": 30}})
	late := d.guest("Hal")
	wrong, _ := json.Marshal(api.Login{Username: "nobody", Password: "a wrong guess"})
	for d.send("", api.LogIn, wrong).Code == 401 {
		continue
	}
	synctest.Wait()

	p := papers{At: time.Now().UTC(), Ada: ada.Token, Device: ada.Device, Cy: cy.Status.Account, Reviewer: cy.Token, Case: cases[1].ID}
	note := func(token, route string, body []byte) {
		answer := d.send(token, route, body)
		p.Exchanges = append(p.Exchanges, exchange{token, route, body, answer.Code, answer.Body.Bytes()})
	}
	for _, s := range []api.Session{ada, bo, cy, di, ed, flo, gil, late} {
		note(s.Token, api.GetStatus, nil)
		note(s.Token, api.GetRatings, nil)
	}
	for _, route := range []string{api.GetLadder + "?queue=1v1&", api.ListRooms + "?name=tour&", api.ListRegions + "?", api.ListBans + "?all=true&", api.ListReviewers + "?", api.AuditCases + "?all=true&"} {
		note(operatorSecret, route+"game=museum", nil)
	}
	note(operatorSecret, api.ListBans+"?all=true", nil)
	for _, c := range slices.Backward(cases) {
		note(di.Token, api.GetCase+"?id="+c.ID, nil)
	}
	note(di.Token, api.Attend, encode(d.t, arrival))
	note("", api.LogIn, wrong)
	note(gil.Token, api.JoinRoom, encode(d.t, api.Code{Code: code, Build: build}))
	note(bo.Token, api.Enqueue, encode(d.t, api.NewTicket{Build: build, Queue: "1v1"}))
	server.Sequence++
	note(fleetSecret, api.SyncServer, encode(d.t, server))
	return encode(d.t, p)
}

func encode[T any](t *testing.T, value T) []byte {
	data, err := json.Marshal(value)
	must(t, err)
	return data
}
