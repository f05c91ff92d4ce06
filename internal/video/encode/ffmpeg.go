//go:build !js

package encode

import (
	"context"
	"image"
	"slices"
	"sync"
	"time"
)

const (
	restartInterval = time.Second
	hangTimeout     = time.Second
)

// ffmpegCoder keeps an ffmpeg running. That can neither change its bitrate nor make a keyframe on request,
// so another is started, and the last goes on encoding until the new one is ready.
type ffmpegCoder struct {
	ctx    context.Context
	cancel context.CancelFunc
	cfg    Config
	live   bool // do not wait for a restart

	current   *process // nil after a failure
	fresh     bool     // current's next frame is its keyframe
	starting  chan startResult
	primer    []byte // the starting process's
	restarted time.Time
	logged    []string // failures, since a new process last gave a frame
	tasks     sync.WaitGroup
}

type startResult struct {
	process *process
	err     error
}

func newFFmpegCoder(ctx context.Context, cfg Config, live bool) (*ffmpegCoder, error) {
	c := &ffmpegCoder{cfg: cfg, live: live, fresh: true, primer: cfg.newPicture().Pix}
	c.ctx, c.cancel = context.WithCancel(ctx)
	var err error
	if c.current, err = startProcess(c.ctx, cfg, c.primer); err != nil {
		c.cancel()
		return nil, err
	}
	return c, nil
}

func (c *ffmpegCoder) encode(picture *image.RGBA, now time.Time, want wishes, stats *Stats) (Frame, error) {
	needed := c.current == nil || want.key && !c.fresh || worthRestart(c.current.bitrate, want.bitrate)
	if needed && c.starting == nil && (stats.Restarts == 0 || now.Sub(c.restarted) >= restartInterval) {
		c.restarted = now
		stats.Restarts++
		c.start(picture, want.bitrate)
	}
	var err error
	if c.starting != nil && (!c.live || len(c.starting) > 0) {
		err = c.note(c.takeOver(), stats)
	}
	if c.current == nil {
		return Frame{}, err
	}
	timeout := startTimeout
	if c.live {
		timeout = hangTimeout
	}
	frame, err := c.current.encode(picture.Pix, timeout)
	if err != nil {
		c.current = nil
		return Frame{}, c.note(err, stats)
	}
	if c.fresh {
		c.logged = nil
	}
	c.fresh, stats.Bitrate = false, c.current.bitrate
	return frame, nil
}

// worthRestart is readier to fall than to rise: too many bits fill the link's queue, and too few only blur.
func worthRestart(from, to int) bool { return to < from-from/10 || to > from+from/5 }

func (c *ffmpegCoder) start(picture *image.RGBA, bitrate int) {
	cfg, result := c.cfg, make(chan startResult, 1)
	cfg.Bitrate, c.starting = bitrate, result
	copy(c.primer, picture.Pix)
	c.tasks.Go(func() {
		p, err := startProcess(c.ctx, cfg, c.primer)
		result <- startResult{p, err}
	})
}

// takeOver waits for the starting process and makes it current. If it failed, the last one stays.
func (c *ffmpegCoder) takeOver() error {
	result := <-c.starting
	c.starting = nil
	if result.err != nil {
		return result.err
	}
	if c.current != nil {
		c.tasks.Go(c.current.stop)
	}
	c.current, c.fresh = result.process, true
	return nil
}

// note counts err if it is a failure, and returns it. Of a series it logs the first, and the first
// that differs: why the encoder stopped, and why it does not start again.
func (c *ffmpegCoder) note(err error, stats *Stats) error {
	if err == nil || c.ctx.Err() != nil {
		return err
	}
	stats.Failures++
	if len(c.logged) < 2 && !slices.Contains(c.logged, err.Error()) {
		c.logged = append(c.logged, err.Error())
		c.cfg.Log.Warn("the video encoder will be restarted", "error", err)
	}
	return err
}

func (c *ffmpegCoder) close() {
	c.cancel()
	if c.starting != nil {
		_ = c.takeOver() // one that failed is gone already
	}
	if c.current != nil {
		c.current.stop()
	}
	c.tasks.Wait()
}
