package client

import (
	"io"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/replay"
	"github.com/sametick/sametick/internal/state"
)

// playback is the core of a Replay's Session. Settings of a link mean nothing to it.
type playback struct {
	*replay.Playback
	file    *replay.File
	players []state.Player
	closed  bool
}

func openPlayback(rules *model.Rules, in io.ReaderAt, size int64, viewer state.Player) (_ *playback, err error) {
	p := &playback{}
	if viewer != 0 {
		p.players = []state.Player{viewer}
	}
	if p.file, err = replay.Open(in, size); err == nil {
		p.Playback, err = replay.NewPlayback(p.file, rules, viewer)
	}
	return p, err
}

func (p *playback) Update(now time.Duration, _ ...state.Ref) error {
	if p.closed {
		return ErrClosed
	}
	return p.Playback.Update(now)
}

// Model is zero for one that this build lacks.
func (p *playback) Model() (m sametick.Model) {
	_ = m.UnmarshalText([]byte(p.file.Model))
	return m
}

func (p *playback) Close()                     { p.closed = true }
func (p *playback) Players() []state.Player    { return p.players }
func (p *playback) TickRate() int              { return p.file.TickRate }
func (p *playback) Results() []state.Result    { return p.file.Results }
func (p *playback) Stats() session.ClientStats { return session.ClientStats{Connected: !p.closed} }

func (*playback) Idle(time.Duration)                {}
func (*playback) LastDesync() *model.Desync         { return nil }
func (*playback) Send(sametick.Message) error       { return ErrReadOnly }
func (*playback) Messages() []sametick.Message      { return nil }
func (*playback) SetLimits(session.Limits) error    { return nil }
func (*playback) SetSuspended(bool)                 {}
func (*playback) SetOff(sametick.Techniques)        {}
func (*playback) SetInputDelay(time.Duration) error { return nil }
