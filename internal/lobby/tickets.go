//go:build !js

package lobby

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/sametick/sametick/internal/lobby/api"
)

// longestTrip is the most milliseconds that a round trip may be said to take.
const longestTrip = 60_000

func (l *Lobby) listQueues(r *http.Request, _ none) (api.Queues, error) {
	q, list := query{r: r}, api.Queues{Queues: []api.Queue{}}
	game := q.text("game")
	for i := range l.cfg.Queues {
		if queue := &l.cfg.Queues[i]; game == "" || l.cfg.queue(game, queue.Name) == queue {
			list.Queues = append(list.Queues, queue.Queue)
		}
	}
	return list, q.err
}

func checkTrips(trips map[string]int) (err error) {
	if len(trips) > api.MaxRegions {
		return refuse(api.Malformed, "a ticket has trips to at most %d regions", api.MaxRegions)
	}
	for region, ms := range trips {
		if err = cmp.Or(err, checkText("a region", region, api.MaxLabel)); ms < 0 || ms > longestTrip {
			err = refuse(api.Malformed, "a round trip must be 0 to %d ms", longestTrip)
		}
	}
	return err
}

func (t *txn) enqueue(me *account, in api.NewTicket) error {
	build, err := joinBuild(in.Build)
	if err = cmp.Or(err, checkText("the queue", in.Queue, api.MaxLabel), checkTrips(in.Trips), t.checkBanned(me.id, in.Build.Game)); err != nil {
		return err
	}
	q := t.cfg.queue(in.Build.Game, in.Queue)
	if q == nil {
		return refuse(api.NotFound, "the game %q has no queue %q", in.Build.Game, in.Queue)
	}
	if me.ticket != "" && t.Exists(`SELECT id FROM tickets WHERE id = $1 AND queue = $2 AND build = $3`, me.ticket, q.Name, build) {
		return nil
	}
	members, err := t.following(me, build, "")
	if !q.Hosted {
		err = cmp.Or(err, t.checkServed(build))
	}
	if err = cmp.Or(err, checkHosting(q.Hosted, in.NoHosting), t.checkVouched("the queue", q.Accounts, members)); err != nil {
		return err
	}
	if seats := q.Teams * q.TeamSize; len(members) > seats {
		return refuse(api.Full, "the party has %d players, and a match of %q has %d seats", len(members), q.Name, seats)
	}
	id, sum := strings.ToLower(rand.Text()), 0.0
	for _, m := range members {
		sum += t.rating(in.Build.Game, q.Name, m.id).Mu
		t.change(byID, m.id, `ticket = $3, notice = '',`, id)
	}
	t.Exec(`INSERT INTO tickets VALUES ($1, $2, $3, $4, $5, $6, $7)`, id, q.Name, build, len(members), sum/float64(len(members)), toJSON(in.Trips), t.now)
	return nil
}

// dequeue takes the ticket of the caller's whole party back.
func (t *txn) dequeue(me *account) {
	if me.ticket != "" {
		t.dropTicket(me.ticket, "a member of the party left the queue")
		t.change(byID, me.id, `notice = '',`)
	}
}

func (t *txn) dropTicket(id, notice string) {
	if id != "" {
		t.Exec(`DELETE FROM tickets WHERE id = $1`, id)
		t.change(byTicket, id, `ticket = NULL, notice = $3,`, notice)
	}
}
