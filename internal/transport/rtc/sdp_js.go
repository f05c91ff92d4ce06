package rtc

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/sametick/sametick/internal/transport"
)

// sdp describes the other side to a browser. Writing it here, from checked
// fields, means that no player's SDP ever reaches another.
func (d *description) sdp(offer bool) string {
	setup := "active"
	if offer {
		setup = "actpass"
	}
	return strings.Join([]string{
		"v=0", "o=- 1 1 IN IP4 0.0.0.0", "s=-", "t=0 0", "a=group:BUNDLE 0",
		"m=application 9 UDP/DTLS/SCTP webrtc-datachannel", "c=IN IP4 0.0.0.0", "a=mid:0",
		"a=ice-ufrag:" + d.ufrag, "a=ice-pwd:" + d.password, "a=ice-options:trickle",
		"a=fingerprint:sha-256 " + strings.ReplaceAll(fmt.Sprintf("% X", d.fingerprint), " ", ":"), "a=setup:" + setup,
		"a=sctp-port:5000", "a=max-message-size:" + strconv.Itoa(transport.MaxPayload), "",
	}, "\r\n")
}

// parseSDP reads a browser's description of itself.
func parseSDP(sdp string) (d description, err error) {
	attribute := func(prefix string) string {
		_, rest, _ := strings.Cut(sdp, "\na="+prefix)
		value, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(value)
	}
	d.ufrag, d.password = attribute("ice-ufrag:"), attribute("ice-pwd:")
	fingerprint, err := hex.DecodeString(strings.ReplaceAll(attribute("fingerprint:sha-256 "), ":", ""))
	if err != nil || copy(d.fingerprint[:], fingerprint) != fingerprintSize || d.ufrag == "" || d.password == "" {
		return d, errors.New("this browser's session description lacks ICE credentials or a SHA-256 fingerprint")
	}
	return d, nil
}

// parseAttribute reads a browser's candidate. It refuses TCP, and the mDNS names
// behind which browsers hide local addresses. They offer no loopback address, but
// a local one's port answers there too.
func parseAttribute(attribute string, overTCP, loopback bool) (candidate, bool) {
	fields := strings.Fields(attribute)
	if len(fields) < 8 || !strings.EqualFold(fields[2], "udp") {
		return candidate{}, false
	}
	if loopback && fields[7] == "host" {
		fields[4] = "127.0.0.1"
	}
	ip, ipErr := netip.ParseAddr(fields[4])
	port, portErr := strconv.ParseUint(fields[5], 10, 16)
	via := routeOf(fields[7], overTCP)
	return candidate{via, netip.AddrPortFrom(ip.Unmap().WithZone(""), uint16(port))}, ipErr == nil && portErr == nil
}

func routeOf(candidateType string, overTCP bool) route {
	switch {
	case candidateType == "host":
		return viaHost
	case candidateType != "relay":
		return viaNAT
	case overTCP:
		return viaRelayTCP
	default:
		return viaRelay
	}
}
