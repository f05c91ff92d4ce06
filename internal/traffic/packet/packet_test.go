package packet

import (
	"encoding/hex"
	"strings"
	"testing"
)

const (
	macs      = "020000000001 020000000002 "
	addresses = " c0000201 c0000202 "
	// datagram has 4 bytes of payload, from port 1 to port 2.
	datagram = " 4500 0020 0000 0000 4011 0000" + addresses + "0001 0002 000c 0000 aabbccdd"
	tunnel   = "4500 0000 0000 0000 4004 0000" + addresses
)

func unhex(t *testing.T, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestADatagramIsFoundInEachWrappingAtAnySnapLength(t *testing.T) {
	for name, text := range map[string]string{
		"PPPoE":                 macs + "8864 1100 0001 0022 0021" + datagram,
		"SNAP":                  macs + "0028 aaaa 0300 0000 0800" + datagram,
		"Ethernet in GRE":       macs + "0800 4500 0046 0000 0000 402f 0000" + addresses + "0000 6558" + macs + "0800" + datagram,
		"IP in IP":              macs + "0800" + strings.Repeat(tunnel, maxDepth-1) + datagram,
		"a UDP length too long": macs + "0800" + strings.Replace(datagram, "000c", "ffff", 1),
		"a UDP length of 0":     macs + "0800" + strings.Replace(datagram, "000c", "0000", 1),
	} {
		frame := unhex(t, text)
		for snap := range len(frame) + 1 {
			var d Decoder
			p, ok := d.Decode(linkEthernet, frame[:snap], len(frame))
			if ok != (snap >= len(frame)-4) || ok && (p.Payload != 4 || p.Size != 32 || p.Src.String() != "192.0.2.1:1") {
				t.Errorf("%s cut to %d bytes: %+v, %t", name, snap, p, ok)
			}
		}
	}
}

func TestEndlessTunnelsAreNotFollowed(t *testing.T) {
	frame := unhex(t, strings.Repeat(tunnel, maxDepth)+datagram)
	if p, ok := new(Decoder).Decode(linkRaw, frame, len(frame)); ok {
		t.Errorf("%+v", p)
	}
}

func TestTheOldestIncompleteDatagramIsGivenUp(t *testing.T) {
	first := unhex(t, "4500 001c 0000 2000 4011 0000"+addresses+"0001 0002 000c 0000")
	last := unhex(t, "4500 0018 0000 0001 4011 0000"+addresses+"aabbccdd")
	var d Decoder
	send := func(fragment []byte, id int) (Packet, bool) {
		fragment[4], fragment[5] = byte(id>>8), byte(id)
		return d.Decode(linkRaw, fragment, len(fragment))
	}
	for id := range maxPending + 1 {
		send(first, id)
	}
	if held := len(d.fragments.slots); held != maxPending {
		t.Errorf("%d are held", held)
	}
	if p, ok := send(last, 1); !ok || p.Payload != 4 || p.Size != len(first)+len(last) {
		t.Errorf("the oldest kept: %+v, %t", p, ok)
	}
	if _, ok := send(last, 0); ok {
		t.Error("the one given up was completed")
	}
}
