package page

var (
	file   *os.File
	size   int64
	render func(*client.Session[arena.State, arena.Input])
)
