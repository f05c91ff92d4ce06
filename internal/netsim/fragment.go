package netsim

// reassembly counts the fragments of one datagram that got through. The queues
// keep a datagram's fragments together and in order.
type reassembly struct {
	datagram uint64
	arrived  int
}

// fragment queues pkt in pieces that fit the MTU. The last one holds all the data.
func (p *pipe) fragment(pkt *packet) {
	const udp, fragmentHeaderIPv6 = 8, 8
	header := headersIPv4 - udp
	left := pkt.size - header
	if pkt.size-len(pkt.data) == headersIPv6 {
		header, left = headersIPv6-udp+fragmentHeaderIPv6, len(pkt.data)+udp
	}
	room := (p.mtu - header) &^ 7 // offsets count in units of 8 bytes
	p.fragmented++
	for pkt.datagram = p.fragmented; left > room; left -= room {
		piece := p.filler(leadingFragment, header+room)
		piece.datagram = pkt.datagram
		pkt.leading++
		p.enter(p.now, piece)
		p.drain(p.now)
	}
	pkt.size = header + left
	p.enter(p.now, pkt)
}

// add takes a packet that was not lost, and reports whether it completes a datagram.
func (r *reassembly) add(pkt *packet) bool {
	if pkt.datagram != r.datagram {
		*r = reassembly{datagram: pkt.datagram}
	}
	if pkt.kind == leadingFragment {
		r.arrived++
		return false
	}
	return r.arrived == pkt.leading
}
