package state

import (
	"fmt"
	"unsafe"
)

// constantsPerTick is how many bytes of const fields Check compares in a tick,
// on average: a large level is looked at only every so many ticks.
const constantsPerTick = 16 << 10

// Freeze fixes the const fields at their present values.
func (w *World) Freeze() error {
	w.frozen, w.sums.constant = true, sum{}
	return w.Plan.Const.Pack(w.constants, w.root, Exact|Hosted, w.constants)
}

// refillConstants gives back its value to each const field that has been zeroed.
func (w *World) refillConstants() {
	l := w.Plan.Const
	for i, v := range w.constants.Words {
		if l.words[i].load(w.root.p) == 0 {
			l.words[i].store(w.root.p, v)
		}
	}
	for i, data := range w.constants.Blobs {
		if b := &l.blobs[i]; data != "" && len(trimZeros(memory(unsafe.Add(w.root.p, b.offset), b.node.size))) == 0 {
			_ = b.decode(w.root.p, data, &l.scratch) // if this fails, Check finds the field changed
		}
	}
}

// CheckConstants is the part of Check that looks at const fields, without
// waiting for a large one's turn.
func (w *World) CheckConstants() error { return w.checkConstants(0) }

// checkConstants reports a const field that clients hold another value for.
func (w *World) checkConstants(tick uint64) error {
	l := w.Plan.Const
	if !w.frozen {
		return l.check(w.root)
	}
	for i, v := range w.constants.Words {
		if l.words[i].canonical(l.words[i].load(w.root.p)) != v {
			return constantChanged(l.paths[i])
		}
	}
	for i, data := range w.constants.Blobs {
		if tick%uint64(1+len(data)/constantsPerTick) != 0 {
			continue
		}
		if held, err := l.blobs[i].encode(w.root.p, &l.scratch); err != nil || held != data {
			return constantChanged(l.blobs[i].node.path)
		}
	}
	return nil
}

func constantChanged(path string) error {
	return fmt.Errorf("%s: a const field changed during the match; set it in Setup or the Start hook, or remove the tag", path)
}
