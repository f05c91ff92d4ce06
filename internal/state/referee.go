package state

// Statistic has the fields of the public Statistic.
type Statistic struct {
	Name         string
	Samples      int
	Above, Below float64
}

// Referee hears what Step says of fair play.
type Referee interface {
	Report(p Player, kind, evidence string)
	Measure(p Player, s Statistic, sample float64)
}
