package page

type State struct{}

const voice = 1

var (
	hooks   sametick.Hooks[State]
	session *client.Session[State, struct{}]
	frame   []byte
	play    func(sametick.Player, []byte)
)
