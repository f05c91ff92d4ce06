package codec

import "slices"

// Models are the odds that one link's messages are coded with. A message names
// one of the two. If it also learns, its result replaces the other, which the
// sender uses once it knows that the message has arrived.
type Models [2]Model

// NewModels starts both from m.
func NewModels(m Model) Models { return Models{slices.Clone(m), slices.Clone(m)} }

// Open returns the model to code a message with.
func (m *Models) Open(which uint64, learn bool) Model {
	if learn {
		copy(m[which^1], m[which])
		return m[which^1]
	}
	return m[which]
}
