//go:build !js

package hosting

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/pion/stun/v4"

	"github.com/sametick/sametick/internal/lobby/api"
)

const stunInterval = 200 * time.Millisecond

// udpIsBlocked reports that the first server for UDP, if there is one, has not answered by the end of ctx.
func udpIsBlocked(ctx context.Context, servers []api.ICEServer) bool {
	for _, s := range servers {
		for _, url := range s.URLs {
			if at, err := stun.ParseURI(url); err == nil && at.Proto == stun.ProtoTypeUDP && !at.IsSecure() {
				return !answers(ctx, net.JoinHostPort(at.Host, strconv.Itoa(at.Port)))
			}
		}
	}
	return false
}

func answers(ctx context.Context, server string) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "udp", server)
	if err != nil {
		return false
	}
	defer conn.Close()
	request, answer := stun.MustBuild(stun.TransactionID, stun.BindingRequest), make([]byte, 1500)
	for ctx.Err() == nil {
		_, _ = conn.Write(request.Raw)
		_ = conn.SetReadDeadline(time.Now().Add(stunInterval))
		n, err := conn.Read(answer)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err == nil && stun.IsMessage(answer[:n])
		}
	}
	return false
}
