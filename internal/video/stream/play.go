//go:build !js

package stream

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime/debug"
	"time"

	"github.com/sametick/sametick/internal/video/encode"
)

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
	defer func() { source.Close(errors.Is(err, errSilent) || errors.Is(err, errBlank)) }()
	encoder, err := encode.New(encode.Config{
		Width: cfg.Width, Height: cfg.Height, FrameRate: cfg.FrameRate, Bitrate: p.link.bitrate(),
		Codec: cfg.Codec, FFmpeg: cfg.FFmpeg, Log: cfg.Log,
	}, p.deliver)
	if err != nil {
		cfg.Log.Error("cannot start a video encoder", "error", err)
		return errBlank
	}
	defer func() {
		encoder.Close()
		p.stats = encoder.Stats()
	}()
	defer context.AfterFunc(p.ctx, encoder.Close)() // even if the Source never returns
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
	var blank time.Time // since when pictures have been offered, and none sent
	for {
		select {
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		case <-ticker.C:
		}
		now := time.Now()
		if p.controls.silence(now) > SilenceTimeout {
			return errSilent
		}
		events = p.controls.drain(now, events[:0])
		if err := source.Step(now, events); err != nil {
			source.Draw(picture)
			offerLast(encoder, picture)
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
		if p.sent.Swap(false) || blank.IsZero() {
			blank = now
		} else if now.Sub(blank) > cfg.blankTimeout {
			return p.whyBlank()
		}
		source.Draw(picture)
		encoder.Offer(picture, now)
	}
}

// offerLast gives a match's final picture a moment to leave.
func offerLast(encoder *encode.Encoder, picture *image.RGBA) {
	const pause, pauses = 20 * time.Millisecond, 6
	accepted := false
	for range pauses {
		accepted = accepted || encoder.Offer(picture, time.Now())
		time.Sleep(pause)
	}
}

func (p *player) whyBlank() error {
	if refusal := p.refusal.Load(); refusal != nil {
		return fmt.Errorf("%w: %w", errBlank, *refusal)
	}
	return errBlank
}

func (p *player) deliver(f encode.Frame) {
	if p.track != nil {
		p.track.send(f)
	} else if err := p.pictures.send(f.Data); err != nil {
		p.refusal.Store(new(err)) // the encoder may yet lower their quality
		return
	}
	p.sent.Store(true)
}
