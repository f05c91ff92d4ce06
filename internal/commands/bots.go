//go:build !js

package commands

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/bot"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/tally"
	"github.com/sametick/sametick/lab"
)

// fullBots is about how many fit on one core with all that a player's client does.
const fullBots = 256

type botsFlags struct {
	count      int
	length     time.Duration
	link       string
	credential string
	limits     client.Limits
	light      bool
	json       bool
}

type botsReport struct {
	Joined      int `json:"joined"`
	Disconnects int `json:"disconnects"`
	Resumes     int `json:"resumes"`
	// MinUpdates is the slowest bot's.
	MinUpdates    float64    `json:"min_updates_per_s"`
	RowsPerUpdate float64    `json:"rows_per_update"`
	RTT           lab.Spread `json:"rtt_ms"`
	Up            float64    `json:"up_bytes_per_s"`
	Down          float64    `json:"down_bytes_per_s"`
	Corrections   int64      `json:"corrections"`
}

func botsCommand(program string, games []Game) *cobra.Command {
	var f botsFlags
	cmd := &cobra.Command{
		Use: "bots ADDRESS", Short: "Play bots on a real server",
		Example: examples(program, "# While serve runs", "bots 127.0.0.1:7777 --count 16 --for 30s"),
	}
	game := gameFlag(cmd, games)
	cmd.Flags().IntVar(&f.count, "count", 4, "the number of bots")
	cmd.Flags().DurationVar(&f.length, "for", 10*time.Second, "how long the bots play once all have joined")
	cmd.Flags().StringVar(&f.link, "link", "", "a simulated link to add to each bot's real one, as a `SPEC`: "+linkHelp)
	cmd.Flags().StringVar(&f.credential, "credential", "", "what each bot shows the server's Admit hook")
	cmd.Flags().IntVar(&f.limits.UpdateRate, "update-rate", 0, "the most snapshots a second that each bot asks for")
	cmd.Flags().IntVar(&f.limits.Bitrate, "bitrate", 0, "the most bits a second that each bot asks for")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
	cmd.Flags().BoolVar(&f.light, "light", false,
		fmt.Sprintf("have the bots neither predict nor interpolate, and look four times a second (default true for over %d bots)", fullBots))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errNoAddress
		}
		g, err := game()
		link, linkErr := netsim.Parse(f.link)
		if err = cmp.Or(err, linkErr, positive("count", f.count), session.CheckPlayers(f.count), positive("for", f.length)); err != nil {
			return err
		}
		warnOfNotes(cmd.ErrOrStderr(), link.Notes())
		if !cmd.Flags().Changed("light") {
			f.light = f.count > fullBots
		}
		return g.bots(cmd, &f, args[0])
	}
	return cmd
}

func bots[S, I any](cmd *cobra.Command, f *botsFlags, game *sametick.Game[S, I], invite string) error {
	ctx, stop := UntilSignal(cmd)
	defer stop()
	var off sametick.Techniques
	if f.light {
		ctx, off = bot.Light(ctx)
	}
	players := make([]client.Options, f.count)
	for i := range players {
		players[i] = client.Options{Name: "Bot " + strconv.Itoa(i+1), Credential: f.credential, Link: f.link, Limits: f.limits, Off: off}
	}
	r, failure := summarise(bot.Play(ctx, game, invite, players, f.length))
	if r.Joined == 0 {
		return failure
	}
	if f.json {
		return cmp.Or(writeJSON(cmd.OutOrStdout(), r), failure)
	}
	w := columns(cmd.OutOrStdout())
	fmt.Fprintf(w, "joined\t%d of %d\n", r.Joined, f.count)
	fmt.Fprintf(w, "resumes\t%d\n", r.Resumes)
	fmt.Fprintf(w, "disconnects\t%d\n", r.Disconnects)
	fmt.Fprintf(w, "slowest bot\t%.1f updates/s\n", r.MinUpdates)
	fmt.Fprintf(w, "each update\t%.1f changed rows\n", r.RowsPerUpdate)
	fmt.Fprintf(w, "round trip\t%.1f ms median, %.1f ms p99\n", r.RTT.P50, r.RTT.P99)
	fmt.Fprintf(w, "each bot\t%.0f B/s up, %.0f B/s down\n", r.Up, r.Down)
	fmt.Fprintf(w, "corrections\t%d\n", r.Corrections)
	return cmp.Or(w.Flush(), failure)
}

// summarise also returns an error if any bot failed to join or to stay.
func summarise(outcomes []bot.Outcome) (botsReport, error) {
	var r botsReport
	var rtt tally.Durations
	var total client.Stats
	var played time.Duration
	var refused, dropped error
	for i := range outcomes {
		o := &outcomes[i]
		if !o.Joined {
			refused = cmp.Or(refused, o.Err)
			continue
		}
		if rate := tally.Ratio(o.Stats.Updates, o.Played.Seconds(), 1); r.Joined == 0 || rate < r.MinUpdates {
			r.MinUpdates = rate
		}
		if r.Joined++; o.Err != nil {
			r.Disconnects++
			dropped = cmp.Or(dropped, o.Err)
		}
		rtt.Merge(&o.RTT)
		played += o.Played
		total.Updates += o.Stats.Updates
		total.Rows += o.Stats.Rows
		total.BytesSent += o.Stats.BytesSent
		total.BytesReceived += o.Stats.BytesReceived
		r.Resumes += o.Stats.Resumes
		r.Corrections += o.Stats.Corrections
	}
	r.RowsPerUpdate, r.RTT = tally.Ratio(total.Rows, float64(total.Updates), 1), lab.Spread{P50: rtt.Milliseconds(50), P99: rtt.Milliseconds(99)}
	r.Up, r.Down = tally.Ratio(total.BytesSent, played.Seconds(), 1), tally.Ratio(total.BytesReceived, played.Seconds(), 1)
	switch {
	case refused != nil:
		return r, fmt.Errorf("%d of %d bots could not join: %w", len(outcomes)-r.Joined, len(outcomes), refused)
	case dropped != nil:
		return r, fmt.Errorf("%d of %d bots were disconnected: %w", r.Disconnects, len(outcomes), dropped)
	}
	return r, nil
}
