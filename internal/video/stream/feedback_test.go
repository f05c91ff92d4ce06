//go:build !js

package stream

import (
	"testing"

	"github.com/pion/rtcp"
)

func TestFeedbackTellsOfArrivalsAndLosses(t *testing.T) {
	const missing, small, large = rtcp.TypeTCCPacketNotReceived, rtcp.TypeTCCPacketReceivedSmallDelta, rtcp.TypeTCCPacketReceivedLargeDelta
	l := newLink(minBitrate)
	for i := range 12 {
		l.sent(1 << i)
	}
	l.learn(&rtcp.TransportLayerCC{
		BaseSequenceNumber: 2, // the report of 0 and 1 was lost, not they
		PacketChunks: []rtcp.PacketStatusChunk{
			&rtcp.RunLengthChunk{PacketStatusSymbol: small, RunLength: 2},
			&rtcp.StatusVectorChunk{SymbolList: []uint16{missing, large, missing, small, missing, missing, missing}},
		},
		RecvDeltas: []*rtcp.RecvDelta{{}, {}, {}, {}},
	})
	if p := l.pace; p.bytes != 1<<2|1<<3|1<<5|1<<7 || p.lost != 2 || p.oldest != 8 {
		t.Errorf("parcels %b arrived and %d were lost, up to %d", p.bytes, p.lost, p.oldest)
	}
}
