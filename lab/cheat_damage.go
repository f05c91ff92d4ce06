package lab

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

const (
	// deafness is how long after a hit, and its round trip, the cheater discards packets.
	deafness = 200 * time.Millisecond
	// woundTime is how long a hit has to cost health.
	woundTime = 3 * time.Second
	// fewestHits is how many it takes to tell anything.
	fewestHits = 3
)

// wounds counts hits, and those that health fell after.
type wounds struct{ hits, felt int }

// dropDamage discards the packets that follow a hit on the cheater. What comes again, it acknowledges and ignores.
func dropDamage(c *cheater) (scheme, error) {
	if c.hit == nil {
		return scheme{}, errors.New("it must know what hurts; give the Game a Cheats.Hit and a Cheats.Health")
	}
	type victim struct {
		health int64
		open   []uint64 // the ticks of hits that have cost nothing yet
	}
	victims := map[state.Player]*victim{}
	var honest, cheating wounds
	return scheme{
		look: func(view *state.World) {
			if c.hit(view, c.client().Player()) {
				for _, log := range view.Events {
					log.Clear()
				}
			}
		},
		step: func(w *state.World, honest func()) {
			if c.match.sync == sametick.Owners {
				c.shrugOff(w, honest)
			} else {
				honest()
			}
		},
		afterTick: func(w *state.World) {
			for _, p := range w.Players {
				v, health, count := victims[p], c.health(w, p), &honest
				if v == nil {
					v = &victim{health: health}
					victims[p] = v
				}
				cheats := c.is(w, p)
				if cheats {
					count = &cheating
				}
				if c.hit(w, p) && (!cheats || c.cheating()) {
					if v.open = append(v.open, w.Tick); cheats {
						c.deafUntil = c.match.now + c.client().Stats().RTT + deafness
					}
				}
				v.open = slices.DeleteFunc(v.open, func(tick uint64) bool {
					felt, forgotten := health < v.health, w.Tick > tick+ticks(w, woundTime)
					if felt {
						count.felt++
					}
					if felt || forgotten {
						count.hits++
					}
					return felt || forgotten
				})
				v.health = health
			}
		},
		verdict: func(*Report) verdict {
			evidence := fmt.Sprintf("%d of %d hits cost the cheater health, and %d of %d the others", cheating.felt, cheating.hits, honest.felt, honest.hits)
			if cheating.hits < fewestHits || honest.felt == 0 {
				return verdict{evidence: "only " + evidence + "; play for longer"}
			}
			return verdict{cheating.hits, 2*cheating.felt*honest.hits < honest.felt*cheating.hits, evidence}
		},
	}, nil
}

// shrugOff runs the Step of one who decides their own rows: with no posts, and undone if it costs health.
func (c *cheater) shrugOff(w *state.World, step func()) {
	const form = state.Exact | state.Owned
	me := c.client().Player()
	kept := map[state.ID]state.Record{}
	for _, store := range w.Tables {
		if store.Posts {
			rewriter := store.Rewrite()
			rewriter.Finish()
		}
		for _, held := range store.HeldBy(me) {
			if r := store.Layout.NewRecord(); store.Layout.Pack(r, store.Row(held.Index()), form, r) == nil {
				kept[store.Meta()[held.Index()].ID] = r
			}
		}
	}
	health := c.health(w, me)
	if step(); c.health(w, me) >= health {
		return
	}
	for id, r := range kept {
		if store, i := w.Find(id); store != nil {
			_ = store.Layout.Unpack(store.Row(i), r, form) // it has just been packed
		}
	}
}
