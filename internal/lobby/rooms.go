//go:build !js

package lobby

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

const (
	defaultSeats    = 8
	maxSettingValue = 256
)

type room struct {
	code, owner, build, playing string
	rules                       api.RoomRules
}

func (t *txn) room(code string) (r room, ok bool) {
	var rules string
	if code == "" || !t.Row(`SELECT code, owner, build, COALESCE(playing, ''), rules FROM rooms WHERE code = $1`, code).Into(&r.code, &r.owner, &r.build, &r.playing, &rules) {
		return r, false
	}
	r.rules = fromJSON[api.RoomRules](t, rules)
	return r, true
}

// shape gives the teams of the room's matches, and their size.
func (r room) shape() (teams, size int) {
	teams = cmp.Or(r.rules.Teams, r.rules.MaxPlayers)
	return teams, r.rules.MaxPlayers / teams
}

func (cfg *Config) completeRules(r *api.RoomRules) error {
	r.Name, r.MaxPlayers = strings.TrimSpace(r.Name), cmp.Or(r.MaxPlayers, defaultSeats)
	r.MinPlayers = cmp.Or(r.MinPlayers, min(2, r.MaxPlayers))
	switch {
	case r.MaxPlayers < 1 || r.MaxPlayers > api.MaxSeats:
		return refuse(api.Malformed, "max_players must be 1 to %d", api.MaxSeats)
	case r.MinPlayers < 1 || r.MinPlayers > r.MaxPlayers:
		return refuse(api.Malformed, "min_players must be 1 to max_players, which is %d", r.MaxPlayers)
	case r.Teams < 0 || r.Teams > 0 && r.MaxPlayers%r.Teams != 0:
		return refuse(api.Malformed, "teams must divide max_players, which is %d", r.MaxPlayers)
	case r.OwnerHosts && !r.Hosted:
		return refuse(api.Malformed, "owner_hosts is for a room that is hosted")
	case len(r.Settings) > api.MaxSettings:
		return refuse(api.Malformed, "a room has at most %d settings", api.MaxSettings)
	}
	err := cmp.Or(checkText("the room's name", r.Name, api.MaxLabel), checkText("the mode", r.Mode, api.MaxLabel),
		checkText("the region", r.Region, api.MaxLabel), checkText("sync", r.Sync, api.MaxLabel), checkSync(r.Sync),
		cfg.checkHosted(r.Hosted, r.RelayOnly, r.Mesh, r.Sync, r.MaxPlayers))
	for key, value := range r.Settings {
		err = cmp.Or(err, checkText("a setting's key", key, api.MaxLabel), checkText("a setting's value", value, maxSettingValue))
	}
	return err
}

func (t *txn) createRoom(me *account, in api.NewRoom) error {
	build, err := joinBuild(in.Build)
	if err = cmp.Or(err, t.cfg.completeRules(&in.Rules), checkHosting(in.Rules.Hosted, in.NoHosting), t.checkBanned(me.id, in.Build.Game)); err != nil {
		return err
	}
	if own, ok := t.room(me.room); ok && own.owner == me.id && own.build == build && toJSON(own.rules) == toJSON(in.Rules) {
		return nil
	}
	r := room{code: t.newCode(), owner: me.id, build: build, rules: in.Rules}
	t.Exec(`INSERT INTO rooms VALUES ($1, $2, $3, $4, NULL, $5, $6, $7, $8, $9, $10, $11)`, r.code, me.id, build, toJSON(r.rules),
		flag(r.rules.Public), in.Build.Game, in.Build.Version, r.rules.Mode, r.rules.Region, strings.ToLower(r.rules.Name), r.rules.MaxPlayers)
	if r.rules.Hosted {
		return t.enterRoom(me, r)
	}
	return cmp.Or(t.checkServed(build), t.checkRegion(in.Build.Game, r.rules.Region), t.enterRoom(me, r))
}

func (t *txn) joinRoom(me *account, in api.Code) error {
	code, err := readCode(in.Code)
	build, buildErr := joinBuild(in.Build)
	if err = cmp.Or(err, buildErr, t.checkBanned(me.id, in.Build.Game)); err != nil {
		return err
	}
	r, ok := t.room(code)
	if !ok {
		return refuse(api.NotFound, "no room has the code %s", code)
	}
	if err := cmp.Or(sameBuild("the room", r.build, build), checkHosting(r.rules.Hosted, in.NoHosting)); err != nil || me.room == code {
		return err
	}
	return t.enterRoom(me, r)
}

// taken counts the members of each team.
func taken(members []account, teams int) []int {
	counts := make([]int, teams)
	for _, m := range members {
		counts[m.team-1]++
	}
	return counts
}

// enterRoom seats a player's party on the emptiest team, and what does not fit there on the next.
func (t *txn) enterRoom(me *account, r room) error {
	coming, err := t.following(me, r.build, r.code)
	if err = cmp.Or(err, t.checkVouched("a room", t.cfg.Accounts, coming)); err != nil {
		return err
	}
	members := t.accounts(byRoom, r.code)
	if free := r.rules.MaxPlayers - len(members); len(coming) > free {
		return refuse(api.Full, "the room has %d free seats, and %d are needed", free, len(coming))
	}
	teams, size := r.shape()
	counts, team := taken(members, teams), -1
	for _, m := range coming {
		if err := t.checkKicked(&m, r.code); err != nil {
			return err
		}
		if team < 0 || counts[team] == size {
			team = slices.Index(counts, slices.Min(counts))
		}
		counts[team]++
		t.change(byID, m.id, `room = $3, team = $4, ready = 0, entered = $2, notice = '',`, r.code, team+1)
	}
	t.change(byRoom, r.code, ``)
	return nil
}

