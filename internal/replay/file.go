package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// File is an open replay. One goroutine uses it.
type File struct {
	Header
	Ending
	Ticks uint64
	// Truncated says that the recording was never closed, so that the match may have gone on.
	Truncated  bool
	Violations []sametick.Violation

	in      io.ReaderAt
	size    int64
	keys    []place
	decoder *zstd.Decoder
	packed  []byte
}

// place is a block and where its frame starts.
type place struct {
	frame
	at int64
}

func (p place) end() int64 { return p.at + frameSize + int64(p.packed) }

var errChecksum = errors.New("its body fails its checksum")

// Open reads a replay's header, its violations and the frames of its blocks, and leaves the rest for later.
func Open(in io.ReaderAt, size int64) (*File, error) {
	f := &File{in: in, size: size}
	if err := f.checkPreface(); err != nil {
		return nil, err
	}
	var err error
	f.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlock), zstd.WithDecodeAllCapLimit(true))
	if err == nil {
		err = f.scan()
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) checkPreface() error {
	start := make([]byte, min(int64(preface), max(f.size, 0)))
	switch err := f.readAt(start, 0); {
	case err != nil:
		return err
	case len(start) == 0:
		return fmt.Errorf("%w: it is empty", ErrForeign)
	case !bytes.HasPrefix([]byte(magic), start[:min(len(start), len(magic))]):
		return ErrForeign
	case len(start) == preface && start[len(magic)] != version:
		return fmt.Errorf("%w of format %d, which this build reads: it has format %d; upgrade Sametick", ErrForeign, version, start[len(magic)])
	}
	return nil
}

func (f *File) readAt(dst []byte, at int64) error {
	if n, err := f.in.ReadAt(dst, at); n < len(dst) {
		return fmt.Errorf("reading the replay at byte %d: %w", at, cmp.Or(err, io.ErrUnexpectedEOF))
	}
	return nil
}

func damaged(at int64, tick uint64, cause error) error {
	return fmt.Errorf("%w in the block at byte %d, after tick %d: %w", ErrDamaged, at, tick, cause)
}

// scan walks the frames. A crash leaves the last block short or, if the machine
// stopped too, ending in zeros: either is a cut, and not damage.
func (f *File) scan() error {
	written, err := f.written()
	if err != nil {
		return err
	}
	var last place
	for at := int64(preface); at+frameSize <= written; at = last.end() {
		p, err := f.frameAt(at, last.tick)
		if err != nil {
			return err
		}
		if p.end() > written {
			if _, err := f.body(p, nil); p.end() > f.size || errors.Is(err, errChecksum) {
				break
			}
		}
		if err := f.list(p, last); err != nil {
			return err
		}
		last = p
	}
	if f.Ticks, f.Truncated = last.tick, last.kind != endBlock; len(f.keys) == 0 {
		return fmt.Errorf("%w before its first State, so there is nothing to play", ErrTruncated)
	}
	if !f.Truncated && written > last.end() {
		return damaged(last.end(), last.tick, errOrder)
	}
	return nil
}

// written is the size without the zeros at the end.
func (f *File) written() (int64, error) {
	tail := make([]byte, 4096)
	for end := f.size; end > 0; end -= int64(len(tail)) {
		tail = tail[:min(int64(len(tail)), end)]
		if err := f.readAt(tail, end-int64(len(tail))); err != nil {
			return 0, err
		}
		if kept := len(bytes.TrimRight(tail, "\x00")); kept > 0 {
			return end - int64(len(tail)-kept), nil
		}
	}
	return 0, nil
}

var errOrder = errors.New("it does not follow from the block before")

// list takes in a block that comes after last.
func (f *File) list(p, last place) (err error) {
	next := "TVKE"
	switch last.kind {
	case 0:
		next = "H"
	case headerBlock:
		next = "K"
	case keyBlock:
		next = "TVE"
	case endBlock:
		next = ""
	}
	ticks := p.tick - last.tick
	if !strings.Contains(next, string(p.kind)) || (ticks > 0) != (p.kind == ticksBlock) || ticks > maxBlockTicks || p.tick > state.MaxTick {
		return damaged(p.at, last.tick, errOrder)
	}
	var read func([]byte) error
	switch p.kind {
	case keyBlock:
		f.keys = append(f.keys, p)
		return nil
	case headerBlock:
		read = f.Header.read
	case violationsBlock:
		read = f.readViolations
	case endBlock:
		read = f.Ending.read
	default:
		return nil
	}
	body, err := f.body(p, nil)
	if err != nil {
		return err
	}
	if err := read(body); err != nil {
		return damaged(p.at, last.tick, err)
	}
	return nil
}

// frameAt reads the frame of a block that comes after a tick.
func (f *File) frameAt(at int64, tick uint64) (place, error) {
	f.packed = slices.Grow(f.packed[:0], frameSize)[:frameSize]
	if err := f.readAt(f.packed, at); err != nil {
		return place{}, err
	}
	frame, err := parseFrame(f.packed)
	if err != nil {
		return place{}, damaged(at, tick, err)
	}
	return place{frame, at}, nil
}

// body checks and decompresses a block, into buffer if that has room.
func (f *File) body(p place, buffer []byte) ([]byte, error) {
	fail := func(cause error) ([]byte, error) {
		return nil, fmt.Errorf("%w in the block at byte %d, which runs to tick %d: %w", ErrDamaged, p.at, p.tick, cause)
	}
	if p.end() > f.size {
		return fail(io.ErrUnexpectedEOF)
	}
	f.packed = slices.Grow(f.packed[:0], p.packed)[:p.packed]
	if err := f.readAt(f.packed, p.at+frameSize); err != nil {
		return nil, err
	}
	if xxh3.Hash(f.packed) != p.sum {
		return fail(errChecksum)
	}
	if cap(buffer) < p.raw {
		buffer = make([]byte, min(p.raw+p.raw/4, maxBlock))
	}
	// The decoder stops at the buffer's capacity, whatever the body claims.
	body, err := f.decoder.DecodeAll(f.packed, buffer[:0])
	if err != nil || len(body) != p.raw {
		return fail(errors.New("it does not decompress to its stated size"))
	}
	return body, nil
}

// keyFor is the last key at or before a tick.
func (f *File) keyFor(tick uint64) place {
	i, _ := slices.BinarySearchFunc(f.keys, tick+1, func(p place, tick uint64) int { return cmp.Compare(p.tick, tick) })
	return f.keys[i-1]
}
