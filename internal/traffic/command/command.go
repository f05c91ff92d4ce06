//go:build !js

// Package command is the traffic command, and its table and page.
package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/traffic"
)

// New returns the traffic command.
func New() *cobra.Command { return newCommand(net.DefaultResolver.LookupAddr) }

func newCommand(lookUp traffic.Resolver) *cobra.Command {
	cmd := &cobra.Command{
		Use: "traffic FILE", Short: "Describe any game's traffic from a pcap or pcapng capture",
		Example: "  sametick traffic match.pcapng.gz --html match.html\n  tcpdump -c 5000 -w - udp | sametick traffic -",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one FILE, a pcap or pcapng capture, or - for standard input")
			}
			return nil
		},
	}
	asJSON := cmd.Flags().Bool("json", false, "print the report as JSON")
	html := cmd.Flags().String("html", "", "also write a page of charts to `FILE`")
	resolve := cmd.Flags().Bool("resolve", false, "look up the names of the busiest addresses in DNS")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, in := "standard input", cmd.InOrStdin()
		if args[0] != "-" {
			file, err := open(args[0], *html)
			if err != nil {
				return err
			}
			defer file.Close()
			name, in = args[0], file
		}
		report, err := traffic.Read(in)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, warning := range report.Warnings {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s: %s\n", name, warning)
		}
		if *resolve {
			report.Resolve(cmd.Context(), lookUp)
		}
		if *asJSON {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			err = encoder.Encode(report)
		} else {
			err = writeText(cmd.OutOrStdout(), report)
		}
		if err != nil || *html == "" {
			return err
		}
		return writePage(*html, filepath.Base(name), report)
	}
	return cmd
}

// open opens a capture, unless the page would be written over it.
func open(path, html string) (*os.File, error) {
	capture, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if capture.IsDir() {
		return nil, fmt.Errorf("%s is a folder; give a capture in it", path)
	}
	if page, err := os.Stat(html); err == nil && os.SameFile(capture, page) {
		return nil, fmt.Errorf("--html %s would overwrite the capture; give another name", html)
	}
	return os.Open(path)
}
