package model

import (
	"cmp"
	"fmt"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// Desync is a sametick.Desync with its type erased.
type Desync struct {
	Player       state.Player
	Tick         uint64
	Path, Text   string
	Host, Client *state.World
}

var called = map[bool]string{true: "called", false: "not called"}

// Explain finds the first field in which a client's World differs from its
// host's, for one of the two to read. Either may be nil, and then, or if
// there is none, the Path is empty.
func Explain(host, client *state.World, p state.Player, onHost bool) *Desync {
	here, there, where := client, host, "the host"
	if onHost {
		here, there, where = host, client, fmt.Sprintf("player %d", p)
		if p == 0 {
			where = "a spectator"
		}
	}
	var d state.Difference
	differ := false
	if host != nil && client != nil {
		if d, differ = state.Differ(here, there); !differ && here.Ended != there.Ended {
			d, differ = state.Difference{Path: "Tick.End", A: called[here.Ended], B: called[there.Ended]}, true
		}
	}
	text := fmt.Sprintf("%s: %s here, %s on %s", d.Path, d.A, d.B, where)
	if !differ {
		text = fmt.Sprintf("the State here differed from that on %s, and the two could not be compared", where)
	}
	return &Desync{Player: p, Tick: cmp.Or(host, client).Tick, Path: d.Path, Text: text, Host: host, Client: client}
}

// TypedDesync gives a Desync its public type.
func TypedDesync[S any](d *Desync) sametick.Desync[S] {
	root := func(w *state.World) *S {
		if w == nil {
			return nil
		}
		return state.As[S](w.Root())
	}
	return sametick.Desync[S]{
		Player: sametick.Player(d.Player), Tick: d.Tick, Path: d.Path, Text: d.Text,
		Host: root(d.Host), Client: root(d.Client),
	}
}
