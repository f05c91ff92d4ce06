//go:build !js

package stream

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/sametick/sametick/internal/video/encode"
)

// SilenceTimeout is the silence that ends a stream. It allows for a hidden tab, which reports once a second.
const SilenceTimeout = 5 * time.Second

const (
	stepRate       = 60
	connectTimeout = 10 * time.Second
	// noticeTimeout is how long the page has to take the reason for the end.
	noticeTimeout = time.Second
	maxNotice     = 1024
)

var (
	errLeft   = errors.New("the connection closed")
	errSilent = errors.New("nothing was heard from this page for 5 seconds")
	errBlank  = errors.New("the server cannot encode video")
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

	sent    atomic.Bool           // a picture has been, since the loop last looked
	refusal atomic.Pointer[error] // why the last could not be
	stats   encode.Stats          // once the stream has ended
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
	p.gateway.cfg.Log.Info("a video stream ended", "name", p.request.Name, "reason", err,
		"pictures", p.stats.Frames, "dropped", p.stats.Dropped, "bytes", p.stats.Bytes, "bitrate", p.stats.Bitrate, "restarts", p.stats.Restarts)
	if !errors.Is(err, errLeft) {
		p.tell(err.Error())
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
