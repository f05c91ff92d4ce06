// Package proxy puts a simulated link between each client of any UDP program and
// its server. TCP on the same port passes through unimpaired.
package proxy

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/netsim"
)

const (
	defaultMaxClients = 1024
	defaultIdle       = 2 * time.Minute
	// maxMemory bounds the datagrams that wait on all links together.
	maxMemory = 256 << 20
	// warnInterval is the least time between warnings, so that a flood cannot fill the log.
	warnInterval = 10 * time.Second
	// errorPause keeps a lasting error from spinning a loop.
	errorPause = time.Millisecond
)

// Config describes a proxy. Listen and To are required.
type Config struct {
	Listen string // host:port; an empty host is every address, and port 0 a free one
	To     string // host:port of the server; an empty host is loopback
	Link   netsim.Spec
	Seed   uint64
	// OnlyUDP turns TCP away.
	OnlyUDP bool
	// MaxClients bounds UDP clients, and apart from them TCP connections. The default is 1,024.
	MaxClients int
	// Idle is the silence, in both directions, after which a client is forgotten. The default is 2 minutes.
	Idle time.Duration
	// Logger hears of clients that were turned away. The default discards.
	Logger *slog.Logger
}

// Stats are a proxy's UDP counts so far.
type Stats struct {
	Clients int   // at present
	Refused int64 // datagrams from clients for which there was no room
	// Bytes as sent, before any loss, with IP and UDP headers.
	UpBytes, DownBytes int64
}

// Proxy is a bound proxy. Its methods may be called from any goroutine.
type Proxy struct {
	config   Config
	addr, to netip.AddrPort
	udp      *net.UDPConn
	tcp      *net.TCPListener
	epoch    time.Time
	alarm    *alarm
	running  sync.WaitGroup

	mu       sync.Mutex
	relay    *netsim.Relay
	clients  map[netip.AddrPort]*client
	schedule schedule
	alarmAt  time.Duration
	warnedAt time.Duration
	stats    Stats
	stopped  bool
}

// Listen binds the proxy's port. The caller must go on to Serve, which frees it.
func Listen(c Config) (*Proxy, error) {
	c.MaxClients, c.Idle = cmp.Or(c.MaxClients, defaultMaxClients), cmp.Or(c.Idle, defaultIdle)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	to, err := resolveServer(c.To)
	if err != nil {
		return nil, fmt.Errorf("cannot forward to %q: %w", c.To, err)
	}
	p := &Proxy{
		config: c, to: to, epoch: time.Now(), relay: netsim.NewRelay(c.Link, c.Seed, maxMemory),
		clients: map[netip.AddrPort]*client{}, alarmAt: netsim.Never, warnedAt: -warnInterval,
	}
	if err := p.bind(); err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", c.Listen, err)
	}
	if reaches(to, p.addr) {
		err = fmt.Errorf("cannot forward to %q: that is the proxy itself; give the server another port", c.To)
	} else {
		p.alarm, err = newAlarm()
	}
	if err != nil {
		p.unbind()
		return nil, err
	}
	return p, nil
}

// Addr is where the proxy listens.
func (p *Proxy) Addr() netip.AddrPort { return p.addr }

// To is the server's address, as resolved.
func (p *Proxy) To() netip.AddrPort { return p.to }

// Stats returns the counts so far.
func (p *Proxy) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.stats
	stats.Clients = len(p.clients)
	return stats
}

// SetLink changes every client's link, and that of those to come.
func (p *Proxy) SetLink(spec netsim.Spec) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.relay.Set(spec)
	now := p.now()
	for _, c := range p.clients {
		c.up.Set(now)
		c.down.Set(now)
		p.advance(now, c)
	}
	p.setAlarm()
}

// Serve forwards until ctx ends, and returns once everything is closed.
// Datagrams still on a link are lost. Call it once.
func (p *Proxy) Serve(ctx context.Context) {
	p.running.Go(p.readClients)
	p.running.Go(p.keepSchedule)
	if p.config.OnlyUDP {
		_ = p.tcp.Close()
	} else {
		p.running.Go(func() { p.acceptStreams(ctx) })
	}
	<-ctx.Done()

	p.unbind()
	p.mu.Lock()
	p.stopped = true
	p.alarm.close()
	for _, c := range p.clients {
		p.forget(c)
	}
	p.mu.Unlock()
	p.running.Wait()
}

func (p *Proxy) now() time.Duration { return time.Since(p.epoch) }

// warn needs p.mu.
func (p *Proxy) warn(message string, cause error) {
	if now := p.now(); now-p.warnedAt >= warnInterval {
		p.warnedAt = now
		p.config.Logger.Warn(message, "cause", cause)
	}
}
