package page

var (
	t        *sametick.Tick[struct{}]
	ship     *struct{ Pos, Vel fixed.Vec2 }
	goal     fixed.Vec2
	stride   fixed.Num
	x, v, dt float64
)
