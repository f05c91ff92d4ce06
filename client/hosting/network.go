package hosting

import (
	"slices"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/model/peer"
	"github.com/sametick/sametick/internal/transport"
)

// network implements peer.Network.
type network struct{ *machine }

func (n network) Reign() peer.Reign {
	r := n.briefing.Reign
	return peer.Reign{Epoch: r.Epoch, Host: r.Host, Heirs: r.Heirs, Serial: r.Serial}
}

func (n network) Ask(p peer.Petition) {
	var plea *api.Plea
	if p.Epoch != 0 {
		plea = &api.Plea{Epoch: p.Epoch, Serial: p.Serial, Heirs: slices.Clone(p.Heirs), Claim: p.Claim}
	}
	n.line.petition(plea)
}

func (n network) Listen(epoch uint64) peer.Listener {
	n.door = &door{Listener: n.exchange.Listen(epoch), spec: n.Link}
	return n.door
}

func (n network) Dial(account string, epoch uint64) transport.Link {
	return n.Condition(n.exchange.Dial(account, epoch))
}

func (n network) DialPeer(account string, epoch uint64) transport.Link {
	return n.Condition(n.exchange.DialPeer(account, epoch))
}
