package inputs

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// script is all that the host has told of the recent and the coming ticks. The
// host writes its tape through one, and each client reads the tape into another.
type script struct {
	plan  *state.Plan
	parts []*part // in order of player, with those who left lately
	cast  []*part // those of them who have not left, whom entries name by index
	notes []note  // in order of tick
	// closed is the newest tick to which nothing can be added.
	closed uint64
	// locked is the newest tick for which no more commitments count, under commit and reveal.
	locked uint64
	// sealing is the match's timing, for a client under commit and reveal, and otherwise nil.
	sealing *timing
	// highest is the highest player who joined before any tick that can still be run.
	highest state.Player
	clock   clock
	stamp   stamp
	size    int // about how many bytes it holds
}

// part is all that a script has of one player.
type part struct {
	player state.Player
	first  state.Player // of their session
	// They join on the tick from, and leave on the tick until.
	from, until uint64
	// awaited says that the match stops rather than go on without their input.
	awaited bool
	// told is what the host has said, which is final unless the player leaves first.
	told *track
	// seals are their session's, as far as the host has passed them on.
	seals []seal
}

// clock gives the match time by the host's own, and the input delay that it advises.
type clock struct {
	at, match time.Duration
	pace      int
	delay     time.Duration
	// way is the longest way to the host that the delay allows for, under rollback.
	// A player who is further away makes up the rest alone.
	way time.Duration
	// late is a player for whom the match is waiting, or zero.
	late state.Player
}

func (c clock) read(now time.Duration) time.Duration {
	return c.match + (now-c.at)*time.Duration(c.pace)/fullPace
}

func (c clock) write(w *wire.Writer) {
	for _, d := range [...]time.Duration{c.at, c.match, c.delay, c.way} {
		w.Wide(uint64(d / time.Millisecond))
	}
	w.Uint(uint64(fullPace - c.pace))
	w.Uint(uint64(c.late))
}

func readClock(r *wire.Reader) clock {
	const longest = 1 << 39 // milliseconds, which is 17 years
	at, match := r.Wide(), r.Wide()
	if at > longest || match > longest {
		r.Fail()
	}
	return clock{
		at: time.Duration(at) * time.Millisecond, match: time.Duration(match) * time.Millisecond,
		delay: readDelay(r), way: readDelay(r), pace: fullPace - r.Within(r.Uint(), fullPace-leastPace), late: state.Player(r.Uint()),
	}
}

func readDelay(r *wire.Reader) time.Duration {
	return time.Duration(r.Within(r.Wide(), int(session.MaxInputDelay/time.Millisecond))) * time.Millisecond
}

func findPart(parts []*part, p state.Player) (int, bool) {
	return slices.BinarySearchFunc(parts, p, func(a *part, p state.Player) int { return cmp.Compare(a.player, p) })
}

// playing returns the part of a player who has not left, or nil.
func (s *script) playing(p state.Player) *part {
	if i, ok := findPart(s.cast, p); ok {
		return s.cast[i]
	}
	return nil
}

// about starts an entry about a part.
func (s *script) about(t *tape, kind uint64, p *part) *wire.Writer {
	slot, _ := findPart(s.cast, p.player)
	w := t.entry(kind)
	w.Bits(uint64(slot), slotBits(len(s.cast)))
	return w
}

// add takes a note, and reports whether it makes sense.
func (s *script) add(n note) bool {
	if last := len(s.notes) - 1; n.tick <= s.closed || n.kind == noteCommand || last >= 0 && n.tick < s.notes[last].tick {
		return false
	}
	switch n.kind {
	case noteJoin:
		// A session's players join together, so the one before is of the same.
		p := &part{player: n.player, first: n.player, from: n.tick, until: math.MaxUint64, told: newTrack(s.plan)}
		if n.player <= s.highest || len(s.cast) >= MaxPlayers || n.field >= min(sametick.MaxLocal, len(s.cast)+1) ||
			len(s.parts) > 0 && n.player <= s.parts[len(s.parts)-1].player {
			return false
		}
		if p.told.newest = n.tick - 1; n.field > 0 {
			p.first = s.cast[len(s.cast)-n.field].player
		}
		s.parts, s.cast, s.size = append(s.parts, p), append(s.cast, p), s.size+partSize
	case noteLeave:
		i, ok := findPart(s.cast, n.player)
		if !ok || n.tick <= s.cast[i].from {
			return false
		}
		s.cast[i].until = n.tick
		s.cast = slices.Delete(s.cast, i, i+1)
	}
	s.notes, s.size = append(s.notes, n), s.size+n.size()
	return true
}

