package lab

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// knowledge is a Game's Cheats with their types erased.
type knowledge struct {
	aim       func(view *state.World, me state.Player, input state.Ref)
	hit       func(w *state.World, p state.Player) bool
	health    func(w *state.World, p state.Player) int64
	forbidden func(view *state.World, me state.Player) func(*state.World) bool
}

func bindCheats[S, I any](c sametick.Cheats[S, I]) (k knowledge) {
	root := func(w *state.World) *S { return state.As[S](w.Root()) }
	if c.Aim != nil {
		k.aim = func(view *state.World, me state.Player, input state.Ref) {
			c.Aim(root(view), sametick.Player(me), state.As[I](input))
		}
	}
	if c.Hit != nil && c.Health != nil {
		k.hit = func(w *state.World, p state.Player) bool { return c.Hit(root(w), sametick.Player(p)) }
		k.health = func(w *state.World, p state.Player) int64 { return c.Health(root(w), sametick.Player(p)) }
	}
	if c.Forbidden != nil {
		k.forbidden = func(view *state.World, me state.Player) func(*state.World) bool {
			obeyed := c.Forbidden(root(view), sametick.Player(me))
			if obeyed == nil {
				return nil
			}
			return func(w *state.World) bool { return obeyed(root(w)) }
		}
	}
	return k
}
