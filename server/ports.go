//go:build !js

package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"path"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mint"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/transport/udp"
	"github.com/sametick/sametick/internal/transport/web"
)

// ports is everything that listens on a server's address.
type ports struct {
	addr     string
	tcp      net.Listener
	udp      *udp.Socket
	native   *netcode.Server
	issuer   *mint.Issuer
	browsers *web.Server
	http     *http.Server
	endpoint transport.Endpoint // native and browsers together
}

func openPorts(addr string, connections int, origins []string, now func() time.Duration) (*ports, error) {
	for _, pattern := range origins {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("the origin %q: %w", pattern, err)
		}
	}
	p := &ports{}
	if err := p.bind(addr); err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", addr, err)
	}
	p.browsers = web.NewServer(web.Config{MaxClients: connections, Origins: origins})
	var err error
	p.native, err = netcode.NewServer(p.udp, netcode.ServerConfig{Random: rand.Reader, MaxClients: connections, Timeout: model.Timeout})
	if err == nil {
		p.issuer, err = mint.NewIssuer(func(dialled netip.AddrPort, _ string) ([]byte, string, error) {
			token, err := p.native.Mint(now(), dialled)
			return token, "1", err
		})
	}
	if err != nil {
		p.close()
		return nil, err
	}
	p.endpoint = transport.Merge(p.native, p.browsers)
	return p, nil
}

// bind takes the same port for TCP and UDP.
func (p *ports) bind(addr string) error {
	wanted, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return err
	}
	// A port that the system picks for TCP may be taken for UDP.
	for tries := 16; ; tries-- {
		tcp, err := net.ListenTCP("tcp", wanted)
		if err != nil {
			return err
		}
		bound := tcp.Addr().(*net.TCPAddr).AddrPort()
		bound = netip.AddrPortFrom(bound.Addr().Unmap(), bound.Port())
		if p.udp, err = udp.Listen(bound); err == nil {
			p.tcp, p.addr = tcp, bound.String()
			return nil
		}
		_ = tcp.Close()
		if wanted.Port != 0 || tries == 0 {
			return err
		}
	}
}

func (p *ports) route(others http.Handler, health http.HandlerFunc, log *slog.Logger) {
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", health)
	mux.Handle(model.WebPath, p.browsers)
	if others != nil {
		mux.Handle("/", others)
	}
	p.http = &http.Server{
		Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}

// serve starts on TCP, and reports if that fails.
func (p *ports) serve() <-chan error {
	failed := make(chan error, 1)
	p.tcp = mint.Split(p.tcp, p.issuer.Serve)
	go func() {
		if err := p.http.Serve(p.tcp); !errors.Is(err, http.ErrServerClosed) {
			failed <- fmt.Errorf("serving TCP: %w", err)
		}
	}()
	return failed
}

// dropped leaves out the spare copies that every handshake and goodbye has.
func (p *ports) dropped() uint64 {
	d := p.native.Drops()
	return d.Total() - d.Untimely
}

func (p *ports) close() {
	if p.http != nil {
		_ = p.http.Close()
	}
	_ = p.tcp.Close()
	p.browsers.Close()
	_ = p.udp.Close()
}
