//go:build !js

package lobby

import (
	"math"
	"net/http"
	"slices"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/rating"
	"github.com/sametick/sametick/internal/lobby/store"
)

func (l *Lobby) postResult(r *http.Request, in api.Result) (none, error) {
	return none{}, l.write(r.Context(), func(t *txn) error {
		m, err := t.matchOf(in.Server, in.Match)
		if err != nil || m.state == over {
			return err
		}
		notice := ""
		if in.Void {
			notice = "the match was cut short"
		} else if m.rated {
			t.rate(m, judge(t.places(m.id), in))
		}
		t.release(m, over, notice)
		t.count(t.metrics.results)
		return nil
	})
}

// side is a team as it finished.
type side struct {
	rank     int // lower is better
	accounts []string
	leavers  map[string]bool
}

// last is a rank below any that a game gives.
const last = math.MaxInt32

// judge ranks the teams. A team's rank is that of its best member who stayed.
func judge(places []api.Place, result api.Result) []*side {
	ranks, leftAt := map[int]int{}, map[int]int{}
	for _, r := range result.Ranks {
		ranks[r.Place] = min(r.Rank, last-2)
	}
	for i, number := range result.Left {
		leftAt[number] = i + 1
	}
	// One who was sent to the match too late to play has no part in its result.
	places = slices.DeleteFunc(places, func(p api.Place) bool {
		_, ranked := ranks[p.Number]
		return !ranked && leftAt[p.Number] == 0 && !p.Left
	})
	if len(ranks) == 0 {
		outlast(places, leftAt, ranks)
	}
	var sides []*side
	byTeam, seen := map[int]*side{}, map[string]bool{}
	for _, p := range places {
		rank, ranked := ranks[p.Number]
		if seen[p.Account] { // they left, which counts, and were seated again
			continue
		}
		s := byTeam[p.Team]
		if s == nil {
			s = &side{rank: last - 1, leavers: map[string]bool{}}
			sides, byTeam[p.Team] = append(sides, s), s
		}
		if s.accounts, s.leavers[p.Account], seen[p.Account] = append(s.accounts, p.Account), !ranked, true; ranked {
			s.rank = min(s.rank, rank)
		}
	}
	return sides
}

// outlast gives first place to those who were still there when the last of the other teams had gone.
func outlast(places []api.Place, leftAt, ranks map[int]int) {
	for _, p := range places {
		if !slices.ContainsFunc(places, func(o api.Place) bool { return o.Team != p.Team && leftAt[o.Number] >= leftAt[p.Number] }) {
			ranks[p.Number] = 1
		}
	}
}

func (t *txn) rating(game, queue, account string) rating.Rating {
	r := rating.New()
	t.Row(`SELECT mu, sigma FROM ratings WHERE account = $1 AND game = $2 AND queue = $3`, account, game, queue).Into(&r.Mu, &r.Sigma)
	return r
}

// rate updates the ladder. A leaver is rated as if their team had come last.
func (t *txn) rate(m match, sides []*side) {
	if len(sides) < 2 {
		return
	}
	game, before, ranks := splitBuild(m.build).Game, make([][]rating.Rating, len(sides)), make([]int, len(sides))
	for i, s := range sides {
		for _, id := range s.accounts {
			before[i] = append(before[i], t.rating(game, m.mode, id))
		}
		ranks[i] = s.rank
	}
	after := rating.Rate(before, ranks, rating.Tau)
	for i, s := range sides {
		lastPlace := slices.Clone(ranks)
		lastPlace[i] = last
		for j, id := range s.accounts {
			r, won := after[i][j], s.rank == slices.Min(ranks) && s.rank < slices.Max(ranks)
			if s.leavers[id] {
				r, won = rating.Rate(before, lastPlace, rating.Tau)[i][j], false
			}
			t.Exec(`INSERT INTO ratings VALUES ($1, $2, $3, $4, $5, $6, 1, $7)
				ON CONFLICT (account, game, queue) DO UPDATE SET mu = $4, sigma = $5, score = $6, played = ratings.played + 1, won = ratings.won + $7`,
				game, m.mode, id, r.Mu, r.Sigma, r.Score(), flag(won))
		}
	}
}

func (t *txn) standings(rest string, args ...any) api.Ladder {
	all := store.All(t.Tx, func(s *api.Standing) []any {
		return []any{&s.Game, &s.Queue, &s.Account, &s.Name, &s.Score, &s.Mu, &s.Sigma, &s.Played, &s.Won}
	}, `SELECT game, queue, account, name, score, mu, sigma, played, won FROM ratings JOIN accounts ON id = account WHERE `+rest, args...)
	return api.Ladder{Standings: all}
}

// rank counts from 1, and equal scores share one.
func (t *txn) rank(s api.Standing) (rank int) {
	t.Row(`SELECT COUNT(*) + 1 FROM ratings WHERE game = $1 AND queue = $2 AND score > $3`, s.Game, s.Queue, s.Score).Into(&rank)
	return rank
}

func (l *Lobby) getLadder(r *http.Request, _ none) (api.Ladder, error) {
	q := query{r: r}
	game, queue, limit, offset := q.needed("game"), q.needed("queue"), q.number("limit", api.MaxPage, 1, api.MaxPage), q.number("offset", 0, 0, 100_000)
	if q.err != nil {
		return api.Ladder{}, q.err
	}
	return read(r.Context(), l, func(t *txn) (api.Ladder, error) {
		ladder := t.standings(`game = $1 AND queue = $2 ORDER BY score DESC, account LIMIT $3 OFFSET $4`, game, queue, limit, offset)
		for i := range ladder.Standings {
			switch s := &ladder.Standings[i]; {
			case i == 0:
				s.Rank = t.rank(*s)
			case s.Score == ladder.Standings[i-1].Score:
				s.Rank = ladder.Standings[i-1].Rank
			default:
				s.Rank = int(offset) + i + 1
			}
		}
		return ladder, nil
	})
}

func (l *Lobby) getRatings(r *http.Request, _ none) (api.Ladder, error) {
	return read(r.Context(), l, func(t *txn) (api.Ladder, error) {
		me, err := t.authenticate(bearer(r))
		if err != nil {
			return api.Ladder{}, err
		}
		ladder := t.standings(`account = $1 ORDER BY game, queue`, me.id)
		for i, s := range ladder.Standings {
			ladder.Standings[i].Rank = t.rank(s)
		}
		return ladder, nil
	})
}
