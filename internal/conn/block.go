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

// appendMessage frames a message, compressed if that saves a sixteenth of it.
// scratch is memory to reuse, and is returned.
func appendMessage(stream, message, scratch []byte, flags uint64) (_, _ []byte) {
	if len(message) >= minCompressed {
		scratch = s2.Encode(scratch[:cap(scratch)], message)
		var prefix [binary.MaxVarintLen64]byte
		width := binary.PutUvarint(prefix[:], uint64(len(scratch)))
		if size := max(width+len(scratch), len(message)/maxExpansion+1); size <= len(message)*15/16 {
			stream = binary.AppendUvarint(stream, uint64(size)<<flagBits|flags|flagCompressed)
			stream = append(append(stream, prefix[:width]...), scratch...)
			return append(stream, make([]byte, size-width-len(scratch))...), kept(scratch)
		}
	}
	return append(binary.AppendUvarint(stream, uint64(len(message))<<flagBits|flags), message...), kept(scratch)
}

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
