package sametick

import (
	"iter"

	"github.com/sametick/sametick/internal/state"
)

// Posts carries effects on rows, such as damage, to the peer that decides each
// row. A post is taken once, even if its row changes hands on the way. Short of
// that, one peer's posts to a row come in order. A row's posts are removed with it.
//
// Under Owners a post to another's row takes a trip through the host. Anywhere
// else it is there at once. Posts are part of the State until they are taken,
// and a View does not show them.
type Posts[T any] struct{ header state.Posts[T] }

// Post sends a deep copy of value to the row target. Like an event, it counts
// only on the peer that decides source. As either of them, the zero Entity
// stands for the global fields, which the host decides.
func (p *Posts[T]) Post(source, target Entity, value T) { p.header.Post(source.id, target.id, value) }

// Take removes and yields the posts that have reached the rows which this peer
// decides, each with its target. A running loop leaves new posts for the next.
// A client that predicts takes only what its own Step posted to predicted rows.
func (p *Posts[T]) Take() iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) { p.walk(yield) }
}

func (p *Posts[T]) walk(yield func(Entity, T) bool) {
	cursor := p.header.Walk(false)
	for {
		if target, value := p.header.Take(&cursor); value == nil || !yield(Entity{target}, *value) {
			return
		}
	}
}
