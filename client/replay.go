package client

import (
	"io"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/replay"
	"github.com/sametick/sametick/internal/state"
)

// Errors of a Replay, to test with errors.Is. Their text goes on to say where and why.
var (
	// ErrNotReplay says that the file is something else, or of a newer format.
	ErrNotReplay = replay.ErrForeign
	// ErrDamaged says that part of the file fails its checksum or makes no sense.
	ErrDamaged = replay.ErrDamaged
	// ErrTruncated says that the recording was interrupted here, as by a crash.
	ErrTruncated = replay.ErrTruncated
	// ErrReadOnly says that a command or a message was sent into a replay.
	ErrReadOnly = replay.ErrReadOnly
	// ErrDiffers says that Verify's rerun parted from the replay, at a tick and a field.
	ErrDiffers = replay.ErrDiffers
	// ErrUnverifiable says why Verify cannot rerun the replay. It may also match
	// ErrWrongVersion or ErrWrongSchema.
	ErrUnverifiable = replay.ErrUnverifiable
)

// ReplayOptions are the options of OpenReplay.
type ReplayOptions struct {
	// Player is whom the Session gives as its own, for a camera to follow. Unless
	// it is zero, events that were private to other players are left out.
	Player sametick.Player

	_ [0]func() // no ==, so that a field of any type can be added
}

// Replay is a recorded match. Its Session shows it: Update ignores inputs, and
// until SeeAs the View has the host's whole State, secrets included, blended between ticks.
//
// At the end Update returns ErrEnded, or ErrTruncated if the recording was
// interrupted. Seek clears any error. One goroutine at a time uses a Replay.
type Replay[S, I any] struct {
	*Session[S, I]
	playback *playback
	rules    *model.Rules
}

// OpenReplay opens the size bytes of file at tick zero, ready to play. It reads
// from file as it plays and seeks, and does not close it. In a browser, hand it
// a bytes.Reader.
//
// The game must have the recorded one's Name. Its Version and Step do not
// matter, and its fields may differ as they may for Game.Load.
func OpenReplay[S, I any](game *sametick.Game[S, I], file io.ReaderAt, size int64, opts ReplayOptions) (*Replay[S, I], error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	p, err := openPlayback(rules, file, size, state.Player(opts.Player))
	if err != nil {
		return nil, err
	}
	s := &Session[S, I]{keeper: keeper{epoch: time.Now(), core: p, stop: make(chan struct{})}}
	return &Replay[S, I]{Session: s, playback: p, rules: rules}, nil
}

// Tick is the last tick that the View has reached.
func (r *Replay[S, I]) Tick() uint64 { return r.playback.Tick() }

// Ticks is the number of the replay's last tick.
func (r *Replay[S, I]) Ticks() uint64 { return r.playback.file.Ticks }

// Truncated reports that the recording was interrupted, so that the match may have gone on after Ticks.
func (r *Replay[S, I]) Truncated() bool { return r.playback.file.Truncated }

// Violations are the match's, in order, each with the Sanction that was carried out.
// Their texts are printable, and of Who they have only the Account and the Name.
func (r *Replay[S, I]) Violations() []sametick.Violation {
	return slices.Clone(r.playback.file.Violations)
}

// Seek makes the View the State after a tick, or after the last, at once. It
// brings no events, and play goes on from the next Update.
func (r *Replay[S, I]) Seek(tick uint64) error { return r.playback.Seek(tick) }

// SeeAs has the View show what a player was shown: only the rows and events that
// they were sent, without others' secrets, and with others where they saw them.
// Zero shows the host's whole State again. It then seeks to Tick.
//
// Part of this is rebuilt, with the game's Relevance: docs/replays.md says which.
func (r *Replay[S, I]) SeeAs(p sametick.Player) error { return r.playback.SeeAs(state.Player(p)) }

// SetPaused stops or restarts the play. Go on calling Update meanwhile.
func (r *Replay[S, I]) SetPaused(paused bool) { r.playback.Paused = paused }

// SetSpeed sets how many seconds of the match play in a second: above zero, and up to 1,000.
func (r *Replay[S, I]) SetSpeed(speed float64) error { return r.playback.SetSpeed(speed) }

// Verify reruns the recorded inputs through the game's Step, and compares the
// State, its hash and the events on every tick, up to the cut if there is one.
// It takes about as long as those Steps do, and leaves the View alone.
func (r *Replay[S, I]) Verify() error { return r.playback.file.Verify(r.rules) }
