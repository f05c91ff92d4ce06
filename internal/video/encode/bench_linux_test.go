package encode

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/tooltest"
)

func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for an unknown who
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

func benchmarkCodecs(b *testing.B, run func(*testing.B, Config)) {
	tooltest.Need(b, "ffmpeg")
	for _, codec := range []Codec{VP8, H264, JPEG} {
		b.Run(string(codec), func(b *testing.B) { run(b, Config{Width: 640, Height: 360, Codec: codec, Bitrate: 1_000_000}) })
	}
}

// BenchmarkLive offers 30 pictures a second. Its CPU includes drawing them and ffmpeg's start.
func BenchmarkLive(b *testing.B) {
	benchmarkCodecs(b, func(b *testing.B, cfg Config) {
		var delays []time.Duration
		before, picture := cpuTime(), cfg.newPicture()
		e, err := New(cfg, func(f Frame) { delays = append(delays, time.Since(f.Taken)) })
		if err != nil {
			b.Fatal(err)
		}
		ticker := time.NewTicker(time.Second / 30)
		defer ticker.Stop()
		for n := 0; b.Loop(); n++ {
			e.Offer(scene(picture, n), time.Now())
			<-ticker.C
		}
		e.Close()
		slices.Sort(delays)
		b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
		b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
		b.ReportMetric(100*(cpuTime()-before).Seconds()/b.Elapsed().Seconds(), "%core")
		b.ReportMetric(float64(e.Stats().Dropped), "dropped")
	})
}

// BenchmarkKeyframe times a requested keyframe, which with ffmpeg is a restart.
func BenchmarkKeyframe(b *testing.B) {
	benchmarkCodecs(b, func(b *testing.B, cfg Config) {
		before, s, picture := cpuTime(), openSync(b, cfg), scene(cfg.newPicture(), 0)
		for n := 0; b.Loop(); n += 30 {
			s.RequestKeyframe()
			mustEncode(b, s, picture, n)
		}
		s.Close()
		b.ReportMetric((cpuTime()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
	})
}

// BenchmarkBitrate gives the bits made as a share of those asked for, with and without a keyframe each second.
func BenchmarkBitrate(b *testing.B) {
	benchmarkCodecs(b, func(b *testing.B, cfg Config) {
		for _, cfg.Bitrate = range []int{150_000, 400_000, 1_000_000, 2_500_000} {
			for _, keyframes := range []bool{false, true} {
				b.Run(fmt.Sprintf("%dkbit/keyframes=%v", cfg.Bitrate/1000, keyframes), func(b *testing.B) {
					s, picture, largest := openSync(b, cfg), cfg.newPicture(), 0
					for n := 0; b.Loop(); n++ {
						if keyframes {
							s.RequestKeyframe()
						}
						largest = max(largest, len(mustEncode(b, s, scene(picture, n), n).Data))
					}
					seconds := float64(b.N) / 30
					b.ReportMetric(float64(8*s.Stats().Bytes)/seconds/float64(cfg.Bitrate), "of-target")
					b.ReportMetric(float64(s.Stats().Frames)/seconds, "frames/s")
					b.ReportMetric(float64(largest), "largest-B")
				})
			}
		}
	})
}
