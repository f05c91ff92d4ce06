//go:build !js

package lobby

import (
	"cmp"

	"github.com/sametick/sametick/internal/lobby/api"
)

type party struct{ leader, build string }

func (t *txn) party(code string) (p party) {
	t.Row(`SELECT leader, build FROM parties WHERE code = $1`, code).Into(&p.leader, &p.build)
	return p
}

// appear notes that a player has just been heard of.
func (t *txn) appear(id string) {
	t.Exec(`INSERT INTO presence VALUES ($1, $2) ON CONFLICT (account) DO UPDATE SET seen = $2`, id, t.now)
}

func (t *txn) createParty(me *account, in api.Code) error {
	build, err := joinBuild(in.Build)
	if err = cmp.Or(err, t.checkBanned(me.id, in.Build.Game)); err != nil || me.party != "" && t.party(me.party) == (party{me.id, build}) {
		return err
	}
	code := t.newCode()
	t.Exec(`INSERT INTO parties VALUES ($1, $2, $3)`, code, me.id, build)
	return t.enterParty(me, code)
}

func (t *txn) joinParty(me *account, in api.Code) error {
	code, err := readCode(in.Code)
	build, buildErr := joinBuild(in.Build)
	if err = cmp.Or(err, buildErr, t.checkBanned(me.id, in.Build.Game)); err != nil || me.party == code {
		return err
	}
	p, members := t.party(code), t.accounts(byParty, code)
	if len(members) == 0 {
		return refuse(api.NotFound, "no party has the code %s", code)
	}
	if err := cmp.Or(t.checkKicked(me, code), sameBuild("the party", p.build, build)); err != nil {
		return err
	}
	if len(members) >= api.MaxParty {
		return refuse(api.Full, "a party has at most %d players", api.MaxParty)
	}
	t.dropTicket(members[0].ticket, "someone joined the party")
	return t.enterParty(me, code)
}

func (t *txn) enterParty(me *account, code string) error {
	switch {
	case me.party != "":
		return refuse(api.Busy, "leave the present party first")
	case me.ticket != "":
		return refuse(api.Busy, "leave the queue first")
	}
	t.appear(me.id)
	t.change(byID, me.id, `party = $3, entered = $2,`, code)
	t.change(byParty, code, ``)
	return nil
}

func (t *txn) leaveParty(me *account) {
	if me.party == "" {
		return
	}
	t.dropTicket(me.ticket, "someone left the party")
	t.change(byID, me.id, `party = NULL, notice = '',`)
	t.change(byParty, me.party, ``)
	if rest := t.accounts(byParty, me.party); len(rest) > 0 {
		t.Exec(`UPDATE parties SET leader = $3 WHERE code = $1 AND leader = $2`, me.party, me.id, rest[0].id)
		return
	}
	t.Exec(`DELETE FROM parties WHERE code = $1`, me.party)
	t.Exec(`DELETE FROM kicks WHERE code = $1`, me.party)
}

func (t *txn) kickFromParty(me *account, in api.Who) error {
	if t.party(me.party).leader != me.id {
		return refuse(api.Forbidden, "only a party's leader may remove a member")
	}
	return t.kick(me, byParty, me.party, in.Account, t.leaveParty)
}

// kick removes a member of a party or a room for good, if they are one.
func (t *txn) kick(me *account, column, code, id string, leave func(*account)) error {
	if id == me.id {
		return refuse(api.Malformed, "to remove yourself, leave")
	}
	for _, member := range t.accounts(column, code) {
		if member.id == id {
			leave(&member)
			t.Exec(`INSERT INTO kicks VALUES ($1, $2) ON CONFLICT DO NOTHING`, code, id)
			t.change(byID, id, `notice = $3,`, "removed from the "+column)
		}
	}
	return nil
}

func (t *txn) checkKicked(who *account, code string) error {
	if t.Exists(`SELECT code FROM kicks WHERE code = $1 AND account = $2`, code, who.id) {
		return refuse(api.Forbidden, "%q was removed from there", who.name)
	}
	return nil
}

// following returns who goes with a player into a queue or a room. They are in no
// queue and no match, and in no room but the one given.
func (t *txn) following(me *account, build, room string) ([]account, error) {
	members := []account{*me}
	if me.party != "" {
		p := t.party(me.party)
		if p.leader != me.id {
			return nil, refuse(api.Forbidden, "only the party's leader may take it there")
		}
		if err := sameBuild("the party", p.build, build); err != nil {
			return nil, err
		}
		members = t.accounts(byParty, me.party)
	}
	var coming []account
	for _, m := range members {
		switch {
		case m.room != "" && m.room == room:
		case m.playing != "":
			return nil, refuse(api.Busy, "%q is in a match", m.name)
		case m.ticket != "":
			return nil, refuse(api.Busy, "%q is in a queue", m.name)
		case m.room != "":
			return nil, refuse(api.Busy, "%q is in a room", m.name)
		default:
			coming = append(coming, m)
		}
	}
	t.appear(me.id)
	return coming, nil
}