func (t *txn) setSeat(me *account, in api.Seat) error {
	r, ok := t.room(me.room)
	if !ok {
		return refuse(api.NotFound, "the player is in no room")
	}
	if m, ok := t.match(me.playing); ok && t.begunFor(m, me) {
		return refuse(api.Busy, "the player is in a match")
	} else if ok { // it is starting, perhaps by this very request, sent before
		return nil
	}
	teams, size := r.shape()
	switch team := cmp.Or(in.Team, me.team); {
	case team == me.team && in.Ready == me.ready && me.notice == "":
		return nil
	case team < 1 || team > teams:
		return refuse(api.Malformed, "team must be 1 to %d", teams)
	case team != me.team && taken(t.accounts(byRoom, r.code), teams)[team-1] >= size:
		return refuse(api.Full, "team %d is full", team)
	default:
		me.team = team
	}
	t.appear(me.id)
	t.change(byID, me.id, `team = $3, ready = $4, notice = '',`, me.team, flag(in.Ready && r.playing == ""))
	t.change(byRoom, r.code, ``)
	if m, ok := t.match(r.playing); ok && in.Ready {
		if free := t.openSeats(m); len(free) == 0 || free[me.team-1] == 0 {
			return refuse(api.Full, "the match has no seat for a latecomer on team %d", me.team)
		}
		t.seat(m, me, me.team, 0)
	}
	t.startIfReady(r)
	return nil
}

func (t *txn) startIfReady(r room) {
	members := t.accounts(byRoom, r.code)
	if r.playing != "" || len(members) < r.rules.MinPlayers || slices.ContainsFunc(members, func(m account) bool { return !m.ready }) {
		return
	}
	teams, size := r.shape()
	m := match{build: r.build, mode: r.rules.Mode, region: r.rules.Region, terms: terms{
		Room: true, Sync: r.rules.Sync, Settings: r.rules.Settings, Teams: teams, TeamSize: size,
		Hosted: r.rules.Hosted, RelayOnly: r.rules.RelayOnly, Mesh: r.rules.Mesh,
	}}
	if r.rules.OwnerHosts {
		m.terms.Owner = r.owner
	}
	m = t.createMatch(m)
	for _, member := range members {
		t.seat(m, &member, member.team, 0)
	}
	t.Exec(`UPDATE rooms SET playing = $2 WHERE code = $1`, r.code, m.id)
}

// leaveRoom also leaves the room's match.
func (t *txn) leaveRoom(me *account) {
	r, ok := t.room(me.room)
	if !ok {
		return
	}
	t.change(byID, me.id, `room = NULL, team = 0, ready = 0,`)
	t.change(byRoom, r.code, ``)
	t.leaveMatch(me)
	rest := t.accounts(byRoom, r.code)
	if len(rest) == 0 {
		t.Exec(`DELETE FROM rooms WHERE code = $1`, r.code)
		t.Exec(`DELETE FROM kicks WHERE code = $1`, r.code)
		return
	}
	t.Exec(`UPDATE rooms SET owner = $3 WHERE code = $1 AND owner = $2`, r.code, me.id, rest[0].id)
	r, _ = t.room(r.code)
	t.startIfReady(r)
}

func (t *txn) kickFromRoom(me *account, in api.Who) error {
	if r, _ := t.room(me.room); r.owner != me.id {
		return refuse(api.Forbidden, "only a room's owner may remove a member")
	}
	return t.kick(me, byRoom, me.room, in.Account, t.leaveRoom)
}

var likeEscaper = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)

func (l *Lobby) listRooms(r *http.Request, _ none) (api.Rooms, error) {
	q := query{r: r}
	game, version, mode, region, after := q.needed("game"), q.text("version"), q.text("mode"), q.text("region"), q.text("after")
	name, limit, open := "%"+likeEscaper.Replace(strings.ToLower(q.text("name")))+"%", q.number("limit", api.MaxPage, 1, api.MaxPage), q.yes("open")
	if q.err != nil {
		return api.Rooms{}, q.err
	}
	type row struct {
		api.Room
		build, rules string
	}
	return read(r.Context(), l, func(t *txn) (api.Rooms, error) {
		rooms := []api.Room{}
		for _, found := range store.All(t.Tx, func(r *row) []any { return []any{&r.Code, &r.build, &r.rules, &r.Playing, &r.Players} }, `
			SELECT code, build, rules, playing IS NOT NULL, players
			FROM (SELECT rooms.*, (SELECT COUNT(*) FROM accounts WHERE room = code) AS players FROM rooms) AS counted
			WHERE public = 1 AND game = $1 AND $2 IN ('', version) AND $3 IN ('', mode) AND $4 IN ('', region) AND folded LIKE $5 ESCAPE '!'
				AND code > $6 AND players + $7 <= seats
			ORDER BY code LIMIT $8`, game, version, mode, region, name, after, flag(open), limit+1) {
			found.Build, found.Rules = splitBuild(found.build), fromJSON[api.RoomRules](t, found.rules)
			rooms = append(rooms, found.Room)
		}
		rooms, next := pageOf(rooms, limit, func(r api.Room) string { return r.Code })
		return api.Rooms{Rooms: rooms, Next: next}, nil
	})
}
