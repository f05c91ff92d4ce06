package sametick

import "time"

// MaxLocal is the most players that share one session.
const MaxLocal = 4

// Turns are a host's options under the input models: Lockstep, Bucket and
// Rollback. The zero value works. docs/input-models.md has the details.
type Turns struct {
	// Window is how far a client guesses past the inputs that it has, under
	// Rollback. Zero means 200 ms, and the limit is a second.
	Window time.Duration
	// Patience is how long one player may hold up the others, under Lockstep and
	// Rollback. After that the match plays on without waiting, until they keep up
	// again. Zero means 3 s, and the limit is a minute.
	Patience time.Duration
	// MaxDelay is the most input delay that one player's link may bring on the
	// others. Zero means the limit, 1.5 s.
	MaxDelay time.Duration
	// FullSpeed keeps the match from slowing down for a slow machine.
	FullSpeed bool
	// CommitReveal has players commit to their inputs before any are revealed, so
	// that none can choose knowing the others'. It is for Lockstep only, and
	// lengthens the input delay, up to about threefold.
	CommitReveal bool
	// MaxSpectators is how many may watch, up to 4,096. They see the whole State.
	MaxSpectators int
	// WaiveSecrets lets a game run although it has secrets that every peer will
	// hold: fields tagged to=owner or to=host, or a Relevance function in a Game
	// that does not list its Models. It also applies under Owners, which keeps some.
	WaiveSecrets bool
	// DropDesynced ends the session of a client that has desynced, which would
	// otherwise take the host's State and play on.
	DropDesynced bool

	_ [0]func() // no ==, so that a field of any type can be added
}

// Desync says where a client's State first differed from the host's.
type Desync[S any] struct {
	// Player is the client's first, and zero for a spectator.
	Player Player
	// Tick is the first on which they differed, or the nearest after it that both still had.
	Tick uint64
	// Path names the first field that differs, as in Units[41].Pos.X. It is
	// empty if the difference could not be traced.
	Path string
	// Text adds the values, as in "Units[41].Pos.X: 3.25 here, 3.5 on player 2".
	Text string
	// Host and Client are the two States after Tick, which may be kept and saved.
	// A host has only the client's word for the second. If Path is empty, one may be nil.
	Host, Client *S
}
