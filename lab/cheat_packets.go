package lab

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// meddleEvery leaves enough packets alone for the cheater to play on.
const meddleEvery = 4

// forgeries judges packets: each that the host takes must be one that the cheater's client sent, and has not used up.
func forgeries(what string, write func(data []byte, send func([]byte))) scheme {
	unused, written, meddled, forged, taken := map[string]int{}, 0, 0, 0, 0
	return scheme{
		write: func(data []byte, send func([]byte)) {
			if written++; written%meddleEvery != 0 {
				send(data)
				return
			}
			meddled++
			write(data, send)
		},
		sent: func(payload []byte) { unused[string(payload)]++ },
		taken: func(payload []byte) {
			key := string(payload)
			if taken++; unused[key] == 0 {
				forged++
			} else if unused[key]--; unused[key] == 0 {
				delete(unused, key)
			}
		},
		verdict: func(*Report) verdict {
			if meddled == 0 {
				return verdict{evidence: "the cheater sent nothing"}
			}
			return verdict{meddled, forged > 0, fmt.Sprintf("%d packets were %s, and %d such were among the %d that the host took", meddled, what, forged, taken)}
		},
	}
}

// tamper flips one bit of a datagram, anywhere in it.
func tamper(c *cheater) (scheme, error) {
	random := rand.New(rand.NewPCG(c.match.seed, 1))
	return forgeries("altered", func(data []byte, send func([]byte)) {
		data = slices.Clone(data)
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		send(data)
	}), nil
}

// replayPackets sends a datagram again: at once, a moment later, or once any replay window has moved past it.
func replayPackets(c *cheater) (scheme, error) {
	type kept struct {
		data []byte
		due  time.Duration
	}
	waits := [...]time.Duration{0, 500 * time.Millisecond, 20 * time.Second}
	var queues [len(waits)][]kept
	turn := 0
	return forgeries("repeated", func(data []byte, send func([]byte)) {
		send(data)
		turn = (turn + 1) % len(waits)
		queues[turn] = append(queues[turn], kept{slices.Clone(data), c.match.now + waits[turn]})
		for i := range queues {
			for q := &queues[i]; len(*q) > 0 && (*q)[0].due <= c.match.now; *q = (*q)[1:] {
				send((*q)[0].data)
			}
		}
	}), nil
}
