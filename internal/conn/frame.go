package conn

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/sametick/sametick/internal/wire"
)

// In a stream, a message is a varint of its length above these flags, and then its bytes.
const (
	flagUpdate     = 1
	flagCompressed = 2
	flagBits       = 2
)

const (
	// minCompressed is the size from which a message is worth compressing.
	minCompressed = 1024
	// maxExpansion bounds the work that a byte from the network can cause. A
	// message that shrinks further is padded.
	maxExpansion = 64
	// keptBuffer is the most memory that an idle stream holds on to.
	keptBuffer = 128 << 10
)

// Frame is a message as a stream carries it, so that one that goes to many is
// compressed once. The zero value is ready for Set.
type Frame struct {
	bytes, scratch []byte
	size           int // of the message
}

// Set frames a message in place of the last. It is compressed if that saves a sixteenth.
func (f *Frame) Set(message []byte) { f.set(message, 0) }

func (f *Frame) set(message []byte, flags uint64) {
	f.size, f.bytes = len(message), kept(f.bytes)
	if len(message) >= minCompressed {
		block := s2.Encode(f.scratch[:cap(f.scratch)], message)
		f.scratch = kept(block)
		var prefix [binary.MaxVarintLen64]byte
		width := binary.PutUvarint(prefix[:], uint64(len(block)))
		if size := max(width+len(block), len(message)/maxExpansion+1); size <= len(message)*15/16 {
			f.bytes = binary.AppendUvarint(f.bytes, uint64(size)<<flagBits|flags|flagCompressed)
			f.bytes = append(append(f.bytes, prefix[:width]...), block...)
			f.bytes = append(f.bytes, make([]byte, size-width-len(block))...)
			return
		}
	}
	f.bytes = append(binary.AppendUvarint(f.bytes, uint64(len(message))<<flagBits|flags), message...)
}

// Release lets go of a large message's memory.
func (f *Frame) Release() { f.bytes = kept(f.bytes) }

// shared reports that the Frame will never write to its bytes again.
func (f *Frame) shared() bool { return len(f.bytes) > keptBuffer }

// expand undoes the compression of a message of at most limit bytes, into scratch.
func expand(body, scratch []byte, limit int) ([]byte, error) {
	length, width := binary.Uvarint(body)
	if width <= 0 || length > uint64(len(body)-width) {
		return nil, wire.ErrMalformed
	}
	block := body[width : width+int(length)]
	size, err := s2.DecodedLen(block)
	switch {
	case err != nil || size == 0 || size/maxExpansion > len(body):
		return nil, wire.ErrMalformed
	case size > limit:
		return nil, fmt.Errorf("%w of %d bytes", ErrTooLarge, limit)
	}
	message, err := s2.Decode(slices.Grow(scratch[:0], size)[:size], block)
	if err != nil {
		return nil, wire.ErrMalformed
	}
	return message, nil
}

// kept lets go of an empty buffer that one large message has swollen.
func kept(buf []byte) []byte {
	if cap(buf) > keptBuffer {
		return nil
	}
	return buf[:0]
}
