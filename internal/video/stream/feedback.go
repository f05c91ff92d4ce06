//go:build !js

package stream

import (
	"time"

	"github.com/pion/rtcp"
)

// referenceUnit is that of the time in transport-wide feedback.
const referenceUnit = 64 * time.Millisecond

// listen acts on the browser's RTCP until the connection closes.
func (t *track) listen() {
	buffer := make([]byte, 1500)
	for {
		n, _, err := t.sender.Read(buffer)
		if err != nil {
			return
		}
		packets, _ := rtcp.Unmarshal(buffer[:n]) // one that cannot be read is as good as lost
		for _, packet := range packets {
			switch packet := packet.(type) {
			case *rtcp.PictureLossIndication, *rtcp.FullIntraRequest:
				t.wantsKeyframe.Store(true)
			case *rtcp.TransportLayerNack:
				for _, pair := range packet.Nacks {
					for sequence := range pair.Range {
						t.resend(sequence)
					}
				}
			case *rtcp.TransportLayerCC:
				t.link.learn(packet)
			}
		}
	}
}

// learn notes the fate of each packet in the feedback.
func (l *link) learn(feedback *rtcp.TransportLayerCC) {
	number, deltas := feedback.BaseSequenceNumber, feedback.RecvDeltas
	at := time.Duration(feedback.ReferenceTime) * referenceUnit
	note := func(status uint16) {
		switch {
		case len(deltas) == 0: // the rest is padding
		case status == rtcp.TypeTCCPacketNotReceived:
			l.lost(number)
		case status != rtcp.TypeTCCPacketReceivedWithoutDelta:
			at += time.Duration(deltas[0].Delta) * time.Microsecond
			deltas = deltas[1:]
			l.arrived(number, at)
		}
		number++
	}
	for _, chunk := range feedback.PacketChunks {
		switch chunk := chunk.(type) {
		case *rtcp.RunLengthChunk:
			for range chunk.RunLength {
				note(chunk.PacketStatusSymbol)
			}
		case *rtcp.StatusVectorChunk:
			for _, status := range chunk.SymbolList {
				note(status)
			}
		}
	}
}
