package pcap

import "encoding/binary"

func (r *Reader) openClassic(magic []byte) error {
	for _, r.order = range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		perSecond, framing := uint64(1e6), 16
		switch r.order.Uint32(magic) {
		case 0xa1b2c3d4:
		case 0xa1b23c4d:
			perSecond = 1e9
		case 0xa1b2cd34: // the variant that some routers write
			framing = 24
		default:
			continue
		}
		header, err := r.take(24)
		if err != nil {
			return err
		}
		// The link type's upper half describes checksums.
		r.sources = []source{{link: uint16(r.order.Uint32(header[20:])), perSecond: perSecond}}
		r.next = func() (Record, error) { return r.nextClassic(framing) }
		return nil
	}
	return errForeign
}

func (r *Reader) nextClassic(framing int) (Record, error) {
	header, err := r.start(framing)
	if err != nil {
		return Record{}, err
	}
	size := r.order.Uint32(header[8:])
	if framing+length(size) > maxRecord {
		return Record{}, damaged("a record claims a length of", size)
	}
	data, err := r.take(framing + int(size))
	if err != nil {
		return Record{}, err
	}
	s := r.sources[0]
	ticks := uint64(r.order.Uint32(data))*s.perSecond + uint64(r.order.Uint32(data[4:]))
	return Record{At: s.time(ticks), Link: s.link, Data: data[framing:], Length: length(r.order.Uint32(data[12:]))}, nil
}
