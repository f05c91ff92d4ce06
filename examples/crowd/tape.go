package crowd

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/sametick/sametick/examples/crowd/internal/tracks"
	"github.com/sametick/sametick/fixed"
)

const (
	// longestBridge is the most ticks between two rows of an id that one walker
	// crosses. After a longer gap the id comes back as a new walker.
	longestBridge = 60
	// A jump is a move of over shortestJump centimetres a tick, and over
	// jumpRatio times as fast as the moves before and after it.
	shortestJump = 500
	jumpRatio    = 4
)

// tape is a recording, in strings. A host compares const fields with their
// first values now and then, and a string that is the same one compares at once.
type tape struct {
	ticks, walkers int32
	// samples has one walker's after another's, in the order in which they enter.
	samples [tracks.MaxRows/pageSamples + 1]string `net:"max=16777216"`
}

const (
	sampleBytes = 16
	pageSamples = 16 << 20 / sampleBytes
)

// sample is where a walker is on a tick, in centimetres.
type sample struct {
	tick, x, y int32
	// left is how many more samples the walker has.
	left int32
	// jump says that it does not travel here from the sample before.
	jump bool
}

func (s sample) pos() fixed.Vec2 {
	return fixed.Vec2{X: fixed.Ratio(int(s.x), 100), Y: fixed.Ratio(int(s.y), 100)}
}

func (s sample) appendTo(page []byte) []byte {
	rest := s.left << 1
	if s.jump {
		rest |= 1
	}
	for _, word := range [...]int32{s.tick, s.x, s.y, rest} {
		page = binary.LittleEndian.AppendUint32(page, uint32(word))
	}
	return page
}

func (t *tape) sample(i int32) sample {
	data := t.samples[i/pageSamples][i%pageSamples*sampleBytes:]
	word := func(n int) int32 { return int32(binary.LittleEndian.Uint32([]byte(data[4*n : 4*n+4]))) }
	return sample{tick: word(0), x: word(1), y: word(2), left: word(3) >> 1, jump: word(3)&1 != 0}
}

func record(recording []tracks.Track) tape {
	var walks [][]tracks.Point
	for _, track := range recording {
		start := 0
		for i, p := range track.Points {
			if i+1 == len(track.Points) || track.Points[i+1].Tick-p.Tick > longestBridge {
				walks, start = append(walks, track.Points[start:i+1]), i+1
			}
		}
	}
	slices.SortStableFunc(walks, func(a, b []tracks.Point) int { return cmp.Compare(a[0].Tick, b[0].Tick) })

	t := tape{walkers: int32(len(walks))}
	var page []byte
	full := 0
	for _, walk := range walks {
		for i, p := range walk {
			t.ticks = max(t.ticks, p.Tick+1)
			page = sample{tick: p.Tick, x: p.X, y: p.Y, left: int32(len(walk) - 1 - i), jump: jumps(walk, i)}.appendTo(page)
			if len(page) == pageSamples*sampleBytes {
				t.samples[full], page, full = string(page), page[:0], full+1
			}
		}
	}
	t.samples[full] = string(page)
	return t
}

func jumps(walk []tracks.Point, i int) bool {
	speed := speedInto(walk, i)
	return speed > shortestJump && speed > jumpRatio*max(speedInto(walk, i-1), speedInto(walk, i+1))
}

// speedInto is in centimetres a tick, and zero off the ends of the walk.
func speedInto(walk []tracks.Point, i int) float64 {
	if i < 1 || i >= len(walk) {
		return 0
	}
	from, to := walk[i-1], walk[i]
	return math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y)) / float64(to.Tick-from.Tick)
}
