//go:build !js

package encode

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// startTimeout allows for loading ffmpeg's libraries from a cold disk.
const startTimeout = 15 * time.Second

var errHung = errors.New("it gave no frame in time")

// process is one run of ffmpeg, at one bitrate.
type process struct {
	bitrate  int
	pictures io.Writer
	next     func() (Frame, error)
	ctx      context.Context
	kill     context.CancelCauseFunc
	watchdog *time.Timer

	exited chan struct{} // once it is closed, the fields below may be read
	exit   error
	stderr tail
}

// startProcess returns an ffmpeg that is ready to answer at once, and whose next frame is a keyframe.
// It knows so by having it encode the pixels of primer, whose frames are stale by then and are thrown away.
func startProcess(ctx context.Context, cfg Config, primer []byte) (*process, error) {
	p := &process{bitrate: cfg.Bitrate, exited: make(chan struct{})}
	p.ctx, p.kill = context.WithCancelCause(ctx)
	started := make(chan error)
	go p.run(cfg, started)
	if err := <-started; err != nil {
		p.stop()
		return nil, fmt.Errorf("starting ffmpeg: %w", err)
	}
	p.watchdog = time.AfterFunc(startTimeout, func() { p.kill(errHung) })
	for range cfg.Codec.primings() {
		if _, err := p.encode(primer, startTimeout); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *process) run(cfg Config, started chan<- error) {
	defer close(p.exited)
	cmd := exec.CommandContext(p.ctx, cmp.Or(cfg.FFmpeg, "ffmpeg"), arguments(cfg)...)
	cmd.Stderr, cmd.WaitDelay = &p.stderr, 100*time.Millisecond
	defer tieToParent(cmd)()
	var err error
	var output container
	if p.pictures, err = cmd.StdinPipe(); err == nil {
		output.from, err = cmd.StdoutPipe()
	}
	if p.next = output.nextVP8; cfg.Codec == H264 {
		p.next = output.nextH264
	}
	if err == nil {
		err = cmd.Start()
	}
	started <- err
	if err == nil {
		p.exit = cmd.Wait() // closes the pipes, which releases encode
	}
}

// encode returns the frame for one picture. After an error the process is gone.
func (p *process) encode(pixels []byte, timeout time.Duration) (frame Frame, err error) {
	p.watchdog.Reset(timeout)
	if _, err = p.pictures.Write(pixels); err == nil {
		frame, err = p.next()
	}
	p.watchdog.Stop()
	if err == nil {
		return frame, nil
	}
	if errors.Is(err, errGarbled) {
		p.kill(err)
	}
	cause := context.Cause(p.ctx)
	p.stop()
	err = fmt.Errorf("ffmpeg failed: %w", cmp.Or(cause, p.exit, err))
	if said := bytes.TrimSpace(p.stderr); len(said) > 0 {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return Frame{}, err
}

// stop returns once the process is gone.
func (p *process) stop() {
	p.kill(nil)
	<-p.exited
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(b []byte) (int, error) {
	*t = append(*t, b...)
	*t = (*t)[max(0, len(*t)-512):]
	return len(b), nil
}
