//go:build !js

package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/demo/wasm"
	"github.com/sametick/sametick/internal/demo/web/menu"
)

const clientPath = "/client.wasm"

// clients unpacks or builds each game's WebAssembly when it is first asked for, and keeps it in memory.
type clients struct {
	// ctx bounds the builds. A request's does not, since others may wait for the same one.
	ctx      context.Context
	stop     context.CancelFunc
	source   string
	progress io.Writer
	byName   map[string]*program
}

type program struct {
	name string

	mu     sync.Mutex // held throughout a build
	binary file
	loader []byte // nil until it is built
}

func newClients(ctx context.Context, source string, progress io.Writer) *clients {
	c := &clients{source: source, progress: progress, byName: map[string]*program{menu.HostingClient: {name: menu.HostingClient}}}
	c.ctx, c.stop = context.WithCancel(ctx)
	for _, game := range menu.Games {
		c.byName[game.Name] = &program{name: game.Name}
	}
	return c
}

// get builds the client of a game, or of the first if there is no such game. After a failure it tries again.
func (c *clients) get(name string) (*program, error) {
	p := cmp.Or(c.byName[name], c.byName[menu.Games[0].Name])
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.loader != nil {
		return p, nil
	}
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	if c.source == "" && wasm.HasBundle() {
		bundled, err := wasm.Bundled(p.name)
		if err != nil {
			return nil, err
		}
		p.binary, p.loader = newFile(".wasm", bundled.Binary), bundled.Loader
		return p, nil
	}
	fmt.Fprintf(c.progress, "building the browser client for %s with the go tool; the first time can take a minute\n", p.name)
	start := time.Now()
	built, err := wasm.Build(c.ctx, c.source, wasm.ClientsDir+p.name)
	if err != nil {
		return nil, fmt.Errorf("cannot build the browser client: %w", err)
	}
	p.binary, p.loader = newFile(".wasm", built.Binary), built.Loader
	fmt.Fprintf(c.progress, "built it in %.1f s: %.2f MB gzipped\n", time.Since(start).Seconds(), float64(len(p.binary.gzipped))/1e6)
	return p, nil
}

// site builds the first client, so that the page comes up at once and a broken toolchain shows at the start.
func (c *clients) site() (site, error) {
	p, err := c.get(menu.Games[0].Name)
	if err != nil {
		return nil, err
	}
	return newSite(p.loader)
}

func (c *clients) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p, err := c.get(r.URL.Query().Get("game"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	p.binary.ServeHTTP(w, r)
}

// close stops any build, and waits until it has cleaned up.
func (c *clients) close() {
	c.stop()
	for name := range c.byName {
		_, _ = c.get(name)
	}
}
