package replay

import (
	"encoding/binary"
	"math"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// cursor reads a block's body. After a fault it reads zeros, and err says so.
type cursor struct {
	in     []byte
	failed bool
}

func (c *cursor) fail() { c.in, c.failed = nil, true }

func (c *cursor) more() bool { return len(c.in) > 0 }

// err reports a fault, or input that is left over.
func (c *cursor) err() error {
	if c.failed || c.more() {
		return errMalformed
	}
	return nil
}

func (c *cursor) uvarint() uint64 {
	v, width := binary.Uvarint(c.in)
	if width <= 0 {
		c.fail()
		return 0
	}
	c.in = c.in[width:]
	return v
}

func (c *cursor) varint() int64 { return wire.Unzigzag(c.uvarint()) }

func (c *cursor) upTo(most uint64) uint64 {
	v := c.uvarint()
	if v > most {
		c.fail()
		return 0
	}
	return v
}

// index reads a place in a list of so many. After a fault there may be no such place.
func (c *cursor) index(count int) int {
	i := c.uvarint()
	if i >= uint64(count) {
		c.fail()
		return 0
	}
	return int(i)
}

// count reads the length of a list whose items each take at least a byte.
func (c *cursor) count() int { return int(c.upTo(uint64(min(len(c.in), maxListed)))) }

func (c *cursor) player() state.Player { return state.Player(c.upTo(math.MaxUint32)) }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.in)) {
		c.fail()
		return nil
	}
	b := c.in[:n:n]
	c.in = c.in[n:]
	return b
}

func (c *cursor) uint64() uint64 { return word(c.take(8), 0) }

func (c *cursor) bytes() []byte { return c.take(c.uvarint()) }

// short reads bytes that are to be copied.
func (c *cursor) short(most uint64) []byte { return c.take(c.upTo(most)) }

func appendBytes[T string | []byte](out []byte, b T) []byte {
	return append(binary.AppendUvarint(out, uint64(len(b))), b...)
}

func appendNumbers(out []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		out = binary.AppendUvarint(out, n)
	}
	return out
}
