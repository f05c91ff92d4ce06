package probe

import (
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

const (
	shortestTrain = 4
	smallestCar   = 200
	// trainRest keeps trains within the rate at which a host answers.
	trainRest = 150 * time.Millisecond
)

// bandwidth is in bits a second, headers included. Zero means that no limit was found.
type bandwidth struct{ up, down int64 }

func (b bandwidth) slower() int64 {
	if b.up == 0 || b.down == 0 {
		return max(b.up, b.down)
	}
	return min(b.up, b.down)
}

// survey says how to measure bandwidth.
type survey struct {
	trains  int
	length  time.Duration // for which a train may fill the link
	ceiling float64       // a rate above this cannot be told from none
}

// bandwidth sends trains of probes back to back, and sees how far the slowest hop
// spreads them. The first is short, and each sizes the next.
func (p *prober) bandwidth(s survey) (bandwidth, error) {
	var ups, downs []float64
	var found bandwidth
	cars, size, largest := shortestTrain, smallestCar, transport.MaxPayload
	for range s.trains {
		first := len(p.exchanges)
		for range cars {
			p.send(size, true)
		}
		if err := p.drain(); err != nil {
			return found, err
		}
		if err := p.wait(trainRest); err != nil {
			return found, err
		}
		train := p.exchanges[first : first+cars]
		up, down, ok := spread(train, size+p.overhead)
		if !ok {
			if len(ups) < 2 { // the path may not carry this size
				largest = max(smallestCar, size*2/3)
				size = min(size, largest)
			}
			continue
		}
		ups, downs = append(ups, up), append(downs, down)
		rough := min(1, len(ups)-1) // the first counts only if it is alone
		found = bandwidth{median(ups[rough:], s.ceiling), median(downs[rough:], s.ceiling)}
		room := model.MaxTrain * largest
		if rate := found.slower(); rate > 0 {
			room = int(min(float64(room), float64(rate)/8*s.length.Seconds()))
		}
		cars = max(room/largest, shortestTrain)
		size = min(max(room/cars, smallestCar), largest)
	}
	return found, nil
}

// spread returns the rates at which a train arrived at each end. Only neighbours
// count, since a missing probe may or may not have taken its turn on the link.
func spread(train []exchange, bytes int) (up, down float64, ok bool) {
	var pairs, upTook, downTook float64
	for i, x := range train[1:] {
		if before := train[i]; before.answered && x.answered && x.reply.Count == before.reply.Count+1 {
			pairs++
			upTook += float64(x.reply.Arrived - before.reply.Arrived)
			downTook += float64(x.returned - before.returned)
		}
	}
	bits := pairs * float64(bytes) * 8
	return bits * 1e9 / max(upTook, 0), bits * 1e9 / max(downTook, 0), pairs > 0
}

func median(rates []float64, ceiling float64) int64 {
	rate := slices.Sorted(slices.Values(rates))[len(rates)/2]
	if rate > ceiling {
		return 0
	}
	return int64(math.Round(significant(rate)))
}

// significant rounds x to three digits.
func significant(x float64) float64 {
	if x <= 0 {
		return 0
	}
	shift := 2 - int(math.Floor(math.Log10(x)))
	if shift < 0 {
		return math.Round(x/math.Pow10(-shift)) * math.Pow10(-shift)
	}
	return math.Round(x*math.Pow10(shift)) / math.Pow10(shift)
}
