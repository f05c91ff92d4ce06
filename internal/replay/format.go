package replay

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"
)

// A file is magic, the format's version, and blocks.
const (
	magic   = "sametick replay\n"
	version = 1
	preface = len(magic) + 1
)

// The kinds of block.
const (
	headerBlock     = 'H'
	keyBlock        = 'K'
	ticksBlock      = 'T'
	violationsBlock = 'V'
	endBlock        = 'E'
)

// Limits of the format, which bound a reader's memory.
const (
	maxBlock      = 64 << 20 // bytes, before compression and after
	maxState      = 32 << 20 // bytes, with rowCost for each row
	maxSeats      = 4 << 20  // likewise
	rowCost       = 24
	maxBlockTicks = 1000
	maxListed     = 1 << 20 // items in one list of a tick, the header or the end
	maxName       = 1 << 10 // bytes in a player's name or account
)

// Errors to test with errors.Is.
var (
	ErrForeign      = errors.New("this is not a Sametick replay")
	ErrDamaged      = errors.New("the replay is damaged")
	ErrTruncated    = errors.New("the replay is cut off")
	ErrDiffers      = errors.New("the rerun differs from the replay")
	ErrUnverifiable = errors.New("the replay cannot be verified")
)

var errMalformed = errors.New("its contents are malformed")

// frame stands before each block's compressed body.
type frame struct {
	kind        byte
	tick        uint64 // the last that the file holds up to the end of this block
	packed, raw int
	sum         uint64 // of the compressed body
}

const frameSize = 1 + 8 + 4 + 4 + 8 + 4

func (f frame) put(dst []byte) {
	dst[0] = f.kind
	binary.LittleEndian.PutUint64(dst[1:], f.tick)
	binary.LittleEndian.PutUint32(dst[9:], uint32(f.packed))
	binary.LittleEndian.PutUint32(dst[13:], uint32(f.raw))
	binary.LittleEndian.PutUint64(dst[17:], f.sum)
	binary.LittleEndian.PutUint32(dst[25:], uint32(xxh3.Hash(dst[:25])))
}

func parseFrame(b []byte) (frame, error) {
	packed, raw := binary.LittleEndian.Uint32(b[9:]), binary.LittleEndian.Uint32(b[13:])
	switch {
	case uint32(xxh3.Hash(b[:25])) != binary.LittleEndian.Uint32(b[25:]):
		return frame{}, errors.New("its frame fails its checksum")
	case max(packed, raw) > maxBlock:
		return frame{}, fmt.Errorf("its %d bytes are past the limit of %d", max(packed, raw), maxBlock)
	}
	return frame{b[0], binary.LittleEndian.Uint64(b[1:]), int(packed), int(raw), binary.LittleEndian.Uint64(b[17:])}, nil
}

// The sections of a tick, in the order in which they are written.
const (
	seatsSection    = iota // a patch to the seats
	comingsSection         // who joined and who left
	commandsSection        // by field, and then in order
	spawnsSection          // the ids that hooks have used up
	beforeSection          // a patch: what was written since the last tick
	sightsSection          // what SeenBy told Step
	stepSection            // a patch: what Step wrote
	afterSection           // a patch: what was written after Step
	eventsSection          // by field, and then in order
	sections
)

// What a tick says of its Step.
const (
	stepRan     = 0
	stepSkipped = 1
	stepBlind   = 2 // it ran, and its sights were too many to keep
)

// When in its tick an event was emitted.
const (
	beforeStep = 0
	duringStep = 1
	afterStep  = 2
)

// tick is one tick's record.
type tick struct {
	number   uint64
	step     uint64
	hash     uint64
	sections [sections][]byte
}

func (t *tick) append(out []byte) []byte {
	out = binary.LittleEndian.AppendUint64(binary.AppendUvarint(out, t.step), t.hash)
	for _, section := range t.sections {
		out = appendBytes(out, section)
	}
	return out
}

func (t *tick) read(c *cursor) {
	t.step, t.hash = c.upTo(stepBlind), c.uint64()
	for i := range t.sections {
		t.sections[i] = c.bytes()
	}
}
