package page

var (
	move    func(*Box)
	resting func(*Box) bool
)
