package page

var (
	ctx    context.Context
	s      *server.Server
	secret string
	hooks  sametick.Hooks[arena.State]
)