const partSize, sealSize = 512, 32

// entry implements entries, for a client.
func (s *script) entry(kind uint64, r *wire.Reader) {
	switch kind {
	case entryInput, entryCommand, entryStandIn, entryAwaited:
		slot := r.Within(r.Bits(slotBits(len(s.cast))), len(s.cast)-1)
		if !r.OK() {
			return
		}
		if p := s.cast[slot]; kind == entryAwaited {
			p.awaited = !p.awaited
		} else {
			s.size += p.told.read(kind, r, &s.stamp)
		}
	case entryLock:
		s.locked = s.stamp.read(r)
	case entrySealed:
		slot := r.Within(r.Bits(slotBits(len(s.cast))), len(s.cast)-1)
		if s.sealing == nil || !r.OK() {
			r.Fail()
			return
		}
		var passed seal
		passed.read(r, &s.stamp, *s.sealing)
		s.cast[slot].seals, s.size = append(s.cast[slot].seals, passed), s.size+sealSize
	case entryClock:
		s.clock = readClock(r)
	case entryNote:
		if n := readNote(r, &s.stamp); !r.OK() || !s.add(n) {
			r.Fail()
		}
	default:
		r.Fail()
	}
	if s.size > maxScript {
		r.Fail()
	}
}

// trim forgets what no tick after keep needs.
func (s *script) trim(keep uint64) {
	s.notes = notesAfter(s.notes, keep)
	s.size = notesSize(s.notes)
	s.parts = slices.DeleteFunc(s.parts, func(p *part) bool {
		if p.from <= keep {
			s.highest = max(s.highest, p.player)
		}
		p.told.trim(keep)
		p.seals = slices.DeleteFunc(p.seals, func(old seal) bool { return old.last <= keep })
		s.size += partSize + p.told.size() + sealSize*len(p.seals)
		return p.until <= keep
	})
}

// write encodes the script for a newcomer who starts after the closed tick.
func (s *script) write(w *wire.Writer) {
	highest := s.highest
	if len(s.parts) > 0 {
		highest = max(highest, s.parts[len(s.parts)-1].player)
	}
	w.Wide(s.closed)
	w.Wide(uint64(s.stamp))
	w.Wide(uint64(highest))
	s.clock.write(w)
	for _, p := range s.cast {
		w.Bool(true)
		w.Wide(uint64(p.player))
		w.Uint(uint64(p.player - p.first))
		w.Bool(p.awaited)
		p.told.writeAfter(w, s.closed)
	}
	w.Bool(false)
}

// read fills a new script with what write wrote.
func (s *script) read(r *wire.Reader) {
	s.closed, s.stamp, s.highest, s.clock = r.Wide(), stamp(r.Wide()), state.Player(r.Within(r.Wide(), 1<<31-1)), readClock(r)
	for last := state.Player(0); r.Bool(); last = s.cast[len(s.cast)-1].player {
		p := &part{player: state.Player(r.Within(r.Wide(), int(s.highest))), until: math.MaxUint64, told: newTrack(s.plan)}
		p.first, p.awaited = p.player-state.Player(r.Uint()), r.Bool()
		p.told.readAfter(r, s.closed)
		if s.parts, s.cast = append(s.parts, p), append(s.cast, p); p.player <= last || len(s.cast) > MaxPlayers {
			r.Fail()
		}
	}
	if s.closed > maxTick {
		r.Fail()
	}
}
