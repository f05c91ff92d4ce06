//go:build unix

package lobby

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

// trial is a running match whose first player has been flagged.
type trial struct {
	*host
	order   api.Order
	players []*caller
	id      string
}

func (h *host) trial() trial {
	c := trial{host: h, players: queued(h.rig, 2, "1v1")}
	c.order = h.play()
	outlier := api.Charge{Account: c.players[0].id(), Case: true, Violation: api.Violation{Player: 1, Kind: "outlier", Review: true}}
	for range 2 {
		ask[none](h.caller, api.PostCharges, api.Charges{Server: h.self.ID, Match: c.order.ID, Charges: []api.Charge{outlier, outlier}})
	}
	c.id = c.audit().ID
	return c
}

func (c trial) audit() api.Case {
	return ask[api.Cases](c.operator("olga"), api.AuditCases+"?all=true&account="+c.players[0].id(), none{}).Cases[0]
}

func (c trial) end() trial {
	ask[none](c.caller, api.PostResult, c.won(c.order))
	return c
}

func (c trial) vote(vote string) api.Vote { return api.Vote{Case: c.id, Vote: vote} }

// pieces makes up a replay.
func (c trial) pieces(size int) (file []byte, pieces []api.Piece) {
	file = make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(file)
	sum := fmt.Sprintf("%x", sha256.Sum256(file))
	for data := range slices.Chunk(file, api.PieceSize) {
		pieces = append(pieces, api.Piece{Server: c.self.ID, Match: c.order.ID, Bytes: int64(size), SHA256: sum, Number: int64(len(pieces)), Data: data})
	}
	return file, pieces
}

func (r *rig) appoint(reviewers ...*caller) []*caller {
	for _, c := range reviewers {
		ask[none](r.operator("olga"), api.GrantReviewer, api.Reviewer{Game: build.Game, Account: c.id()})
	}
	return reviewers
}

func (c *caller) cases(query string) []api.Case {
	return ask[api.Cases](c, api.ListCases+"?game=duel"+query, none{}).Cases
}

func (r *rig) rows(table string) int {
	n, _ := read(r.t.Context(), r.replicas[0], func(t *txn) (n int, _ error) {
		t.Row(`SELECT COUNT(*) FROM ` + table).Into(&n)
		return n, nil
	})
	return n
}

