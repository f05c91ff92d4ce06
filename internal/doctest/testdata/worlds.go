package page

type State struct{ Avatars, Herds, Scores sametick.Table[struct{}] }

var (
	Game   sametick.Game[State, struct{}]
	ctx    context.Context
	invite string
	bar    interface{ Set(done, total int) }
)
