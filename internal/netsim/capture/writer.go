// Package capture writes the datagrams of a simulated network as a pcap file,
// for Wireshark and its kin. It is apart from netsim to keep gopacket out of the
// browser client.
package capture

import (
	"bufio"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

const (
	// epochSeconds is 2000-01-01 UTC. It is fixed so that a seed reproduces a
	// file byte for byte.
	epochSeconds = 946_684_800
	maxPayload   = 65_507
	snapLength   = 1 << 18
	hopLimit     = 64
)

// Writer writes a classic pcap file of raw IP packets, timed to the microsecond.
// One goroutine uses it.
type Writer struct {
	out  *bufio.Writer
	pcap *pcapgo.Writer
	err  error

	packet   gopacket.SerializeBuffer
	src, dst [16]byte
	ip4      layers.IPv4
	ip6      layers.IPv6
	udp      layers.UDP
}

// NewWriter writes the file's header to w. The caller calls Flush at the end, and
// closes w.
func NewWriter(w io.Writer) (*Writer, error) {
	out := bufio.NewWriterSize(w, 1<<16)
	c := &Writer{out: out, pcap: pcapgo.NewWriter(out), packet: gopacket.NewSerializeBuffer()}
	c.err = c.pcap.WriteFileHeader(snapLength, layers.LinkTypeRaw)
	if err := c.Flush(); err != nil {
		return nil, err
	}
	return c, nil
}

// Packet records one UDP datagram, and fits netsim.Network.Tap. It travels over
// IPv4 if both addresses are IPv4, and otherwise over IPv6. After an error, which
// Flush returns, Packet does nothing.
func (w *Writer) Packet(at time.Duration, from, to netip.AddrPort, payload []byte) {
	if w.err != nil {
		return
	}
	if w.err = w.build(from, to, payload); w.err != nil {
		return
	}
	data := w.packet.Bytes()
	info := gopacket.CaptureInfo{Timestamp: time.Unix(epochSeconds, int64(at)), CaptureLength: len(data), Length: len(data)}
	w.err = w.pcap.WritePacket(info, data)
}

// Flush writes out what is buffered, and returns the first error so far.
func (w *Writer) Flush() error {
	if err := w.out.Flush(); w.err == nil {
		w.err = err
	}
	if w.err != nil {
		return fmt.Errorf("writing the capture: %w", w.err)
	}
	return nil
}

// build leaves the whole IP packet in w.packet.
func (w *Writer) build(from, to netip.AddrPort, payload []byte) error {
	if len(payload) > maxPayload {
		return fmt.Errorf("%d bytes from %v do not fit a UDP datagram; send at most %d", len(payload), from, maxPayload)
	}
	if err := w.packet.Clear(); err != nil {
		return err
	}
	body, err := w.packet.AppendBytes(len(payload))
	if err != nil {
		return err
	}
	copy(body, payload)

	ip := w.ipHeader(from.Addr(), to.Addr())
	w.udp = layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(to.Port())}
	if err := w.udp.SetNetworkLayerForChecksum(ip); err != nil {
		return err
	}
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	if err := w.udp.SerializeTo(w.packet, options); err != nil {
		return err
	}
	return ip.SerializeTo(w.packet, options)
}

type ipHeader interface {
	gopacket.NetworkLayer
	gopacket.SerializableLayer
}

func (w *Writer) ipHeader(from, to netip.Addr) ipHeader {
	w.src, w.dst = from.As16(), to.As16()
	if from.Unmap().Is4() && to.Unmap().Is4() {
		w.ip4 = layers.IPv4{
			Version: 4, Flags: layers.IPv4DontFragment, TTL: hopLimit, Protocol: layers.IPProtocolUDP,
			SrcIP: w.src[12:], DstIP: w.dst[12:],
		}
		return &w.ip4
	}
	w.ip6 = layers.IPv6{Version: 6, HopLimit: hopLimit, NextHeader: layers.IPProtocolUDP, SrcIP: w.src[:], DstIP: w.dst[:]}
	return &w.ip6
}
