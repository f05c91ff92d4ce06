package replay

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"
)

// block is one before compression.
type block struct {
	kind byte
	tick uint64
	body []byte
}

// sink takes a recorder's blocks.
type sink interface {
	// put takes over the body, and returns an empty one for the next block.
	put(b block) ([]byte, error)
	close() error
}

// packer is the sink that compresses and writes each block at once.
type packer struct {
	out     io.Writer
	encoder *zstd.Encoder
	buffer  []byte
	late    bool // holds back tick zero, so that a match that never starts writes nothing
}

func (p *packer) put(b block) (_ []byte, err error) {
	if p.encoder == nil {
		p.buffer = append(append(p.buffer, magic...), version)
		p.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
		if err != nil {
			return nil, err
		}
	}
	start := len(p.buffer)
	p.buffer = p.encoder.EncodeAll(b.body, append(p.buffer, make([]byte, frameSize)...))
	packed := p.buffer[start+frameSize:]
	if size := max(len(packed), len(b.body)); size > maxBlock {
		return nil, fmt.Errorf("a block of %d bytes is past the limit of %d", size, maxBlock)
	}
	frame{b.kind, b.tick, len(packed), len(b.body), xxh3.Hash(packed)}.put(p.buffer[start:])
	if !p.late || b.tick > 0 || b.kind == endBlock {
		_, err = p.out.Write(p.buffer)
		p.buffer = p.buffer[:0]
	}
	return b.body[:0], err
}

func (*packer) close() error { return nil }

// Limits on what waits for a slow disk.
const (
	maxBacklog       = 64 << 20 // bytes
	maxBacklogBlocks = 1024
	closeTimeout     = 10 * time.Second
)

// spooler is the sink that leaves the work to a goroutine, and never waits for it.
type spooler struct {
	packer  packer
	queue   chan block
	free    chan []byte
	backlog atomic.Int64
	done    chan struct{}

	mu  sync.Mutex
	err error
}

func newSpooler(out io.Writer) *spooler {
	s := &spooler{packer: packer{out: out}, queue: make(chan block, maxBacklogBlocks), free: make(chan []byte, 2), done: make(chan struct{})}
	go s.run()
	return s
}

func (s *spooler) run() {
	defer close(s.done)
	for b := range s.queue {
		if s.fail(nil) != nil {
			continue
		}
		body, err := s.packer.put(b)
		if err == nil && len(s.queue) == 0 {
			err = flushToDisk(s.packer.out)
		}
		_ = s.fail(err)
		s.backlog.Add(-int64(cap(b.body)))
		select {
		case s.free <- body:
		default:
		}
	}
}

// flushToDisk lets a recording outlive the machine, as well as the process.
func flushToDisk(out io.Writer) error {
	file, ok := out.(interface {
		Sync() error
		Stat() (fs.FileInfo, error)
	})
	if !ok {
		return nil
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err
	}
	return file.Sync()
}

// fail keeps the first error, and returns it.
func (s *spooler) fail(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
	return s.err
}

func (s *spooler) put(b block) ([]byte, error) {
	if err := s.fail(nil); err != nil {
		return nil, err
	}
	if waiting := s.backlog.Load(); waiting >= maxBacklog || len(s.queue) == cap(s.queue) {
		return nil, fmt.Errorf("the disk is too slow: %d blocks and %d MiB wait for it", len(s.queue), waiting>>20)
	}
	s.backlog.Add(int64(cap(b.body)))
	s.queue <- b
	select {
	case body := <-s.free:
		return body, nil
	default:
		return nil, nil
	}
}

// close waits for the backlog, but not for a disk that has hung.
func (s *spooler) close() error {
	close(s.queue)
	for waiting := -1; ; {
		select {
		case <-s.done:
			return s.fail(nil)
		case <-time.After(closeTimeout):
		}
		if len(s.queue) == waiting {
			return s.fail(fmt.Errorf("the disk has taken nothing for %v", closeTimeout))
		}
		waiting = len(s.queue)
	}
}
