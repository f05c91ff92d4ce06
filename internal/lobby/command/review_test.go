//go:build !js

package command

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby"
)

func parseReview(args ...string) (cfg lobby.Config, err error) {
	f, cmd := new(reviewFlags), new(cobra.Command)
	f.add(cmd, &cfg)
	if err = cmd.ParseFlags(args); err == nil {
		err = f.parse(&cfg)
	}
	return cfg, err
}

func TestReviewFlags(t *testing.T) {
	t.Setenv(operatorsVariable, "olga=c2VjcmV0==\nomar=other")
	cfg, err := parseReview("--review-ban", "forever", "--review-replay-mib", "0")
	if r := cfg.Review; err != nil || cfg.Operators["olga"] != "c2VjcmV0==" || r.Ban != sametick.Forever || !r.NoReplays || r.MaxStore != lobby.DefaultMaxStore {
		t.Errorf("%v, with %+v", err, cfg)
	}
	for name, value := range map[string]string{"--review-ban": "a week", "--review-quorum": "0", "--review-store-mib": "1", "--operators-file": t.TempDir()} {
		if _, err := parseReview(name, value); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s %s gave %v", name, value, err)
		}
	}
	t.Setenv(operatorsVariable, "c2VjcmV0==")
	if _, err := parseReview(); err == nil || strings.Contains(err.Error(), "c2Vj") {
		t.Errorf("a bare secret gave %v", err)
	}
}
