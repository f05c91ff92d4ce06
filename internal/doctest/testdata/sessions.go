package page

type State struct{}

const voice = 1

var (
	ctx       context.Context
	invite    string
	readInput func() arena.Input
	playSound func()
	draw      func(*arena.State)
	hooks     sametick.Hooks[State]
	session   *client.Session[State, struct{}]
	frame     []byte
	play      func(sametick.Player, []byte)
)
