package lab

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// Cheat is a way in which the last player misbehaves. The zero Cheat is none.
// docs/fair-play.md says how each is played and judged.
type Cheat string

// The cheats. CheatSpeed, CheatTeleport and CheatFlood first play the match
// honestly, to compare with, so hooks run for more than one.
const (
	CheatSpeed      Cheat = "speed"       // runs its clock fast, and sends extra inputs
	CheatTeleport   Cheat = "teleport"    // lies about where it has moved to
	CheatTamper     Cheat = "tamper"      // alters packets
	CheatReplay     Cheat = "replay"      // repeats packets
	CheatDropDamage Cheat = "drop-damage" // discards the packets that hurt it
	CheatWallhack   Cheat = "wallhack"    // reads all that it was sent
	CheatFakeLag    Cheat = "fake-lag"    // shoots into the past
	CheatBadCommand Cheat = "bad-command" // sends what breaks the tags or the rules
	CheatFlood      Cheat = "flood"       // sends commands and messages far too fast
	CheatLookAhead  Cheat = "look-ahead"  // waits for the others' inputs before choosing its own
	CheatEquivocate Cheat = "equivocate"  // tells peers other inputs than the host, or breaks its commitments
	CheatAimbot     Cheat = "aimbot"      // aims perfectly
)

// schemes makes each cheat's, or says why the match does not suit it.
var schemes = map[Cheat]func(*cheater) (scheme, error){
	CheatSpeed: speed, CheatTeleport: teleport, CheatTamper: tamper, CheatReplay: replayPackets, CheatDropDamage: dropDamage,
	CheatWallhack: wallhack, CheatFakeLag: fakeLag, CheatBadCommand: badCommand, CheatFlood: flood, CheatAimbot: aimbot,
	CheatLookAhead: lookAhead, CheatEquivocate: equivocate,
}

// shortestCheat is the least that a run with a cheat lasts.
const shortestCheat = 30 * time.Second

// scheme is how one cheat is played and judged. Only verdict is required.
type scheme struct {
	// These are the cheater's, and run only while it is cheating.

	// look runs in each frame before the bot, and play after it.
	look func(view *state.World)
	play func(input state.Ref)
	// step stands in for the game's Step on the cheater's machine.
	step func(w *state.World, honest func())
	// write stands in for the sending of each encrypted datagram.
	write func(data []byte, send func([]byte))

	// These are the judge's, who stands at the host and trusts none of its defences.

	// start follows the Start hook.
	start                 func(w *state.World) error
	beforeStep, afterTick func(w *state.World)
	// sent hears of each packet that the cheater's client hands to a link, and
	// taken of each that the host's transport passes on as the cheater's.
	sent, taken func(payload []byte)

	// rehearsal has the match played once without cheating first, under the same judge, and hears the report.
	rehearsal func(control *Report) error
	// trial, if set by then, has it played once more with the cheating, before the run that is reported.
	trial   func()
	verdict func(r *Report) verdict
	// untried says which way of cheating got no chance and why, or nothing.
	untried func(r *Report) string
}

// Outcome is what came of a Cheat.
type Outcome string

// The outcomes.
const (
	Prevented Outcome = "prevented" // the cheater gained nothing
	Detected  Outcome = "detected"  // it worked, and an outlier, an equivocation or a game's own violation names the cheater alone
	Succeeded Outcome = "succeeded"
)

// CheatReport is how a cheater fared.
type CheatReport struct {
	Name    Cheat   `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Evidence is what the outcome rests on, in a sentence.
	Evidence string `json:"evidence"`
	// HonestFlagged counts the other players who had a violation.
	HonestFlagged int `json:"honest_flagged"`
	// Removals counts the times that the host ended the cheater's session. It
	// comes back each time, unless it is banned.
	Removals int `json:"removals"`
}

// checkCheat also completes the options that a cheat needs.
func checkCheat[S any](opts *Options[S]) error {
	switch {
	case opts.Cheat == "":
		return nil
	case schemes[opts.Cheat] == nil:
		var names []string
		for _, name := range slices.Sorted(maps.Keys(schemes)) {
			names = append(names, string(name))
		}
		return fmt.Errorf("unknown cheat %q; use one of %s", opts.Cheat, strings.Join(names, ", "))
	case opts.Players < 2:
		return errors.New("a cheat is judged against honest play; use at least 2 players")
	case opts.Fault != "" || opts.Migrate:
		return errors.New("a fault or a migration would blur what the cheat did; leave one of them out")
	}
	if opts.For != 0 {
		opts.For = max(opts.For, shortestCheat)
	}
	if opts.Sync == sametick.Lockstep && (opts.Cheat == CheatLookAhead || opts.Cheat == CheatEquivocate) {
		opts.Turns.CommitReveal = true
	}
	if opts.Cheat == CheatFlood && opts.Hooks.Message == nil {
		opts.Hooks.Message = func(*S, sametick.Message, func(sametick.Message) error) bool { return true }
	}
	return nil
}

// playCheat runs a match with a cheater, after a rehearsal if its scheme has one.
func playCheat[S, I any](game *sametick.Game[S, I], opts *Options[S], l links) (r *Report, err error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	// A scheme is made before its match, and may read only this much of it.
	outline := &match{rules: rules, sync: opts.Sync, topology: cmp.Or(opts.Topology, Dedicated), seed: opts.Seed, maxRewind: opts.MaxRewind}
	c := &cheater{name: opts.Cheat, knowledge: bindCheats(game.Cheats), match: outline}
	quiet := *opts
	quiet.Capture, quiet.Record, quiet.Itemise = nil, nil, false
	if c.scheme, err = schemes[c.name](c); err == nil && c.rehearsal != nil {
		if tell := opts.Progress; tell != nil {
			quiet.Progress, opts.Progress = func(share float64) { tell(share / 2) }, func(share float64) { tell(0.5 + share/2) }
		}
		c.rehearsing = true
		if r, err = play(game, &quiet, l, c); err != nil {
			return nil, err
		}
		c.rehearsing, err = false, c.rehearsal(r)
	}
	if quiet.Progress = nil; err == nil && c.trial != nil {
		if _, err = play(game, &quiet, l, c); err != nil {
			return nil, err
		}
		c.trial()
	}
	if err != nil {
		return nil, fmt.Errorf("the cheat %s cannot be tried on %q: %w", c.name, game.Name, err)
	}
	if r, err = play(game, opts, l, c); err == nil {
		r.Cheat, err = c.report(r)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}
