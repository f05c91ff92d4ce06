// Package meter is how the core tells the lab what its bytes are for.
package meter

// Meter hears of what one side of a connection sends. Outside the lab it is nil.
type Meter interface {
	// Packet gives the bytes of one, and how many of those are an update's,
	// reliable data that is sent for the first time, and reliable data that is sent again.
	Packet(size, update, fresh, repeated int)
	// Message gives the bits of an event or a command, in reliable data or else in an update.
	Message(kind Kind, field, bits int, reliable bool)

	// Draft starts an update, in place of any that has not been kept.
	Draft()
	// Row gives the bits that a part of a table has in the draft: a word, or one
	// of the parts below. The table after the last is the global fields.
	Row(table, part int, bits float64)
	// Keep says that the draft is sent.
	Keep()
}

// Kind is what a message is.
type Kind uint8

// The kinds.
const (
	Event   Kind = 0
	Command Kind = 1
)

// The parts of a table beside the words of its rows.
const (
	Listing = -1 // which rows are there, and how each is coded
	Whole   = -2 // rows that have no baseline
	Blobs   = -3
)
