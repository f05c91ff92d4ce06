package traffic_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/traffic"
)

// This file builds packets and files byte by byte, with none of the code under test.

const (
	tcp, udp = 6, 17
	rawIP    = 101
	epoch    = 1_700_000_000 * time.Second
)

var big, little = binary.BigEndian, binary.LittleEndian

func words(values ...int) (b []byte) {
	for _, v := range values {
		b = big.AppendUint16(b, uint16(v))
	}
	return b
}

func datagram(port, payload int) []byte {
	return append(words(port, 40000, 8+payload, 0), make([]byte, payload)...)
}

func segment(port, options, payload int) []byte {
	return slices.Concat(words(port, 40000, 0, 1, 0, 1, (5+options/4)<<12|0x10, 1000, 0, 0), bytes.Repeat([]byte{1}, options), make([]byte, payload))
}

// v4 takes the fragment field as it is on the wire.
func v4(protocol, options, id, fragment int, body []byte) []byte {
	header := words(0x4500+options/4<<8, 20+options+len(body), id, fragment, 64<<8|protocol, 0, 0xc000, 0x0201, 0xc000, 0x0202)
	return slices.Concat(header, bytes.Repeat([]byte{1}, options), body)
}

func v6(next int, body ...[]byte) []byte {
	all := slices.Concat(body...)
	return slices.Concat(words(0x6000, 0, len(all), next<<8|64, 0x2001, 0xdb8, 0, 0, 0, 0, 0, 1, 0x2001, 0xdb8, 0, 0, 0, 0, 0, 2), all)
}

func plain(port, payload int) []byte { return v4(udp, 0, 0, 0, datagram(port, payload)) }

func zeroed(packet []byte, at int) []byte {
	clear(packet[at : at+2])
	return packet
}

// fragments cuts a datagram in three, and gives the chosen thirds.
func fragments(version, id int, whole []byte, thirds ...int) (packets [][]byte) {
	for _, i := range thirds {
		part, more := whole[i*400:], 0
		if i < 2 {
			part, more = part[:400], 1
		}
		if version == 4 {
			packets = append(packets, v4(udp, 0, id, more<<13|i*50, part))
		} else {
			packets = append(packets, v6(44, words(udp<<8, i*400|more, 0, id), part))
		}
	}
	return packets
}

// kinds counts the flows in a round of oddities.
const kinds = 20

// oddities gives IP packets of every kind, with a source port for each from port on.
func oddities(port, round, n int) [][]byte {
	padding := words(0x0104, 0, 0)
	id := (port + round*10) & 0xffff
	return slices.Concat([][]byte{
		plain(port, n),
		plain(port+1, 0),
		v4(udp, 12, 0, 0x4000, datagram(port+2, n)),
		v4(tcp, 0, 0, 0, segment(port+3, 0, 0)),
		v4(tcp, 4, 0, 0, segment(port+4, 12, n)),
		zeroed(v4(tcp, 0, 0, 0, segment(port+5, 0, 3000+n)), 2),
		v6(udp, datagram(port+6, n)),
		v6(tcp, segment(port+7, 8, n)),
		v6(0, words(60<<8), padding, words(udp<<8), padding, datagram(port+8, n)),
		v6(44, words(udp<<8, 0, 0, 1), datagram(port+9, n)),
		zeroed(v6(tcp, segment(port+10, 0, 3000+n)), 4),
		v4(51, 0, 0, 0, append(words(udp<<8|2, 0, 0, 1, 0, 1, 0, 0), datagram(port+11, n)...)),
		v4(41, 0, 0, 0, v6(udp, datagram(port+12, n))),
		v4(47, 0, 0, 0, append(words(0x2000, 0x0800, 0, 1), plain(port+13, n)...)),
		v4(udp, 0, 0, 0, append(datagram(port+14, n), 0, 0, 0)),
		v4(1, 0, 0, 0, append(words(0x0303, 0, 0, 0), plain(port, n)...)),
		v6(58, words(0x0104, 0, 0, 0), v6(udp, datagram(port+6, n))),
	},
		fragments(4, id, datagram(port+15, 1000+n), 0, 1, 2),
		fragments(4, id+1, datagram(port+16, 1000+n), 2, 0, 0, 1),
		fragments(4, id+2, datagram(port+17, 1000+n), [][]int{{0, 2}, {0, 1, 2}}[round%2]...),
		fragments(6, id, datagram(port+18, 1000+n), 1, 2, 0),
		fragments(6, id+1, datagram(port+19, 1000+n), [][]int{{0, 1}, {0, 1, 2}}[round%2]...))
}

type link struct {
	name   string
	number int
	header func(etherType, family int) []byte
}

func ethernet(rest ...int) []byte {
	return append(words(0x0200, 0, 1, 0x0200, 0, 2), words(rest...)...)
}

