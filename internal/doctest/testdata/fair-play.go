package page

type State struct{}

type Input struct{}

var Game sametick.Game[State, Input]

var (
	hooks     sametick.Hooks[State]
	t         *sametick.Tick[Input]
	shooter   sametick.Player
	offCentre float64
	err       error
)
