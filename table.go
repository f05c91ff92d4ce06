package sametick

import (
	"iter"
	"strconv"

	"github.com/sametick/sametick/internal/state"
)

// Entity names a row. It is unique across tables and never reused, and the
// zero Entity names none. It may be compared, used as a map key, and kept in
// the State as a reference.
//
// A row that is loaded, or spawned after *s = State{}, gets its lasting Entity
// when that Step or hook returns. References in the State and in events follow.
type Entity struct{ id state.ID }

// Key is a number for the row that every peer agrees on, for Tick.Rand.
func (e Entity) Key() uint64 { return e.id.Key() }

// String gives a short name for logs.
func (e Entity) String() string { return "#" + strconv.FormatUint(e.id.Key(), 36) }

// Table holds rows of type T, each with an Entity and an owner. The zero Table
// is empty and ready. Rows come in the same order on every peer, and pointers
// to them last until Step returns, or in a View until the next Update.
//
// Tag the field `net:"rewind"` for SeenBy, `net:"unpredicted"` if owners do not steer their rows, as in a
// scoreboard, and `net:"to=owner"` or
// `net:"to=host"` to keep whole rows from everyone else. Under Owners,
// `net:"by=host"` has the host decide the rows, whoever owns them.
type Table[T any] struct{ header state.Table[T] }

// Spawn adds a deep copy of row. The owner may be zero. A client that predicts
// drops the row when Step returns, and gets the host's a round trip later.
func (t *Table[T]) Spawn(owner Player, row T) Entity {
	return Entity{t.header.Spawn(state.Player(owner), false, 0, row)}
}

// SpawnPredicted is Spawn for a row that its owner's input causes, such as a
// rocket. The owner's client shows it at once, under the id that the host will
// give it. Rows of one owner in one tick need different keys; a row whose key
// is taken is spawned unpredicted.
//
// Under Snapshots, in a table tagged unpredicted, it is the same as Spawn.
// Under Owners, Spawn counts only on the host, and SpawnPredicted only on the
// peer that decides the owner's rows.
func (t *Table[T]) SpawnPredicted(owner Player, key uint8, row T) Entity {
	return Entity{t.header.Spawn(state.Player(owner), true, key, row)}
}

// Remove takes a row out, if it is there.
func (t *Table[T]) Remove(id Entity) { t.header.Remove(id.id) }

// Len is the number of rows that this peer has.
func (t *Table[T]) Len() int { return t.header.Len() }

// Get returns a row, or nil if this peer does not have it.
func (t *Table[T]) Get(id Entity) *T { return t.header.Get(id.id) }

// Removed tells why a row is absent: true if it is gone for good, and false if
// it may only be out of this player's view. A client knows of the last 1,024
// rows that it saw removed from each table.
func (t *Table[T]) Removed(id Entity) bool { return t.header.Removed(id.id) }

// Owner returns a row's owner, or zero.
func (t *Table[T]) Owner(id Entity) Player { return Player(t.header.Owner(id.id)) }

// OwnedBy returns the first row that p owns, or nil. It searches the table.
func (t *Table[T]) OwnedBy(p Player) (Entity, *T) {
	id := t.header.OwnedBy(state.Player(p))
	return Entity{id}, t.header.Get(id)
}

// SetOwner gives a row to p. It keeps its Entity.
// Under Owners it counts on the peer that decides the row, and on the host.
func (t *Table[T]) SetOwner(id Entity, p Player) { t.header.SetOwner(id.id, state.Player(p)) }

// Touch gives p a row that nobody owns, or whose owner has left, and reports
// whether the row is p's and simulated here. Call it when something of p's
// strikes the row, and SetOwner(id, 0) when the row has come to rest.
//
// Under Owners it works only on p's own client, which moves the row from this
// moment. If the host then finds that another came first, the row is put back.
//
// Touch and Grab panic unless the row has a bool field tagged `net:"held"`.
func (t *Table[T]) Touch(id Entity, p Player) bool {
	return t.header.Claim(id.id, state.Player(p), false)
}

// Grab is Touch that also takes a row from its owner, unless the row is held.
// It sets the row's held field, which the holder clears to let go.
func (t *Table[T]) Grab(id Entity, p Player) bool {
	return t.header.Claim(id.id, state.Player(p), true)
}

// Teleport says that a row jumped on this tick, so that no View and no rewind
// shows it on the way.
func (t *Table[T]) Teleport(id Entity) { t.header.Teleport(id.id) }

// All yields every row that this peer has. A running loop skips rows that are
// spawned or removed during it.
func (t *Table[T]) All() iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) { t.walk(false, yield) }
}

// Simulated is All for the rows that this peer moves: every row on the host,
// and the predicted ones on a client. Under Owners each peer moves its own.
func (t *Table[T]) Simulated() iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) { t.walk(true, yield) }
}

func (t *Table[T]) walk(simulated bool, yield func(Entity, *T) bool) {
	cursor := t.header.Walk(simulated) // as a loop variable it would be copied for each row
	for {
		if id, row := cursor.Next(); row == nil || !yield(Entity{id}, row) {
			return
		}
	}
}

// SeenBy returns the table as p saw it when giving this tick's input: lag
// compensation. It blends only the rows that are read. Without the rewind tag,
// and outside Step, it is the table as it is now.
func (t *Table[T]) SeenBy(p Player) Seen[T] { return Seen[T]{t, p} }

// Seen is a read-only Table as one player saw it. It may hold rows that have
// since been removed, and fields kept from that player read as zero.
type Seen[T any] struct {
	table  *Table[T]
	viewer Player
}

// Get returns a copy of a row, if the player saw it.
func (s Seen[T]) Get(id Entity) (row T, ok bool) {
	if _, seen := s.table.header.Seen(state.Player(s.viewer), id.id); seen != nil {
		return *seen, true
	}
	return row, false
}

// Owner returns the owner of a row that the player saw, or zero.
func (s Seen[T]) Owner(id Entity) Player {
	meta, _ := s.table.header.Seen(state.Player(s.viewer), id.id)
	return Player(meta.Owner)
}

// All yields a copy of each row that the player saw.
func (s Seen[T]) All() iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) { s.walk(yield) }
}

func (s Seen[T]) walk(yield func(Entity, T) bool) {
	cursor := s.table.header.WalkSeen(state.Player(s.viewer))
	for {
		if id, row := cursor.Next(); row == nil || !yield(Entity{id}, *row) {
			return
		}
	}
}