var links = []link{
	{"raw", rawIP, func(_, _ int) []byte { return nil }},
	{"ethernet", 1, func(e, _ int) []byte { return ethernet(e) }},
	{"vlan", 1, func(e, _ int) []byte { return ethernet(0x8100, 5, e) }},
	{"qinq", 1, func(e, _ int) []byte { return ethernet(0x88a8, 5, 0x8100, 6, e) }},
	{"mpls", 1, func(_, _ int) []byte { return ethernet(0x8847, 0x10, 0x40, 0x11, 0x140) }},
	{"cooked", 113, func(e, _ int) []byte { return words(0, 1, 6, 0, 0, 0, 0, e) }},
	{"cooked vlan", 113, func(e, _ int) []byte { return words(0, 1, 6, 0, 0, 0, 0, 0x8100, 5, e) }},
	{"cooked2", 276, func(e, _ int) []byte { return words(e, 0, 0, 1, 1, 6, 0, 0, 0, 0) }},
	{"null", 0, func(_, f int) []byte { return words(f<<8, 0) }},
	{"null swapped", 0, func(_, f int) []byte { return words(0, f) }},
	{"loop", 108, func(_, f int) []byte { return words(0, f) }},
}

type frame struct {
	at     time.Duration
	data   []byte
	length int
}

const rounds = 6

// frames gives some rounds of oddities on a link, cut to a snap length.
func (l link) frames(port, snap int) (frames []frame) {
	random := rand.New(rand.NewPCG(uint64(port), 1))
	at := epoch
	for round := range rounds {
		for _, packet := range oddities(port, round, random.IntN(200)) {
			data := append(l.header(0x0800, 2), packet...)
			if packet[0]>>4 == 6 {
				data = append(l.header(0x86dd, []int{24, 28, 30}[round%3]), packet...)
			}
			if l.number == 1 {
				data = append(data, make([]byte, max(60-len(data), 0))...)
			}
			at += time.Duration(random.Int64N(int64(50 * time.Millisecond)))
			frames = append(frames, frame{at, data[:min(len(data), snap)], len(data)})
		}
	}
	return frames
}

func longs(order binary.AppendByteOrder, b []byte, values ...int64) []byte {
	for _, v := range values {
		b = order.AppendUint32(b, uint32(v))
	}
	return b
}

// classic writes a pcap file, whose unit is a microsecond or a nanosecond.
func classic(order binary.AppendByteOrder, unit time.Duration, link int, frames []frame) []byte {
	b := longs(order, nil, map[time.Duration]int64{time.Microsecond: 0xa1b2c3d4, time.Nanosecond: 0xa1b23c4d}[unit])
	b = longs(order, order.AppendUint16(order.AppendUint16(b, 2), 4), 0, 0, 65535, int64(link))
	for _, f := range frames {
		b = append(longs(order, b, int64(f.at/time.Second), int64(f.at%time.Second/unit), int64(len(f.data)), int64(f.length)), f.data...)
	}
	return b
}

func block(order binary.AppendByteOrder, kind int64, body []byte) []byte {
	body = append(body, make([]byte, -len(body)&3)...)
	size := int64(len(body) + 12)
	return longs(order, append(longs(order, nil, kind, size), body...), size)
}

// A tap is a pcapng interface and what it captured.
type tap struct {
	link       int
	resolution byte
	perSecond  int64
	frames     []frame
}

// section writes a pcapng section, whose timestamps are offsets from the epoch.
func section(order binary.AppendByteOrder, taps ...tap) []byte {
	shorts := func(b []byte, x, y int) []byte {
		return order.AppendUint16(order.AppendUint16(b, uint16(x)), uint16(y))
	}
	b := block(order, 0x0a0d0d0a, longs(order, shorts(longs(order, nil, 0x1a2b3c4d), 1, 0), -1, -1))
	for _, t := range taps {
		body := append(shorts(longs(order, shorts(nil, t.link, 0), 0), 9, 1), t.resolution, 0, 0, 0)
		body = order.AppendUint64(shorts(body, 14, 8), uint64(epoch/time.Second))
		b = append(b, block(order, 1, shorts(body, 0, 0))...)
	}
	b = append(b, block(order, 4, make([]byte, 4))...)
	for i, t := range taps {
		for _, f := range t.frames {
			ticks := int64((f.at - epoch).Seconds() * float64(t.perSecond))
			b = append(b, block(order, 6, append(longs(order, nil, int64(i), ticks>>32, ticks, int64(len(f.data)), int64(f.length)), f.data...))...)
		}
	}
	return b
}

// everyLink is a pcapng file of two sections, with each link whole in one and cut short in the other.
func everyLink() []byte {
	var whole, cut []tap
	for i, l := range links {
		t := []tap{{0, 6, 1e6, nil}, {0, 9, 1e9, nil}, {0, 3, 1e3, nil}, {0, 0x80 | 20, 1 << 20, nil}}[i%4]
		whole = append(whole, tap{l.number, t.resolution, t.perSecond, l.frames(20000+200*i, 1<<16)})
		cut = append(cut, tap{l.number, t.resolution, t.perSecond, l.frames(20100+200*i, 128)})
	}
	slices.Reverse(cut)
	return append(section(little, whole...), section(big, cut...)...)
}

// sent is a UDP packet from a port, some time into a capture.
func sent(at time.Duration, port, payload int) frame {
	data := plain(port, payload)
	return frame{epoch + at, data, len(data)}
}

func raw(frames []frame) []byte { return classic(little, time.Nanosecond, rawIP, frames) }

func read(t testing.TB, capture []byte) *traffic.Report {
	t.Helper()
	r, err := traffic.Read(bytes.NewReader(capture))
	if err != nil {
		t.Fatal(err)
	}
	return r
}
