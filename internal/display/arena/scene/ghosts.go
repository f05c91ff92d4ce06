package scene

import (
	"encoding/binary"
	"math"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/draw"
)

// Ghost is where the host has a player's ship at this moment.
type Ghost struct {
	Player sametick.Player
	At     draw.Point
}

// GhostsPath is where the demo has a WebSocket that sends EncodeGhosts after each tick.
const GhostsPath = "/ghosts"

// ghostBytes holds a player and two float32s, little-endian.
const ghostBytes = 12

// EncodeGhosts appends the living ships of the host's State to b.
func EncodeGhosts(b []byte, host *arena.State) []byte {
	for id, ship := range host.Ships.All() {
		if ship.Health > 0 {
			b = binary.LittleEndian.AppendUint32(b, uint32(host.Ships.Owner(id)))
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(ship.Pos.X.Float())))
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(ship.Pos.Y.Float())))
		}
	}
	return b
}

// DecodeGhosts appends what EncodeGhosts wrote to ghosts. It drops a ghost that is cut short.
func DecodeGhosts(ghosts []Ghost, b []byte) []Ghost {
	coordinate := func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }
	for ; len(b) >= ghostBytes; b = b[ghostBytes:] {
		ghosts = append(ghosts, Ghost{sametick.Player(binary.LittleEndian.Uint32(b)), draw.Point{X: coordinate(b[4:]), Y: coordinate(b[8:])}})
	}
	return ghosts
}

func (s *Scene) drawGhosts(view *arena.State) {
	p := &s.pen
	for _, g := range s.Ghosts {
		paint := s.colour(g.Player)
		if _, ship := view.Ships.OwnedBy(g.Player); ship != nil && ship.Health > 0 {
			p.Line(0.04, draw.Faded(paint, 0.35), g.At, draw.At(ship.Pos))
		} else if ship == nil {
			paint = draw.Faded(paint, 0.5)
			p.Text(g.At.Plus(0, 1.1), 0.44, draw.Centre, "not sent", draw.Faded(draw.Grey, 0.7))
		}
		p.Ring(g.At, shipRadius/2, shipRadius, draw.Faded(paint, 0.13))
		p.DashedRing(g.At, shipRadius, 0, 0.07, draw.Faded(paint, 0.85))
		if g.Player == s.me {
			p.Text(g.At.Plus(0, 1.1), 0.44, draw.Centre, "on host", draw.Faded(paint, 0.8))
		}
	}
}
