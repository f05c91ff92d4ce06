package page

var (
	thrust fixed.Vec2
	me     struct{ Coins int32 }
)
