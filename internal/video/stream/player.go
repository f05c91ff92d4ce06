//go:build !js

package stream

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/sametick/sametick/internal/video/encode"
)

const (
	stepRate       = 60
	connectTimeout = 10 * time.Second
	// silenceTimeout allows for a hidden tab, which reports once a second.
	silenceTimeout = 5 * time.Second
	// noticeTimeout is how long the page has to take the reason for the end.
	noticeTimeout = time.Second
	maxNotice     = 1024
)

var (
	errLeft   = errors.New("the connection closed")
	errSilent = errors.New("nothing was heard from this page for 5 seconds")
	errPanic  = errors.New("the game failed on the server")
)

// player is one browser's stream, from its offer to its end.
type player struct {
	gateway *Gateway
	request Request
	ctx     context.Context
	end     context.CancelCauseFunc

	peer     *webrtc.PeerConnection
	notices  *webrtc.DataChannel
	pictures *pictures
	track    *track // nil with JPEG
	link     *link
	controls *controls
	heard    chan struct{} // closed by the first report
	greet    sync.Once
}

func newPlayer(g *Gateway, r Request) *player {
	p := &player{gateway: g, request: r, link: newLink(g.cfg.MaxBitrate), controls: newControls(), heard: make(chan struct{})}
	p.ctx, p.end = context.WithCancelCause(g.ctx)
	return p
}

// hear takes a message from the input channel.
func (p *player) hear(inputs *webrtc.DataChannel, message []byte) {
	r, ack, err := p.controls.take(time.Now(), message)
	if errors.Is(err, errTooOften) {
		return
	}
	p.greet.Do(func() { close(p.heard) })
	if err != nil {
		p.end(err)
		return
	}
	if len(r.Events) > 0 && inputs.BufferedAmount() < maxReport {
		_ = inputs.SendText(strconv.FormatUint(uint64(ack), 10)) // if lost, the page sends the events again
	}
	if p.track == nil {
		p.pictures.confirm(r.Seen)
	}
}

func (p *player) run(host string) {
	defer p.hangUp()
	if p.track != nil {
		p.gateway.running.Go(p.track.listen)
	}
	connected := false
	select {
	case <-p.heard:
		connected = true
	case <-p.ctx.Done():
	case <-time.After(connectTimeout):
	}
	p.gateway.stopWaiting(host)
	if !connected {
		return
	}
	err := errFull
	if p.gateway.takeSeat() {
		err = p.play()
		p.gateway.freeSeat()
	}
	p.gateway.cfg.Log.Debug("a video stream ended", "match", p.request.Match, "name", p.request.Name, "reason", err)
	if !errors.Is(err, errLeft) {
		p.tell(err.Error())
	}
}

// play returns why the stream ended, with the Source and the encoder closed.
func (p *player) play() (err error) {
	cfg := &p.gateway.cfg
	defer func() {
		if cause := recover(); cause != nil {
			cfg.Log.Error("a video player's game panicked", "match", p.request.Match, "panic", cause, "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	source, err := cfg.Open(p.ctx, p.request, p.behind)
	if err != nil {
		return err
	}
	defer source.Close()
	encoder, err := encode.New(encode.Config{
		Width: cfg.Width, Height: cfg.Height, FrameRate: cfg.FrameRate, Bitrate: p.link.bitrate(),
		Codec: cfg.Codec, FFmpeg: cfg.FFmpeg, Log: cfg.Log,
	}, p.deliver)
	if err != nil {
		cfg.Log.Error("cannot start a video encoder", "error", err)
		return errors.New("the server cannot encode video")
	}
	defer encoder.Close()
	return p.loop(source, encoder)
}

// behind adds a frame to the round trip: half for coding the picture, and half for its time on the screen.
func (p *player) behind() time.Duration {
	return p.link.trip() + time.Second/time.Duration(p.gateway.cfg.FrameRate)
}

func (p *player) loop(source Source, encoder *encode.Encoder) error {
	cfg := &p.gateway.cfg
	stepsPerFrame := (stepRate + cfg.FrameRate - 1) / cfg.FrameRate
	step := time.Second / time.Duration(cfg.FrameRate*stepsPerFrame)
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	picture := image.NewRGBA(image.Rect(0, 0, cfg.Width, cfg.Height))
	bitrate, due := p.link.bitrate(), time.Now()
	var events []Event
	for {
		select {
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		case <-ticker.C:
		}
		now := time.Now()
		if p.controls.silence(now) > silenceTimeout {
			return errSilent
		}
		events = p.controls.drain(now, events[:0])
		if err := source.Step(now, events); err != nil {
			return err
		}
		if next := p.link.bitrate(); next != bitrate {
			bitrate = next
			encoder.SetBitrate(bitrate)
		}
		if p.track != nil && p.track.wantsKeyframe.Swap(false) {
			encoder.RequestKeyframe()
		}
		if now.Before(due.Add(-step/2)) || !p.link.ready() || p.pictures.backedUp() {
			continue
		}
		if now.Sub(due) > step {
			due = now
		}
		due = due.Add(step * time.Duration(stepsPerFrame))
		source.Draw(picture)
		encoder.Offer(picture, now)
	}
}

func (p *player) deliver(f encode.Frame) {
	if p.track != nil {
		p.track.send(f)
	} else if err := p.pictures.send(f.Data); err != nil {
		p.end(fmt.Errorf("cannot send pictures: %w", err))
	}
}

// tell gives the page a reason to show, and waits a little for it to arrive.
func (p *player) tell(reason string) {
	if p.notices.SendText(reason[:min(len(reason), maxNotice)]) != nil {
		return
	}
	for deadline := time.Now().Add(noticeTimeout); p.notices.BufferedAmount() > 0 && time.Now().Before(deadline); {
		if p.peer.ConnectionState() != webrtc.PeerConnectionStateConnected {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (p *player) hangUp() {
	p.end(errLeft)
	if p.peer != nil {
		_ = p.peer.Close()
	}
}
