package session

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

// A prober is answered once a probeGap on average, and may run probeSlack ahead of that.
const (
	probeGap   = 4 * time.Millisecond
	probeSlack = 2 * model.MaxTrain * probeGap
)

// prober is a connection that measures its path. It has no seat, and the game never hears of it.
type prober struct {
	peer   transport.Peer
	until  time.Duration
	earned time.Duration // when its probes so far are paid for
	heard  bool          // in this Receive
	echo   model.Echo
}

func (h *Host) admitProber(e transport.Event) {
	if len(h.probers) == model.MaxProbers {
		h.Config.Endpoint.Disconnect(e.Peer)
		return
	}
	h.probers = append(h.probers, &prober{peer: e.Peer, until: h.Now + model.ProbeLife})
	h.probed(e)
}

// probed takes an event of a connection that is neither a guest nor a stranger.
func (h *Host) probed(e transport.Event) {
	i := slices.IndexFunc(h.probers, func(p *prober) bool { return p.peer == e.Peer })
	if i < 0 {
		return
	}
	switch p := h.probers[i]; {
	case e.Kind == transport.Closed:
		h.probers = slices.Delete(h.probers, i, i+1)
	case model.IsProbe(e.Data) && p.earned < e.At+probeSlack:
		p.earned, p.heard = max(p.earned, e.At)+probeGap, true
		p.echo.Answer(model.ReadProbe(e.Data), e.At, h.Now, func(reply []byte) { h.Config.Endpoint.Send(e.Peer, reply) })
	}
}

// tendProbers sends their replies before Step, whose time they could not account for.
func (h *Host) tendProbers() {
	heard := false
	h.probers = slices.DeleteFunc(h.probers, func(p *prober) bool {
		heard, p.heard = heard || p.heard, false
		if h.Now > p.until {
			h.Config.Endpoint.Disconnect(p.peer)
		}
		return h.Now > p.until
	})
	if heard {
		h.Config.Endpoint.Flush(h.Now)
	}
}
