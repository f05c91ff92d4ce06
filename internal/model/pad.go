package model

import "github.com/sametick/sametick/internal/state"

// maxQueuedPresses bounds the taps of one button that wait for a tick each.
const maxQueuedPresses = 4

// Pad turns a player's frames, at any rate, into one input for each tick, with
// no tap lost or doubled.
type Pad struct {
	layout  *state.Layout
	frame   state.Record // the input of the latest frame
	down    []bool       // by press: whether the button was down in it
	presses []int        // by press: taps that no tick has taken yet
	// The frame of the first such tap: a shot goes with the aim of its press.
	latched   state.Record
	isLatched bool
}

// NewPad makes one for inputs of a layout.
func NewPad(l *state.Layout) Pad {
	n := len(l.Presses())
	return Pad{layout: l, frame: l.NewRecord(), latched: l.NewRecord(), down: make([]bool, n), presses: make([]int, n)}
}

// Take takes a frame's input, and reports whether the next Give will use that frame whatever follows.
func (p *Pad) Take(input state.Ref) (latched bool) {
	p.layout.PackInput(p.frame, input)
	for i, word := range p.layout.Presses() {
		down := p.frame.Words[word] != 0
		if down && !p.down[i] {
			p.presses[i] = min(p.presses[i]+1, maxQueuedPresses)
			if !p.isLatched {
				p.latched.Set(p.frame)
				p.isLatched, latched = true, true
			}
		}
		p.down[i] = down
	}
	return latched
}

// Give sets dst to the next tick's input, and reports whether that is a latched frame's.
func (p *Pad) Give(dst state.Record) (latched bool) {
	if dst.Set(p.frame); p.isLatched {
		dst.Set(p.latched)
	}
	for i, word := range p.layout.Presses() {
		dst.Words[word] = int64(min(p.presses[i], 1))
		p.presses[i] = max(p.presses[i]-1, 0)
	}
	latched, p.isLatched = p.isLatched, false
	return latched
}

// Forget drops the taps that no tick has taken.
func (p *Pad) Forget() {
	clear(p.presses)
	p.isLatched = false
}
