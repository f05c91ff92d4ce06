package state

// Point is a row's position. The axes that the row lacks are zero.
type Point [3]float64

// Axes is how many numbers are tagged position. The methods that take or give a
// Point need at most three.
func (l *Layout) Axes() int { return len(l.axes) }

func (l *Layout) secretPosition(f Form) bool {
	for _, i := range l.axes {
		if l.words[i].to > f.audience() {
			return true
		}
	}
	return false
}
