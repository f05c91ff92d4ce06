package pcap

import (
	"encoding/binary"
	"math/bits"
)

// The kinds of pcapng block that matter here.
const (
	sectionBlock   = 0x0a0d0d0a
	interfaceBlock = 1
	obsoleteBlock  = 2
	simpleBlock    = 3
	enhancedBlock  = 6
)

const maxInterfaces = 1 << 16

// A source is an interface on which records were captured.
type source struct {
	link      uint16
	snap      int
	perSecond uint64
	offset    int64 // seconds
}

// time gives nanoseconds from 1970 to 2116, so that no difference of two overflows.
func (s source) time(ticks uint64) int64 {
	high, low := bits.Mul64(ticks%s.perSecond, 1e9)
	fraction, _ := bits.Div64(high, low, s.perSecond)
	seconds := int64(min(ticks/s.perSecond, 1<<40)) + s.offset
	return min(max(seconds, 0), 1<<62/1_000_000_000)*1e9 + int64(fraction)
}

// block consumes a block, and returns its body if it is of a kind that has use.
func (r *Reader) block() (kind uint32, body []byte, err error) {
	header, err := r.start(12)
	if err != nil {
		return 0, nil, err
	}
	if binary.BigEndian.Uint32(header) == sectionBlock {
		switch mark := binary.BigEndian.Uint32(header[8:]); mark {
		case 0x1a2b3c4d:
			r.order = binary.BigEndian
		case 0x4d3c2b1a:
			r.order = binary.LittleEndian
		default:
			return 0, nil, damaged("a section's byte-order mark is", mark)
		}
		r.sources = r.sources[:0]
	}
	kind, stated := r.order.Uint32(header), r.order.Uint32(header[4:])
	size := (length(stated) + 3) &^ 3
	wanted := kind == interfaceBlock || kind == obsoleteBlock || kind == simpleBlock || kind == enhancedBlock
	if stated < 12 || wanted && size > maxRecord {
		return 0, nil, damaged("a block claims a length of", stated)
	}
	if !wanted {
		return kind, nil, r.skip(size)
	}
	data, err := r.take(size)
	if err != nil {
		return 0, nil, err
	}
	if again := r.order.Uint32(data[size-4:]); (length(again)+3)&^3 != size {
		return 0, nil, damaged("a block does not end with its length of", stated)
	}
	return kind, data[8 : size-4], nil
}

func (r *Reader) nextBlock() (Record, error) {
	for {
		kind, body, err := r.block()
		if err != nil {
			return Record{}, err
		}
		switch kind {
		case interfaceBlock:
			if err := r.addSource(body); err != nil {
				return Record{}, err
			}
		case enhancedBlock, obsoleteBlock:
			return r.timed(kind, body)
		case simpleBlock:
			return r.untimed(body)
		}
	}
}

func (r *Reader) timed(kind uint32, body []byte) (Record, error) {
	if len(body) < 20 || length(r.order.Uint32(body[12:])) > len(body)-20 {
		return Record{}, damaged("a packet overruns its block of type", kind)
	}
	index := r.order.Uint32(body)
	if kind == obsoleteBlock {
		index = uint32(r.order.Uint16(body))
	}
	if length(index) >= len(r.sources) {
		return Record{}, damaged("nothing describes interface", index)
	}
	s := r.sources[index]
	r.latest = s.time(uint64(r.order.Uint32(body[4:]))<<32 | uint64(r.order.Uint32(body[8:])))
	return Record{At: r.latest, Link: s.link, Data: body[20:][:r.order.Uint32(body[12:])], Length: length(r.order.Uint32(body[16:]))}, nil
}

func (r *Reader) untimed(body []byte) (Record, error) {
	if len(body) < 4 || len(r.sources) == 0 {
		return Record{}, damaged("no length or no interface for a block of type", simpleBlock)
	}
	s, size := r.sources[0], length(r.order.Uint32(body))
	data := body[4:][:min(size, len(body)-4)]
	if s.snap > 0 {
		data = data[:min(s.snap, len(data))]
	}
	return Record{At: r.latest, Untimed: true, Link: s.link, Data: data, Length: size}, nil
}

func (r *Reader) addSource(body []byte) error {
	const resolutionOption, offsetOption = 9, 14
	if len(body) < 8 || len(r.sources) == maxInterfaces {
		return damaged("cannot read interface", uint32(len(r.sources)))
	}
	s := source{link: r.order.Uint16(body), snap: length(r.order.Uint32(body[4:])), perSecond: 1e6}
	for options := body[8:]; len(options) >= 4; {
		code, size := r.order.Uint16(options), int(r.order.Uint16(options[2:]))
		if code == 0 || size > len(options)-4 {
			break
		}
		switch value := options[4:]; {
		case code == resolutionOption && size == 1:
			if s.perSecond = resolution(value[0]); s.perSecond == 0 {
				return damaged("an interface has the timestamp resolution", uint32(value[0]))
			}
		case code == offsetOption && size == 8:
			s.offset = min(max(int64(r.order.Uint64(value)), -1<<40), 1<<40)
		}
		options = options[4+(size+3)&^3:]
	}
	r.sources = append(r.sources, s)
	return nil
}

// resolution gives the ticks in a second, or 0 if 64 bits cannot hold them.
func resolution(code byte) uint64 {
	if code&0x80 != 0 {
		return 1 << (code & 0x7f)
	}
	if code > 19 {
		return 0
	}
	ticks := uint64(1)
	for range code {
		ticks *= 10
	}
	return ticks
}
