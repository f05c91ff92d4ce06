// Package check looks for what keeps a game's Step from being deterministic.
//
// It plays a match with bots, and rolls back on every tick. It then plays the
// same inputs a second time, from a checkpoint, as a player who joins would.
package check

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Config describes a check. The caller has checked its numbers and filled in their
// defaults, except that a zero For plays a minute, or all of a shorter match.
type Config struct {
	Rules *model.Rules
	Hooks model.Hooks
	// NewBot is nil if the game has no Bot.
	NewBot   func(view *state.World, me state.Player, seed uint64) Bot
	Players  int
	For      time.Duration
	Seed     uint64
	TickRate int
	Settings map[string]string
	Depth    int // of the deepest rollback, in ticks
	// Memory is about how many bytes the first run may record before the second catches up.
	Memory int
	// Pause runs before the second run catches up.
	Pause func()
}

// Bot gives a tick's input.
type Bot func(elapsed time.Duration) state.Ref

// Result is what a check covered, and what it found.
type Result struct {
	Ticks, Steps, Joins, Leaves, Commands int
	// Finding is nil if every run agreed.
	Finding *Finding
}

// Finding is a difference. It ends a check as an error would.
type Finding struct {
	Tick             uint64
	Path, Text, Hint string
}

func (f *Finding) Error() string { return f.Text }

// defaultLength is how long a check plays, unless the match is shorter.
const defaultLength = time.Minute

type checker struct {
	Config
	Result
}

// Run checks a game. An error is a fault of another kind, such as a bad setting or a panic.
func Run(cfg Config) (Result, error) {
	c := &checker{Config: cfg}
	err := c.play()
	if found, ok := errors.AsType[*Finding](err); ok {
		c.Finding, err = found, nil
	}
	return c.Result, err
}

func (c *checker) play() error {
	host, err := c.start()
	if err != nil {
		return err
	}
	if c.For == 0 {
		c.For = min(defaultLength, cmp.Or(host.Length, defaultLength))
	}
	ticks := max(1, uint64(c.For.Seconds()*float64(c.TickRate)+0.5))
	players := c.newCast(host, ticks)
	first, err := c.newRun(host, 0)
	for err == nil && host.Tick < ticks && !host.Ended {
		err = c.stretch(first, players, ticks)
	}
	// A const field that was written explains any difference better.
	err = cmp.Or(host.CheckConstants(), err)
	players.stop(err == nil)
	return cmp.Or(err, players.hookErr)
}

// setUp runs Setup in a new World.
func (c *checker) setUp(seed uint64) (*model.World, error) {
	w := c.Rules.NewWorld(state.Deciding)
	w.TickRate = c.TickRate
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	if err := w.Start(rand.NewChaCha8(key), c.Settings, w.Setup); err != nil {
		return nil, err
	}
	return w, w.Check()
}

func (c *checker) start() (*model.World, error) {
	host, err := c.setUp(c.Seed)
	if err != nil {
		return nil, err
	}
	// An unsteady marshaler would otherwise pass for an unsteady Setup.
	if err := keep(c.Rules.NewWorld(state.Deciding), host); err != nil {
		return nil, err
	}
	twin, err := c.setUp(c.Seed)
	if err != nil {
		return nil, err
	}
	if d, differs := differentStates(host.World, twin.World); differs {
		return nil, newFinding(0, d, "after one Setup", "after another with the same seed", setupHint)
	}
	if err := c.Hooks.Start(twin.World); err != nil {
		return nil, fmt.Errorf("the Start hook: %w", err)
	}
	return twin, cmp.Or(twin.Freeze(), twin.Check())
}

// stretch plays on as far as memory allows, and then has a second run do the same.
func (c *checker) stretch(first *run, players *cast, ticks uint64) error {
	host := first.straight
	checkpoint, err := encode(host.World, nil)
	var turns []*turn
	for size := 0; err == nil && size < c.Memory && host.Tick < ticks && !host.Ended; {
		var t *turn
		if t, err = players.next(first.frame(host.Tick).World); err != nil {
			return err
		}
		c.Ticks++
		if err = first.lead(t); err == nil {
			turns, size = append(turns, t), size+t.size()
		}
	}
	if err != nil {
		return err
	}
	c.Pause()
	return c.repeat(checkpoint, turns)
}

func (c *checker) repeat(checkpoint []byte, turns []*turn) error {
	// Another match may be set up in the same process, and a client runs no Setup at all.
	_, _ = c.setUp(^c.Seed)
	joiner, recorded := c.Rules.NewWorld(state.Deciding), c.Rules.NewWorld(state.Deciding)
	if err := cmp.Or(apply(joiner.World, checkpoint), apply(recorded.World, checkpoint)); err != nil {
		return err
	}
	second, err := c.newRun(joiner, 1)
	for i := 0; i < len(turns) && err == nil; i++ {
		err = second.follow(turns[i], recorded.World)
	}
	return err
}

func encode(w, base *state.World) ([]byte, error) {
	var out wire.Writer
	err := w.WriteState(&out, base)
	return out.Bytes(), err
}

func apply(w *state.World, data []byte) error {
	r := wire.NewReader(data)
	return w.ReadState(&r)
}
