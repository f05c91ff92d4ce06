package page

var ctx context.Context
var (
	view *struct {
		Orders sametick.Commands[struct{ To fixed.Vec2 }]
	}
	play       func(string)
	drawMarker func(fixed.Vec2)
)
