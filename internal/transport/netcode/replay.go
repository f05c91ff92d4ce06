package netcode

// replayWindowSize is how far behind the newest packet another may arrive.
const replayWindowSize = 1024

// replayWindow remembers which recent sequence numbers have arrived. The zero
// value has seen none.
type replayWindow struct {
	newest uint64
	bits   [replayWindowSize / 64]uint64
}

func (w *replayWindow) slot(sequence uint64) (word *uint64, mask uint64) {
	return &w.bits[sequence%replayWindowSize/64], 1 << (sequence % 64)
}

// fresh reports whether sequence is certain not to have been marked.
func (w *replayWindow) fresh(sequence uint64) bool {
	if sequence > w.newest {
		return true
	}
	word, mask := w.slot(sequence)
	return w.newest-sequence < replayWindowSize && *word&mask == 0
}

// mark records a fresh sequence, whose packet must have been authenticated.
func (w *replayWindow) mark(sequence uint64) {
	if sequence > w.newest {
		for back := range min(sequence-w.newest, replayWindowSize) {
			word, mask := w.slot(sequence - back)
			*word &^= mask
		}
		w.newest = sequence
	}
	word, mask := w.slot(sequence)
	*word |= mask
}
