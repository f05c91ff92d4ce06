package traffic_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/gopacket/gopacket/pcapgo"
)

// BenchmarkRead's floor is pcapgo reading the same records, and decoding none.
// Time for a packet and bytes for a run should both hold as the capture grows.
func BenchmarkRead(b *testing.B) {
	for _, packets := range []int{200_000, 2_000_000} {
		b.Run(fmt.Sprint(packets), func(b *testing.B) {
			frames, _ := crowd(packets, 32)
			capture := raw(frames)
			b.ReportAllocs()
			for b.Loop() {
				read(b, capture)
			}
			each, start := b.Elapsed().Seconds()/float64(b.N), time.Now()
			floor, err := pcapgo.NewReader(bytes.NewReader(capture))
			for err == nil {
				_, _, err = floor.ZeroCopyReadPacketData()
			}
			if !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
			b.ReportMetric(each/time.Since(start).Seconds(), "x-floor")
			b.ReportMetric(each*1e9/float64(packets), "ns/packet")
		})
	}
}
