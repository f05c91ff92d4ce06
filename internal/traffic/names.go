package traffic

import (
	"context"
	"net/netip"
	"strings"
	"time"
)

const maxNames = 64

// A Resolver gives the names of an address, as net.Resolver's LookupAddr does.
type Resolver func(ctx context.Context, address string) ([]string, error)

// Resolve fills Names for the busiest flows' addresses, and gives up after ten seconds.
func (r *Report) Resolve(ctx context.Context, lookUp Resolver) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	r.Names = map[netip.Addr]string{}
	asked := map[netip.Addr]bool{}
	for _, f := range r.Flows {
		for _, address := range [...]netip.Addr{f.Src.Addr(), f.Dst.Addr()} {
			if asked[address] || len(asked) == maxNames || ctx.Err() != nil {
				continue
			}
			asked[address] = true
			if names, _ := lookUp(ctx, address.String()); len(names) > 0 { // many addresses have none
				r.Names[address] = strings.TrimSuffix(names[0], ".")
			}
		}
	}
}
