//go:build linux

package main

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// soldier has padding, as most rows do, which a hash must leave out.
type soldier struct {
	Pos, Vel fixed.Vec2
	Target   sametick.Entity
	Reload   uint16
	Health   uint8
}

var soldierSize = int(reflect.TypeFor[soldier]().Size())

type army struct {
	Score    [8]int
	Level    [1 << 20]uint8 `net:"const"`
	Soldiers sametick.Table[soldier]
}

// script is what a tick does to a table of n rows.
type script struct {
	name string
	// moves is how many rows move, from the first on.
	moves func(n int) int
	// dies says whether row i makes way for a new one.
	dies func(i, n int) bool
}

func everyRow(n int) int  { return n }
func never(_, _ int) bool { return false }

var scripts = []script{
	{"moving", everyRow, never},
	{"resting", func(n int) int { return n / 100 }, never},
	{"shooting", everyRow, func(i, n int) bool { return i >= n-n/10 && i%10 == 0 }},
	{"churning", everyRow, func(i, _ int) bool { return i%100 == 0 }},
}

type operation int

const (
	plainSave operation = iota
	plainRestore
	save
	restore
	hash
	hashAfter
	blend
	operations
)

// lap is the µs of each operation.
type lap [operations]float64

// battle plays one script on Worlds, and on plain slices of the same rows.
type battle struct {
	script
	live, view *state.World
	army       *army
	frames     [ringFrames]*state.World

	plain       []soldier
	plainFrames [ringFrames][]soldier

	ticks int
	err   error
}

func newBattle(script script, rows int) (*battle, error) {
	plan, err := state.Compile[army, struct{}]()
	if err != nil {
		return nil, err
	}
	b := &battle{script: script}
	b.live, b.army = state.NewWorld[army](plan, state.Deciding)
	b.view, _ = state.NewWorld[army](plan, state.Viewing)
	for i := range b.army.Level {
		b.army.Level[i] = uint8(i)
	}
	for p := range state.Player(len(b.army.Score)) {
		b.live.Enter(state.Seat{Player: p + 1})
	}
	for i := range rows {
		b.plain = append(b.plain, recruit(i))
		b.army.Soldiers.Spawn(sametick.Player(1+i%len(b.army.Score)), recruit(i))
	}
	b.live.Settle()
	b.err = b.live.Freeze()
	for i := range b.frames {
		b.frames[i], _ = state.NewWorld[army](plan, state.Deciding)
		b.note(b.frames[i].CopyFrom(b.live))
		b.plainFrames[i] = append(b.plainFrames[i], b.plain...)
	}
	for range 2 * ringFrames {
		b.tick(func(_ operation, do func()) { do() })
	}
	return b, b.err
}

func recruit(i int) soldier {
	return soldier{Pos: fixed.Vec2{X: fixed.Num(i) << 28}, Vel: fixed.Vec2{X: fixed.Half, Y: fixed.Num(i)}, Health: 100}
}

func (b *battle) note(err error) { b.err = cmp.Or(b.err, err) }

// tick steps and saves, guesses a tick further, and restores. The plain slices
// go through the same, so that each copy finds the caches as its rival does.
func (b *battle) tick(timed func(op operation, do func())) {
	b.ticks++
	slot := b.ticks % ringFrames
	frame, previous := b.frames[slot], b.frames[(b.ticks-1)%ringFrames]

	b.stepPlain()
	timed(plainSave, func() { copy(b.plainFrames[slot], b.plain) })
	b.stepPlain()
	timed(plainRestore, func() { copy(b.plain, b.plainFrames[slot]) })

	b.step()
	timed(save, func() { b.note(frame.CopyFrom(b.live)) })
	b.step()
	timed(restore, func() { b.note(b.live.CopyFrom(frame)) })

	var restored, saved uint64
	timed(hash, func() { restored = b.live.Hash() })
	timed(hashAfter, func() { saved = frame.HashAfter(previous) })
	if restored != saved || b.live.Tick != uint64(b.ticks) {
		b.note(errors.New("the restored World is not the one that was saved"))
	}
	timed(blend, func() { b.note(b.view.ShowBetween(previous, frame, 0.4)) })
}

func (s *soldier) march() { s.Pos, s.Reload = s.Pos.Add(s.Vel), s.Reload+1 }

func (b *battle) stepPlain() {
	for i := range b.plain[:b.moves(len(b.plain))] {
		b.plain[i].march()
	}
}

func (b *battle) step() {
	b.live.EndTick()
	b.live.Tick++
	table, n, i := &b.army.Soldiers, len(b.plain), 0
	moves := b.moves(n)
	for id, s := range table.All() {
		if s.march(); b.dies(i, n) {
			table.Spawn(table.Owner(id), recruit(i+b.ticks))
			table.Remove(id)
		}
		if i++; i == moves {
			break
		}
	}
	b.army.Score[0]++
	b.live.Settle()
}
