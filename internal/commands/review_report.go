//go:build !js

package commands

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/lobby/api"
)

// dated gives a lobby's milliseconds, of which zero is never.
func dated(ms int64) string {
	if ms == 0 {
		return "never"
	}
	return time.UnixMilli(ms).UTC().Format("2006-01-02 15:04Z")
}

// caseReport is the JSON of a client.Case, which has no tags. Its keys are the command's, and not the lobby's.
type caseReport struct {
	ID           string            `json:"id"`
	Match        string            `json:"match"`
	Version      string            `json:"version"`
	Mode         string            `json:"mode"`
	Account      string            `json:"account"`
	Name         string            `json:"name"`
	Player       uint32            `json:"player"`
	Opened       int64             `json:"opened"`
	Expires      int64             `json:"expires"`
	Kinds        []string          `json:"kinds"`
	Violations   []replayViolation `json:"violations,omitempty"`
	ReplayBytes  int64             `json:"replay_bytes"`
	ReplayNotice string            `json:"replay_notice"`
	Quorum       int               `json:"quorum"`
	Vote         string            `json:"vote"`
	Verdict      string            `json:"verdict"`
}

func describeCase(c client.Case) caseReport {
	r := caseReport{
		ID: c.ID, Match: c.Match, Version: c.Version, Mode: c.Mode, Account: c.Account, Name: c.Name, Player: uint32(c.Player),
		Opened: c.Opened.UnixMilli(), Expires: c.Expires.UnixMilli(), Kinds: c.Kinds,
		ReplayBytes: c.ReplayBytes, ReplayNotice: c.ReplayNotice, Quorum: c.Quorum, Vote: string(c.Vote), Verdict: string(c.Verdict),
	}
	for _, v := range c.Violations {
		r.Violations = append(r.Violations, describeViolation(v))
	}
	return r
}

func (c caseReport) replay() string {
	if c.ReplayBytes == 0 {
		return c.ReplayNotice
	}
	return strings.TrimSuffix(fmt.Sprintf("%d bytes; %s", c.ReplayBytes, c.ReplayNotice), "; ")
}

func (c caseReport) write(t table) {
	t.row("case", c.ID)
	t.row("suspect", c.Name)
	t.row("account", c.Account)
	t.row("match", fmt.Sprintf("%s, as player %d", c.Match, c.Player))
	t.row("opened", dated(c.Opened))
	t.row("expires", dated(c.Expires))
	t.row("replay", c.replay())
	t.row("your vote", cmp.Or(c.Vote, "none"))
	t.row("verdict", cmp.Or(c.Verdict, fmt.Sprintf("none until there are %d votes", c.Quorum)))
	for _, v := range c.Violations {
		t.row(fmt.Sprint("  tick ", v.Tick), fmt.Sprintf("%s (%s): %s", v.Kind, v.Action, v.Evidence))
	}
}

type caseList struct {
	Cases []caseReport `json:"cases"`
}

func (l caseList) write(t table) {
	if len(l.Cases) == 0 {
		t.row("no cases")
		return
	}
	t.row("case", "opened", "suspect", "kinds", "your vote", "verdict", "replay")
	for _, c := range l.Cases {
		t.row(c.ID, dated(c.Opened), c.Name, strings.Join(c.Kinds, ","), cmp.Or(c.Vote, "-"), cmp.Or(c.Verdict, "-"), c.replay())
	}
}

type fetched struct {
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
}

func (f fetched) write(t table) { t.row(fmt.Sprintf("wrote %d bytes to", f.Bytes), f.File) }

func writeBans(list api.Bans, t table) {
	if len(list.Bans) == 0 {
		t.row("no bans")
		return
	}
	t.row("ban", "account", "game", "since", "ends", "by", "reason")
	for _, b := range list.Bans {
		ends := dated(b.Until)
		if b.Lifted != 0 {
			ends = "lifted " + dated(b.Lifted)
		}
		t.row(b.ID, b.Account, cmp.Or(b.Game, "every game"), dated(b.Since), ends, b.By, b.Reason)
	}
}

func writeBan(b api.BanRecord, t table) { writeBans(api.Bans{Bans: []api.BanRecord{b}}, t) }

func writeReviewers(list api.Reviewers, t table) {
	if len(list.Reviewers) == 0 {
		t.row("no reviewers")
		return
	}
	t.row("account", "name", "since", "by")
	for _, r := range list.Reviewers {
		t.row(r.Account, r.Name, dated(r.Since), r.By)
	}
}
