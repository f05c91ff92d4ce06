package agones

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// healthInterval is under half of Agones' default period, so that one ping may be lost.
	healthInterval = 2 * time.Second
	// pollInterval is how often the sidecar, which answers from its cache, is asked again.
	pollInterval = 100 * time.Millisecond
	// sidecarTimeout bounds one call, and all the tries at Shutdown.
	sidecarTimeout = 2 * time.Second
)

// Sidecar is a game server's link to the Agones sidecar in its pod.
type Sidecar struct {
	service
	log       *slog.Logger
	stopPings context.CancelFunc
	pinger    sync.WaitGroup
}

// Address is where players reach a server.
type Address struct {
	// Game is the host and port for TCP and UDP.
	Game string
	// WebTransportPort is that of the port named "webtransport", or zero.
	WebTransportPort uint16
}

type gameServer struct {
	Status struct {
		State   string `json:"state"`
		Address string `json:"address"`
		Ports   []port `json:"ports"`
	} `json:"status"`
}

type port struct {
	Name   string `json:"name"`
	Number uint16 `json:"port"`
}

type keyValue struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Attach sends health pings to the sidecar on a port of loopback, until Shutdown.
func Attach(httpPort string, log *slog.Logger) (*Sidecar, error) {
	if number, err := strconv.ParseUint(httpPort, 10, 16); err != nil || number == 0 {
		return nil, fmt.Errorf("AGONES_SDK_HTTP_PORT is %q, and not a port; Agones sets it in a GameServer's pod", httpPort)
	}
	s := &Sidecar{service: newService("http://localhost:"+httpPort, &http.Transport{}, sidecarTimeout), log: log}
	ctx, stop := context.WithCancel(context.Background())
	s.stopPings = stop
	s.pinger.Go(func() {
		for s.tell(ctx, "POST /health") == nil {
			pause(ctx, healthInterval)
		}
	})
	return s, nil
}

// Address waits until Agones has given the server one.
func (s *Sidecar) Address(ctx context.Context) (at Address, err error) {
	gs, err := s.await(ctx, func(gs gameServer) bool { return gs.Status.Address != "" })
	if err != nil {
		return at, err
	}
	ports := gs.Status.Ports
	if i := slices.IndexFunc(ports, func(p port) bool { return p.Name == "webtransport" }); i >= 0 {
		at.WebTransportPort = ports[i].Number
		ports = slices.Delete(ports, i, i+1)
	}
	if len(ports) == 0 {
		return at, errors.New("the GameServer has no port for the game; give it one whose protocol is TCPUDP")
	}
	// Agones lists a TCPUDP port twice, as NAME-tcp and NAME-udp, with one number.
	game := max(slices.IndexFunc(ports, func(p port) bool { return p.Name == "game" || strings.HasPrefix(p.Name, "game-") }), 0)
	at.Game = net.JoinHostPort(gs.Status.Address, strconv.Itoa(int(ports[game].Number)))
	return at, nil
}

// Offer labels the server for Allocator.Allocate, says that it is Ready, and waits until it is Allocated.
func (s *Sidecar) Offer(ctx context.Context, game, version, region string) error {
	for key, value := range labels(game, version, region) {
		if _, err := insist[empty](ctx, s, "PUT /metadata/label", keyValue{key, value}); err != nil {
			return err
		}
	}
	if err := s.tell(ctx, "POST /ready"); err != nil {
		return err
	}
	s.log.Info("ready, and waiting for Agones to allocate this server")
	_, err := s.await(ctx, func(gs gameServer) bool { return gs.Status.State == "Allocated" })
	return err
}

// Shutdown asks Agones to delete the server. If that fails, it does so for want of pings.
func (s *Sidecar) Shutdown() {
	ctx, cancel := context.WithTimeout(context.Background(), sidecarTimeout)
	defer cancel()
	_ = s.tell(ctx, "POST /shutdown") // it has logged why
	s.stopPings()
	s.pinger.Wait()
	s.http.CloseIdleConnections()
}

func (s *Sidecar) await(ctx context.Context, reached func(gameServer) bool) (gameServer, error) {
	for {
		gs, err := insist[gameServer](ctx, s, "GET /gameserver", empty{})
		if err != nil || reached(gs) {
			return gs, err
		}
		pause(ctx, pollInterval)
	}
}

func (s *Sidecar) tell(ctx context.Context, route string) error {
	_, err := insist[empty](ctx, s, route, empty{})
	return err
}

// insist fails only when ctx ends, since the sidecar may start after the server, or restart.
func insist[Answer, Request any](ctx context.Context, s *Sidecar, route string, request Request) (Answer, error) {
	for first := true; ; first = false {
		answer, err := call[Answer](ctx, &s.service, route, request)
		if err != nil && first && ctx.Err() == nil {
			s.log.Warn("the Agones sidecar failed, and will be tried again", "call", route, "error", err)
		}
		if err == nil || !pause(ctx, pollInterval) {
			return answer, err
		}
	}
}

// pause reports whether ctx outlasted it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
