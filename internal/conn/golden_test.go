package conn

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"testing"
	"time"
)

// packBits builds bytes from fields written as value/width, lowest bit first,
// with none of the package's own encoding.
func packBits(t *testing.T, fields string) []byte {
	var out []byte
	at := 0
	for field := range strings.FieldsSeq(fields) {
		text, size, _ := strings.Cut(field, "/")
		value, err := strconv.ParseUint(text, 0, 64)
		width, widthErr := strconv.Atoi(size)
		if err != nil || widthErr != nil {
			t.Fatalf("bad field %q", field)
		}
		for i := range width {
			if at%8 == 0 {
				out = append(out, 0)
			}
			out[at/8] |= byte(value>>i&1) << (at % 8)
			at++
		}
	}
	return out
}

// These two packets are spelt out field by field from docs/protocol.md.
func TestPacketsAreAsTheProtocolSays(t *testing.T) {
	first := append(packBits(t, ""+
		"0/1 1/12 "+ // not control; number 1
		"0/12 1/1 0/1 "+ // nothing acknowledged, no gaps, no timing
		"1/1 0/1 1/1 0/22 0/2 2/4 4/8 0x6d/8 "+ // a range of the main stream: the message "m"
		"1/1 1/1 0/2 1/4 0x64/8 "+ // the datagram "d"
		"1/1 0/1 0/2 1/1 1/1 0/22 0/2 2/4 4/8 0x63/8 "+ // a range of stream 3: the message "c"
		"0/1 1/1 1/1"), // no more items; a whole update
		"update"...)
	answer := packBits(t, ""+
		"0/1 1/12 "+
		"1/12 1/1 1/1 30/14 1/2 40/8 "+ // packet 1 came at 30 ms, and was held for 10 ms
		"0/1 0/1")

	p := newPair(t, "perfect", 1)
	var sent []byte
	p.a.endpoint.Tap = func(packet []byte) { sent = bytes.Clone(packet) }
	p.b.endpoint.Tap = p.a.endpoint.Tap
	p.must(p.a.Send([]byte("m")))
	p.must(p.a.SendUnreliably(0, 0, 0, []byte("d")))
	p.must(p.a.sendOn(2, []byte("c")))
	if p.must(p.a.Update(0, 1, []byte("update"))); !bytes.Equal(sent, first) {
		t.Errorf("sent %s, not %s", hex.EncodeToString(sent), hex.EncodeToString(first))
	}
	p.must(p.b.Receive(first, 30*time.Millisecond))
	if got := string(bytes.Join([][]byte{p.b.messages[0], p.b.datagrams[0], p.b.channels[2][0], p.b.updates[0]}, nil)); got != "mdcupdate" {
		t.Errorf("received %q", got)
	}
	if p.b.Flush(40 * time.Millisecond); !bytes.Equal(sent, answer) {
		t.Errorf("answered %s, not %s", hex.EncodeToString(sent), hex.EncodeToString(answer))
	}
	if p.must(p.a.Receive(answer, 70*time.Millisecond)); p.a.RTT() != 60*time.Millisecond || p.a.Queued() != 0 {
		t.Errorf("a round trip of %v, with %d bytes unacknowledged", p.a.RTT(), p.a.Queued())
	}
}
