package page

type State struct{}

type Input struct{}

var Game sametick.Game[State, Input]

var (
	t      *sametick.Tick[Input]
	ship   *struct{ Pos, Vel fixed.Vec2 }
	goal   fixed.Vec2
	stride fixed.Num
)
