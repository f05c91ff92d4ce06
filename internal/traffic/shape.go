package traffic

const (
	second   = 1_000_000_000
	burstGap = 2_000_000
	// maxIntervals bounds a Timeline.
	maxIntervals = 240
)

// A shaper builds the Shape of one flow from its packets.
type shaper struct {
	Shape
	sizes, gaps histogram
	rhythm      rhythm

	runPackets, runBytes int64
	second, secondBytes  int64
}

// shapes describes the chosen flows of a capture that starts at first and lasts span.
func (a *analysis) shapes(chosen []int, first, span int64) (map[int]*Shape, error) {
	interval := (span/second/maxIntervals + 1) * second
	shapers := make([]*shaper, len(a.tallies))
	for _, flow := range chosen {
		shapers[flow] = &shaper{
			Shape: Shape{Timeline: make([]float64, span/interval+1), Interval: seconds(interval)},
			sizes: histogram{precision: 11}, gaps: histogram{precision: 7}, rhythm: newRhythm(),
		}
	}
	err := a.spool.replay(len(shapers), func(e entry) {
		if s := shapers[e.flow]; s != nil {
			s.Timeline[(e.at-first)/interval] += 8 * float64(e.size) / s.Interval
			s.add(e, (e.at-a.tallies[e.flow].earliest)/second)
		}
	})
	shapes := map[int]*Shape{}
	for _, flow := range chosen {
		shapes[flow] = shapers[flow].finish()
	}
	return shapes, err
}

// add takes a packet, and the second of its flow in which it came.
func (s *shaper) add(e entry, second int64) {
	s.sizes.add(e.payload)
	if e.gap >= 0 {
		s.gaps.add(e.gap)
	}
	s.rhythm.add(e)
	if e.gap < 0 || e.gap >= burstGap {
		s.endRun()
	}
	s.runPackets++
	s.runBytes += e.payload
	if second != s.second {
		s.second, s.secondBytes = second, 0
	}
	s.secondBytes += e.size
	s.PeakBitrate = max(s.PeakBitrate, 8*float64(s.secondBytes))
}

func (s *shaper) endRun() {
	if b := s.Bursts; s.runPackets > 1 {
		s.Bursts = Bursts{b.Count + 1, b.Packets + s.runPackets, max(b.MaxPackets, s.runPackets), max(b.MaxBytes, s.runBytes)}
	}
	s.runPackets, s.runBytes = 0, 0
}

func (s *shaper) finish() *Shape {
	s.endRun()
	shape := s.Shape
	shape.Sizes, shape.Gaps = s.sizes.distribution(1), s.gaps.distribution(1e6)
	shape.TickRate, shape.Regularity = s.rhythm.tickRate()
	return &shape
}