func TestOnlyReviewersWhoDidNotPlayJudgeACaseAndAQuorumBans(t *testing.T) {
	each(t, func(r *rig) {
		c, judges, outsider := r.host("eu", 1).trial(), r.appoint(r.guests(5)...), r.guest("Outsider")
		r.appoint(c.players...)
		ask[none](r.operator("olga"), api.GrantReviewer, api.Reviewer{Game: "other", Account: outsider.id()})
		refused(judges[0], api.Busy, api.CastVote, c.vote(api.Guilty))
		refused(judges[0], api.Busy, api.GetReplay+"?id="+c.id, none{})
		if got := ask[api.Case](judges[0], api.GetCase+"?id="+c.id, none{}); got.Violations != nil || got.Replay.State != api.ReplayPlaying || c.players[0].status().Bans != nil {
			r.t.Errorf("while the match runs, the case is %+v", got)
		}
		c.end()
		r.skip(2 * matchLife) // by when the match itself is forgotten
		for _, who := range append(c.players, outsider) {
			refused(who, api.Forbidden, api.GetCase+"?id="+c.id, none{})
			refused(who, api.Forbidden, api.GetReplay+"?id="+c.id, none{})
			refused(who, api.Forbidden, api.CastVote, c.vote(api.Innocent))
		}
		refused(outsider, api.Forbidden, api.ListCases+"?game=duel", none{})
		refused(r.stranger(), api.Unauthorized, api.GetReplay+"?id="+c.id, none{})
		refused(judges[0], api.NotFound, api.GetReplay+"?id="+c.id, none{}) // the server never sent it
		refused(judges[0], api.Malformed, api.CastVote, c.vote("maybe"))

		ask[none](judges[4], api.CastVote, c.vote(api.Innocent))
		ask[none](r.operator("omar"), api.RevokeReviewer, api.Reviewer{Game: build.Game, Account: judges[4].id()})
		refused(judges[4], api.Forbidden, api.CastVote, c.vote(api.Innocent))
		ask[none](judges[0], api.CastVote, c.vote(api.Innocent))
		own := ask[api.Case](judges[0], api.CastVote, c.vote(api.Innocent))
		refused(judges[0], api.Taken, api.CastVote, c.vote(api.Guilty))
		seen := judges[1].cases("")
		if own.Vote != api.Innocent || len(own.Violations) != 2 || len(seen) != 1 || seen[0].Vote != "" || seen[0].Innocent != 0 || seen[0].Votes != nil ||
			len(judges[0].cases("")) != 0 || len(c.players[1].cases("&all=true")) != 0 {
			r.t.Fatalf("the voter sees %+v, and the next %+v", own, seen)
		}
		var voting sync.WaitGroup
		for _, judge := range judges[1:4] {
			voting.Go(func() { attempt[none](judge, api.CastVote, c.vote(api.Guilty)) })
		}
		voting.Wait()
		got, bans := judges[0].cases("&all=true")[0], r.bans("")
		if got.Verdict != api.Guilty || got.Guilty != 2 || got.Innocent != 1 || len(c.audit().Votes) != 3 ||
			len(bans) != 1 || bans[0].Case != c.id || bans[0].Until != r.clock.Load()+DefaultBan.Milliseconds() {
			r.t.Errorf("the case is %+v, and the bans %+v", got, bans)
		}
		refused(c.players[0], api.Banned, api.Enqueue, api.NewTicket{Build: build, Queue: "1v1"})
		refused(c.players[0], api.Banned, api.ListCases+"?game=duel", none{})
		metrics := outsider.send("GET /metrics", "").Body.String() + outsider.send("GET /metrics", "").Body.String()
		if !strings.Contains(metrics, `bans_total{by="reviewers"} 1`) || !strings.Contains(metrics, "open_cases 1") {
			r.t.Error(metrics)
		}
	}, withOperators)
}

