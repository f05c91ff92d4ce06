//go:build !js

package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick/internal/discovery"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport/mint"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/transport/udp"
	"github.com/sametick/sametick/internal/transport/web"
)

// maxHTTPConnections is per listener, and leaves out those that became WebSockets.
const maxHTTPConnections = 4096

// ports is everything that listens for a server.
type ports struct {
	addr     netip.AddrPort
	public   string
	tcp      net.Listener
	udp      *udp.Socket
	native   *netcode.Mux
	issuer   *mint.Issuer
	browsers *web.Gateway
	lan      *discovery.Responder // or nil
	http     []*http.Server
	serving  sync.WaitGroup
}

// open leaves it to close to free what it opened before an error.
func (p *ports) open(s *Server, cfg Config) (err error) {
	addr := cmp.Or(cfg.Addr, "127.0.0.1:7777")
	if err := p.bind(addr); err != nil {
		return fmt.Errorf("cannot listen on %q: %w", addr, err)
	}
	if err := p.udp.SetDSCP(cfg.DSCP); err != nil {
		return err
	}
	p.native = netcode.NewMux(p.udp)
	if p.public, err = publicAddr(cfg.PublicAddr, p.addr); err != nil {
		return err
	}
	if p.issuer, err = mint.NewIssuer(s.mint); err != nil {
		return err
	}
	if cfg.Discoverable {
		if err := p.discover(s); err != nil {
			return err
		}
	}
	webTransport, err := webTransportAddr(cfg.WebTransportAddr, p.addr)
	if err != nil {
		return err
	}
	p.browsers, err = web.NewGateway(web.Config{
		Origins: cfg.Origins, WebTransportAddr: webTransport, PublicWebTransportPort: cfg.PublicWebTransportPort,
		Certificate: cfg.Certificate, Resolve: s.resolve, Log: s.log,
	})
	if err != nil {
		return err
	}
	return p.route(s, cfg)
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
			p.tcp, p.addr = tcp, bound
			return nil
		}
		_ = tcp.Close()
		if wanted.Port != 0 || tries == 0 {
			return err
		}
	}
}

func (p *ports) route(s *Server, cfg Config) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle(model.WebPath, p.browsers)
	mux.Handle(model.WebPath+"/", p.browsers)
	if cfg.Handler != nil {
		mux.Handle("/", cfg.Handler)
	}
	switch cfg.MetricsAddr {
	case Off:
	case "":
		mux.Handle("GET /metrics", s.metrics.handler())
	default:
		l, err := net.Listen("tcp", cfg.MetricsAddr)
		if err != nil {
			return fmt.Errorf("cannot serve metrics on %q: %w", cfg.MetricsAddr, err)
		}
		private := http.NewServeMux()
		private.Handle("GET /metrics", s.metrics.handler())
		p.serve(l, private, s.log)
		s.log.Info("serving metrics", "addr", l.Addr().String())
	}
	p.tcp = mint.Split(p.tcp, p.issuer.Serve)
	p.serve(p.tcp, mux, s.log)
	return nil
}

func (p *ports) serve(l net.Listener, handler http.Handler, log *slog.Logger) {
	var open atomic.Int64
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateNew && open.Add(1) > maxHTTPConnections {
				_ = conn.Close()
			} else if state == http.StateClosed || state == http.StateHijacked {
				open.Add(-1)
			}
		},
	}
	p.http = append(p.http, server)
	p.serving.Go(func() {
		if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
			log.Error("stopped serving HTTP", "addr", l.Addr().String(), "error", err)
		}
	})
}

func (p *ports) close() {
	for _, server := range p.http {
		_ = server.Close()
	}
	p.serving.Wait()
	if p.lan != nil {
		p.lan.Close()
	}
	if p.browsers != nil {
		p.browsers.Close()
	}
	if p.tcp != nil {
		_ = p.tcp.Close()
		_ = p.udp.Close()
	}
}
