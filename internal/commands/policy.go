//go:build !js

package commands

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sametick/sametick"
)

// policy is the values of --on-violation, of which the last that applies counts.
type policy []rule

type rule struct {
	text     string // as it was given
	kind     string // or "all"
	from     int    // the count at which it starts to apply
	sanction sametick.Sanction
}

func (*policy) String() string { return "" }
func (*policy) Type() string   { return "rule" }

// GetSlice gives the values as they were given.
func (p *policy) GetSlice() (texts []string) {
	for _, r := range *p {
		texts = append(texts, r.text)
	}
	return texts
}

// Set reads KIND[:COUNT]=ACTION.
func (p *policy) Set(text string) (err error) {
	what, action, found := strings.Cut(text, "=")
	kind, count, counted := strings.Cut(what, ":")
	r := rule{text: text, kind: strings.TrimSpace(kind)}
	if !found || r.kind == "" {
		return errors.New("write KIND=ACTION or KIND:COUNT=ACTION, such as movement:3=kick")
	}
	if len(r.kind) > 32 {
		return errors.New("a kind has at most 32 bytes")
	}
	if counted {
		if r.from, err = strconv.Atoi(strings.TrimSpace(count)); err != nil || r.from < 1 {
			return fmt.Errorf("the count %q is not a whole number from 1", count)
		}
	}
	switch verb, length, timed := strings.Cut(strings.ToLower(strings.TrimSpace(action)), ":"); {
	case verb == "ban" && r.kind == sametick.ViolationOutlier:
		return errors.New("a statistic is no proof, so an outlier cannot be banned; use review")
	case verb == "ban" && timed:
		if r.sanction.Ban, err = time.ParseDuration(length); err != nil || r.sanction.Ban <= 0 {
			return fmt.Errorf("the ban's length %q is not a time such as 30m or 72h", length)
		}
	case verb == "ban":
		r.sanction.Ban = sametick.Forever
	case timed || verb != "log" && verb != "review" && verb != "kick":
		return fmt.Errorf("unknown action %q; use log, review, kick, ban or ban:TIME", action)
	default:
		r.sanction = sametick.Sanction{Review: verb == "review", Kick: verb == "kick"}
	}
	*p = append(*p, r)
	return nil
}

// over returns a Violation hook that leaves to own, which may be nil, what no rule covers.
// Outliers are not among all, and to be kicked or banned does not take a flag away.
func (p policy) over(own func(sametick.Violation) sametick.Sanction) func(sametick.Violation) sametick.Sanction {
	return func(v sametick.Violation) sametick.Sanction {
		s := v.Sanction
		if own != nil {
			s = own(v)
		}
		flagged := s.Review
		for _, r := range p {
			if v.Count >= r.from && (r.kind == v.Kind || r.kind == "all" && v.Kind != sametick.ViolationOutlier) {
				s = r.sanction
				s.Review = s.Review || flagged && s != sametick.Sanction{}
			}
		}
		return s
	}
}