func TestAReplayComesInPiecesAndAnyReplicaServesItUntilItExpires(t *testing.T) {
	each(t, func(r *rig) {
		c, judge := r.host("eu", 1).trial(), r.appoint(r.guest("Judge"))[0]
		file, pieces := c.pieces(2*api.PieceSize + 10)
		refused(c.caller, api.Busy, api.PostReplay, pieces[0])
		c.end()
		for _, change := range []func(*api.Piece){
			func(p *api.Piece) { p.Number = 1 }, func(p *api.Piece) { p.Number = -1 }, func(p *api.Piece) { p.Data = nil }, func(p *api.Piece) { p.SHA256 = "" },
		} {
			bad := pieces[0]
			change(&bad)
			refused(c.caller, api.Malformed, api.PostReplay, bad)
		}
		refused(c.caller, api.NotFound, api.PostReplay, api.Piece{Server: "another", Match: c.order.ID})
		for _, p := range pieces {
			refused(judge, api.Busy, api.GetReplay+"?id="+c.id, none{})
			refused(judge, api.Busy, api.CastVote, c.vote(api.Innocent))
			ask[none](c.caller, api.PostReplay, p)
			ask[none](c.caller, api.PostReplay, p)
		}
		r.skip(DefaultKeep - time.Minute)
		for _, l := range r.replicas {
			request, tail := httptest.NewRequest("GET", "/v1/review/replay?id="+c.id, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", "Bearer "+judge.token)
			request.Header.Set("Range", "bytes=300000-")
			l.ServeHTTP(tail, request)
			if whole := judge.send(api.GetReplay+"?id="+c.id, "").Body.Bytes(); !bytes.Equal(whole, file) || !bytes.Equal(tail.Body.Bytes(), file[300000:]) {
				r.t.Errorf("%d and %d bytes came back", len(whole), tail.Body.Len())
			}
		}
		ask[none](judge, api.CastVote, c.vote(api.Guilty))
		r.skip(time.Minute)
		for _, table := range []string{"cases", "votes", "replays", "pieces", "places", "bans"} {
			if n := r.rows(table); n != 0 {
				r.t.Errorf("%d %s are left", n, table)
			}
		}
	}, withOperators)
}

func TestAFullStoreGivesUpClosedCasesReplaysAndNeverACase(t *testing.T) {
	each(t, func(r *rig) {
		h, judges := r.host("eu", 1), r.appoint(r.guests(2)...)
		send := func(size int, code string) trial {
			c := h.trial().end()
			_, pieces := c.pieces(size)
			refused(h.caller, code, api.PostReplay, pieces[0])
			return c
		}
		first, large, late := send(100, ""), send(101, api.TooLarge), send(100, api.Full)
		ask[none](judges[0], api.CastVote, first.vote(api.Guilty))
		if tie := ask[api.Case](judges[1], api.CastVote, first.vote(api.Innocent)); tie.Verdict != api.Innocent || len(r.bans("")) != 0 {
			r.t.Errorf("a tie gave %+v", tie)
		}
		last := send(100, "")
		r.pass(time.Second)
		for want, c := range map[string]trial{"made way": first, "limit is 100": large, "was full": late} {
			if got := c.audit().Replay; got.State != api.ReplayMissing || !strings.Contains(got.Notice, want) {
				r.t.Errorf("%+v should say %q", got, want)
			}
		}
		if last.audit().Replay.State != api.ReplayReady || r.rows("pieces") != 1 || len(judges[0].cases("")) != 3 || last.order.MaxReplay != 100 {
			r.t.Errorf("%d pieces, and the cases %+v", r.rows("pieces"), judges[0].cases(""))
		}
	}, withOperators, func(cfg *Config) { cfg.Review = Review{Quorum: 2, MaxReplay: 100, MaxStore: 150} })
}

func TestEvidenceWaitsForALostMatchWhoseServerIsBack(t *testing.T) {
	each(t, func(r *rig) {
		c, judge := r.host("eu", 1).trial(), r.appoint(r.guest("Judge"))[0]
		shown := func() bool { return ask[api.Case](judge, api.GetCase+"?id="+c.id, none{}).Violations != nil }
		if r.pass(2 * silentServer); !shown() {
			r.t.Error("the case waits for a server that is gone")
		}
		if c.sync(); shown() {
			r.t.Error("the evidence of a running match is shown")
		}
		refused(judge, api.Busy, api.CastVote, c.vote(api.Guilty))
		if c.end(); !shown() {
			r.t.Error("the case waits for a match that is over")
		}
	}, withOperators)
}

func TestARepeatedVoteClosesACaseOnceTheQuorumIsLowered(t *testing.T) {
	each(t, func(r *rig) {
		c, judges := r.host("eu", 1).trial().end(), r.appoint(r.guests(2)...)
		ask[none](c.caller, api.PostReplay, api.Piece{Server: c.self.ID, Match: c.order.ID}) // which says that there is none
		for _, judge := range judges {
			ask[none](judge, api.CastVote, c.vote(api.Guilty))
		}
		for _, l := range r.replicas {
			l.cfg.Review.Quorum = 2
		}
		for _, judge := range judges {
			if got := ask[api.Case](judge, api.CastVote, c.vote(api.Guilty)); got.Verdict != api.Guilty || len(r.bans("")) != 1 {
				r.t.Errorf("the case is %+v, and the bans %+v", got, r.bans(""))
			}
		}
	}, withOperators)
}
