//go:build !js

package command

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/relay"
)

const iceVariable = "SAMETICK_ICE_SECRET"

// relayFlags are those for STUN and TURN that need parsing.
type relayFlags struct {
	public, ports, secretFile string
	allowed                   []string
}

func (f *relayFlags) add(cmd *cobra.Command, cfg *lobby.Config) {
	set, r := cmd.Flags(), &cfg.Relay
	set.StringVar(&r.Addr, "turn-addr", "", "the `HOST:PORT`, for UDP and TCP, of a STUN and TURN server for player hosts (default none)")
	set.StringVar(&f.public, "turn-public", "", "the `IP` address at which players reach it (default that of --turn-addr)")
	set.StringVar(&f.ports, "turn-ports", "", "the UDP ports that it relays on, as `MIN-MAX` (default any)")
	set.StringArrayVar(&f.allowed, "turn-allow", nil, "a `CIDR` that it relays to, although it is private or this machine's; may be repeated")
	set.IntVar(&r.Allocations, "turn-allocations", relay.DefaultAllocations, "the most relayed ports")
	set.IntVar(&r.AccountAllocations, "turn-account-allocations", relay.DefaultAccountAllocations, "the most relayed ports of one account")
	set.IntVar(&r.Rate, "turn-rate", relay.DefaultRate, "the most relayed `BYTES` in a second")
	set.IntVar(&r.AccountRate, "turn-account-rate", relay.DefaultAccountRate, "the most relayed `BYTES` in a second for one account")
	set.StringArrayVar(&cfg.ICEServers, "ice-server", nil, "the stun:, turn: or turns: `URL` of an outside server; may be repeated")
	set.StringVar(&f.secretFile, "ice-secret-file", "", "the `FILE` of the secret shared with outside TURN servers (default $"+iceVariable+")")
}

func (f *relayFlags) parse(cfg *lobby.Config) (err error) {
	r := &cfg.Relay
	if cfg.ICESecret, err = commands.Secret("--ice-secret-file", f.secretFile, iceVariable); err != nil {
		return err
	}
	switch {
	case r.Addr == "" && (f.public+f.ports != "" || len(f.allowed) > 0):
		return errors.New("--turn-public, --turn-ports and --turn-allow need --turn-addr")
	case min(r.Allocations, r.AccountAllocations, r.Rate, r.AccountRate) <= 0:
		return fmt.Errorf("the TURN server's quotas must be above zero, and one is %d", min(r.Allocations, r.AccountAllocations, r.Rate, r.AccountRate))
	}
	if f.public != "" {
		if r.Public, err = netip.ParseAddr(f.public); err != nil {
			return fmt.Errorf("--turn-public %q: write it as an IP address, with no port", f.public)
		}
	}
	if f.ports != "" {
		first, last, _ := strings.Cut(f.ports, "-")
		low, lowErr := strconv.ParseUint(first, 10, 16)
		high, highErr := strconv.ParseUint(last, 10, 16)
		if r.MinPort, r.MaxPort = uint16(low), uint16(high); lowErr != nil || highErr != nil || low == 0 || low > high {
			return fmt.Errorf("--turn-ports %q: write it as MIN-MAX, such as 50000-54095", f.ports)
		}
	}
	r.Allow, err = parsePrefixes("--turn-allow", f.allowed)
	return err
}

func parsePrefixes(flag string, texts []string) (all []netip.Prefix, err error) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if all = append(all, prefix); err != nil {
			return nil, fmt.Errorf("%s %q: write it as a CIDR, such as 10.0.0.0/8", flag, text)
		}
	}
	return all, nil
}
