package udp

import (
	"cmp"
	"fmt"
	"net"
)

const maxDSCP = 63

// CheckDSCP reports a code point that does not fit its six bits.
func CheckDSCP(dscp uint8) error {
	if dscp > maxDSCP {
		return fmt.Errorf("a DSCP of %d is out of range; use 0 to %d, such as 46 for expedited forwarding", dscp, maxDSCP)
	}
	return nil
}

// SetDSCP marks every datagram from now on with a differentiated services code
// point. Zero does nothing, and so does any value where the system leaves
// marking to its administrator, as Windows does.
func (s *Socket) SetDSCP(dscp uint8) error {
	if err := CheckDSCP(dscp); err != nil || dscp == 0 {
		return err
	}
	if s.driver == nil {
		return net.ErrClosed
	}
	var refusal error
	err := s.driver.control(func(fd uintptr) { refusal = setTrafficClass(fd, s.local.Addr().Is6(), int(dscp)<<2) })
	if err = cmp.Or(err, refusal); err != nil {
		return fmt.Errorf("udp: cannot set the DSCP: %w", err)
	}
	return nil
}
