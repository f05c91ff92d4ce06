package page

var ctx context.Context
var (
	s      *server.Server
	secret string
	hooks  sametick.Hooks[arena.State]
)
