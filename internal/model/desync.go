package model

import (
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

// TypedDesync gives a Desync its public type.
func TypedDesync[S any](d *Desync) sametick.Desync[S] {
	return sametick.Desync[S]{
		Player: sametick.Player(d.Player), Tick: d.Tick, Path: d.Path, Text: d.Text,
		Host: state.As[S](d.Host.Root()), Client: state.As[S](d.Client.Root()),
	}
}
