package page

type State struct{}

type Input struct{}

var Game sametick.Game[State, Input]

var (
	ctx       context.Context
	lobby     *client.Lobby[State, Input]
	hooks     sametick.Hooks[State]
	t         *sametick.Tick[Input]
	shooter   sametick.Player
	offCentre float64
	err       error
)
