//go:build !js

package encode

import (
	"context"
	"image"
	"sync"
	"time"
)

// Encoder encodes a live stream on a goroutine of its own. An ffmpeg that dies, or gives no frame for a second,
// is restarted as further pictures are offered. All methods are safe for concurrent use.
type Encoder struct {
	inner   *Sync // run's, except that Offer fills its picture while not busy
	deliver func(Frame)
	offered chan time.Time
	cancel  context.CancelFunc
	done    chan struct{}

	mu      sync.Mutex
	busy    bool // from Offer until deliver has returned
	closed  bool
	want    wishes
	stats   Stats
	refused int
}

// New returns once the encoder is ready, which takes as long as ffmpeg does to start. It calls deliver with one
// frame at a time, whose Data lasts until deliver returns. Deliver may call any method but Close.
func New(cfg Config, deliver func(Frame)) (*Encoder, error) {
	ctx, cancel := context.WithCancel(context.Background())
	inner, err := newSync(ctx, cfg, true)
	if err != nil {
		cancel()
		return nil, err
	}
	e := &Encoder{
		inner: inner, deliver: deliver, want: inner.want, stats: inner.stats,
		offered: make(chan time.Time, 1), cancel: cancel, done: make(chan struct{}),
	}
	go e.run(ctx)
	return e, nil
}

// Offer copies picture to be encoded, and never waits. It drops a picture of the wrong size, and any that comes
// before the last has been delivered. An accepted one may still give no frame: see Sync.Encode.
func (e *Encoder) Offer(picture *image.RGBA, taken time.Time) (accepted bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.busy || e.closed || !e.inner.cfg.fits(picture) {
		e.refused++
		return false
	}
	e.busy = true
	pack(e.inner.picture, picture)
	e.offered <- taken
	return true
}

func (e *Encoder) run(ctx context.Context) {
	defer close(e.done)
	defer e.inner.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case taken := <-e.offered:
			e.encode(taken)
		}
	}
}

func (e *Encoder) encode(taken time.Time) {
	e.mu.Lock()
	e.inner.want = e.want
	e.mu.Unlock()

	frame, _ := e.inner.encodePacked(time.Now()) // a failure is logged and counted where it happens

	e.mu.Lock()
	e.stats = e.inner.stats
	e.want.key = e.want.key && !frame.Key
	e.mu.Unlock()

	if len(frame.Data) > 0 {
		frame.Taken = taken
		e.deliver(frame)
	}

	e.mu.Lock()
	e.busy = false
	e.mu.Unlock()
}

// SetBitrate aims at bits a second from now on. With ffmpeg that takes a restart, so it may wait a second,
// and a bitrate from a tenth below the one in use to a fifth above it waits for a restart with another cause.
func (e *Encoder) SetBitrate(bits int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.want.bitrate = clampBitrate(bits)
}

// RequestKeyframe asks for a keyframe. With ffmpeg that takes a restart, so it may wait a second.
// One keyframe answers all the requests before it.
func (e *Encoder) RequestKeyframe() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.want.key = true
}

// Stats returns the counts so far.
func (e *Encoder) Stats() Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	stats := e.stats
	stats.Dropped += e.refused
	return stats
}

// Close returns once every subprocess is gone and deliver will not be called again. It may be called again.
func (e *Encoder) Close() {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.cancel()
	<-e.done
}
