//go:build !js

package commands

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

type labFlags struct {
	matchFlags
	studyFlags
	video                       VideoFlags
	topology, link, fault, pcap string
	cheat                       string
	players, frameRate          int
	length, inputDelay          time.Duration
	seed                        uint64
	off, linkFor, linkAt        []string
	json, migrate, bytes        bool
	hostTimeout                 time.Duration
	onSuspend                   sametick.SuspendPolicy
}

func labCommand(program string, games []Game) *cobra.Command {
	var f labFlags
	cmd := &cobra.Command{
		Use: "lab", Short: "Play with bots on a simulated network, and report how it felt", Args: cobra.NoArgs,
		Example: "  " + program + " lab --players 16 --link lte,loss=5% --link-at 30s=bungie --off rewind\n" +
			"  " + program + " lab --sweep delay=0ms,50ms,100ms,200ms --sync snapshots,rollback,lockstep --html lab.html",
	}
	game := gameFlag(cmd, games)
	f.matchFlags.add(cmd)
	flags := cmd.Flags()
	f.studyFlags.add(flags)
	if streaming(games) {
		f.video.addPicture(cmd)
	}
	flags.StringVar(&f.topology, "topology", "", "who talks to whom: dedicated, hosted or mesh (default dedicated, or hosted if the match migrates)")
	flags.IntVar(&f.players, "players", 4, "the number of bots")
	flags.StringVar(&f.link, "link", "perfect", "the link between any two parties, as a `SPEC`: "+linkHelp)
	flags.StringArrayVar(&f.linkFor, "link-for", nil, "one player's own link, as `PLAYER=SPEC`, counting from 1; may be repeated")
	flags.StringArrayVar(&f.linkAt, "link-at", nil, "the other links from a time on, as `TIME=SPEC`; may be repeated")
	flags.StringVar(&f.fault, "fault", "", "a mishap that strikes mid-run, by `NAME`: outage, address-change, desync, suspend, host-loss, host-exit or host-suspend")
	flags.StringVar(&f.cheat, "cheat", "", "a way for the last player to cheat, by `NAME`: speed, teleport, tamper, replay, drop-damage, wallhack, "+
		"fake-lag, bad-command, flood, look-ahead, equivocate or aimbot")
	flags.TextVar(&f.onSuspend, "on-suspend", sametick.SuspendIdle, "the `POLICY` for a suspended player, in place of the game's: idle, drop, pause or bot")
	flags.Lookup("on-suspend").DefValue = ""
	flags.BoolVar(&f.migrate, "migrate", false, "have a player's match outlive its host, as the host faults do")
	flags.DurationVar(&f.hostTimeout, "host-timeout", 0, "how long a player who hosts may be silent before another takes over (default 2s)")
	flags.DurationVar(&f.length, "for", 0, "how long the bots play, in virtual time (default 1m, or the match's length if the game knows it)")
	flags.DurationVar(&f.inputDelay, "input-delay", 0, "how long clients hold inputs back, under rollback (default automatic)")
	flags.Uint64Var(&f.seed, "seed", 1, "the same seed gives the same run")
	flags.IntVar(&f.frameRate, "frame-rate", 0, "frames a second on each client (default the tick rate, and under an input model at least 60)")
	flags.StringArrayVar(&f.off, "off", nil, "`TECHNIQUES` to do without: all, or some of "+(^sametick.Techniques(0)).String())
	flags.BoolVar(&f.bytes, "bytes", false, "also say where the bytes go: by table, field, event and header")
	flags.StringVar(&f.pcap, "pcap", "", "write every datagram to this `FILE`")
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		g, err := game()
		if err = cmp.Or(err, f.parse(cmd), positive("players", f.players)); err != nil {
			return err
		}
		if f.length <= 0 && cmd.Flags().Changed("for") {
			return positive("for", f.length)
		}
		if f.frameRate == 0 && cmd.Flags().Changed("frame-rate") {
			return positive("frame-rate", f.frameRate)
		}
		if f.inputDelay < 0 {
			return fmt.Errorf("--input-delay cannot be negative, and is %v", f.inputDelay)
		}
		if f.inputDelay == 0 && cmd.Flags().Changed("input-delay") {
			f.inputDelay = -1
		}
		if f.models, err = f.suitAll(cmd, g, f.models); err != nil {
			return err
		}
		return g.lab(cmd, &f)
	}
	return cmd
}

func runLab[S, I any](cmd *cobra.Command, f *labFlags, game *sametick.Game[S, I], hooks sametick.Hooks[S], film Film[S]) error {
	plan, err := f.plan()
	if err != nil {
		return err
	}
	plan.Workers = workers(hooks)
	hooks.Violation = f.policy.over(hooks.Violation)
	if hooks, err = keepDesyncs(game, hooks, f.desyncs, cmd.ErrOrStderr()); err != nil {
		return err
	}
	if cmd.Flags().Changed("on-suspend") {
		own := *game
		own.Suspension, game = sametick.Suspension{Policy: f.onSuspend}, &own
	}
	opts := lab.Options[S]{
		Itemise: f.bytes || f.html+f.svg != "", Migrate: f.migrate, HostTimeout: f.hostTimeout,
		Turns: f.turns, Topology: lab.Topology(f.topology), InputDelay: f.inputDelay,
		Players: f.players, Fault: lab.Fault(f.fault), Cheat: lab.Cheat(f.cheat), For: f.length, Seed: f.seed, FrameRate: f.frameRate,
		TickRate: f.tickRate, MaxRewind: f.maxRewind, TimeDelay: f.timeDelay, Settings: f.settings, Hooks: hooks,
	}
	if film != nil {
		if err := f.video.parsePicture(); err != nil {
			return err
		}
		opts.Video = film(f.video, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	}
	if opts.LinkFor, err = pairs("link-for", "PLAYER=SPEC, such as 2=lte", f.linkFor, strconv.Atoi); err != nil {
		return err
	}
	if opts.LinkAt, err = pairs("link-at", "TIME=SPEC, such as 10s=lte", f.linkAt, time.ParseDuration); err != nil {
		return err
	}
	if err := checkSwept(&opts); err != nil && len(f.sweeps) > 0 {
		return fmt.Errorf("--sweep: %w", err)
	}
	for _, text := range f.off {
		var off sametick.Techniques
		if err := off.UnmarshalText([]byte(text)); err != nil {
			return fmt.Errorf("--off: %w", err)
		}
		opts.Off |= off
	}
	warnOfLinks(cmd.ErrOrStderr(), slices.AppendSeq(slices.AppendSeq([]string{f.link}, maps.Values(opts.LinkFor)), maps.Values(opts.LinkAt)))
	file := &lateFile{name: f.pcap}
	if f.pcap != "" {
		opts.Capture = file
	}
	recording := &lateFile{name: f.record}
	if f.record != "" {
		opts.Record = recording
	}
	s, err := study(plan, game, opts, cmd.ErrOrStderr())
	if err = cmp.Or(err, file.Close(), recording.Close()); err != nil {
		return err
	}
	return cmp.Or(f.draw(cmd, s), f.print(cmd.OutOrStdout(), s))
}
