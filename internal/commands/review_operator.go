//go:build !js

package commands

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	operatorTimeout = 20 * time.Second
	operatorAnswer  = 4 << 20 // bytes
)

// operator sends each request once. All of them are safe to repeat by hand.
type operator struct {
	ctx           context.Context
	lobby, secret string
}

func (f *reviewFlags) operatorCommands() []*cobra.Command {
	var account string
	bans := forOperator(f, "bans", "list the bans in force", writeBans, func(o operator, _ []string) (api.Bans, error) {
		return o.bans(url.Values{"game": {f.game}, "account": {account}, "all": {fmt.Sprint(f.all)}})
	})
	bans.Flags().StringVar(&account, "account", "", "list only those of this `ACCOUNT`")
	bans.Flags().BoolVar(&f.all, "all", false, "also list those that have ended")

	var ban api.NewBan
	var length time.Duration
	add := forOperator(f, "ban ACCOUNT", "keep an account out", writeBan, func(o operator, args []string) (api.BanRecord, error) {
		if ban.Account, ban.Seconds = args[0], int64(length/time.Second); ban.Forever == (length != 0) || length != 0 && ban.Seconds < 1 {
			return api.BanRecord{}, errors.New("give either --for, of at least 1s, or --forever")
		}
		if !ban.EveryGame {
			ban.Game = f.game
		}
		return post[api.BanRecord](o, api.AddBan, ban)
	})
	add.Flags().DurationVar(&length, "for", 0, "how long the ban lasts, such as 72h")
	add.Flags().BoolVar(&ban.Forever, "forever", false, "never end the ban")
	add.Flags().BoolVar(&ban.EveryGame, "every-game", false, "ban from all the lobby's games")
	lift := forOperator(f, "lift BAN", "end a ban early", writeBan, func(o operator, args []string) (api.BanRecord, error) {
		return post[api.BanRecord](o, api.LiftBan, api.Pardon{ID: args[0], Reason: ban.Reason})
	})
	add.Flags().StringVar(&ban.Reason, "reason", "", "the `TEXT` that the player is shown")
	lift.Flags().StringVar(&ban.Reason, "reason", "", "the `TEXT` that is kept with the ban")

	change := func(route string) func(operator, []string) (api.Reviewers, error) {
		return func(o operator, args []string) (api.Reviewers, error) {
			return post[api.Reviewers](o, route, api.Reviewer{Game: f.game, Account: args[0]})
		}
	}
	return []*cobra.Command{
		bans, add, lift,
		forOperator(f, "reviewers", "list the game's reviewers", writeReviewers, func(o operator, _ []string) (api.Reviewers, error) {
			return call[api.Reviewers](o, api.ListReviewers+"?game="+url.QueryEscape(f.game), nil)
		}),
		forOperator(f, "grant ACCOUNT", "make an account a reviewer", writeReviewers, change(api.GrantReviewer)),
		forOperator(f, "revoke ACCOUNT", "take that right away", writeReviewers, change(api.RevokeReviewer)),
	}
}

func forOperator[T any](f *reviewFlags, use, short string, write func(T, table), ask func(operator, []string) (T, error)) *cobra.Command {
	cmd := f.subcommand(use, "As an operator, "+short)
	cmd.Flags().StringVar(&f.operatorFile, "operator-secret-file", "", "the `FILE` of an operator's secret (default $SAMETICK_OPERATOR_SECRET)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lobby, err := LobbyURL(f.lobby)
		if err != nil {
			return err
		}
		secret, err := secretFrom("--operator-secret-file", f.operatorFile, "SAMETICK_OPERATOR_SECRET")
		if err != nil {
			return err
		}
		answer, err := ask(operator{cmd.Context(), lobby.String(), secret}, args)
		if err != nil {
			return err
		}
		return present(cmd.OutOrStdout(), f.json, answer, write)
	}
	return cmd
}

// LobbyURL reads the value of --lobby, and drops any slash at its end.
func LobbyURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return nil, fmt.Errorf("--lobby %q: write it as https://host or http://host:port", text)
	}
	return u, nil
}

// bans follows the pages to the last.
func (o operator) bans(query url.Values) (api.Bans, error) {
	all := api.Bans{Bans: []api.BanRecord{}}
	for {
		page, err := call[api.Bans](o, api.ListBans+"?"+query.Encode(), nil)
		if all.Bans = append(all.Bans, page.Bans...); err != nil || page.Next == "" || page.Next == query.Get("after") {
			return all, err
		}
		query.Set("after", page.Next)
	}
}

func post[T, B any](o operator, route string, body B) (answer T, err error) {
	text, err := json.Marshal(body)
	if err != nil {
		return answer, err
	}
	return call[T](o, route, text)
}

func call[T any](o operator, route string, body []byte) (answer T, err error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(o.ctx, method, o.lobby+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+o.secret)
	request.Header.Set("Content-Type", "application/json")
	web := http.Client{Timeout: operatorTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := web.Do(request)
	if err != nil {
		return answer, fmt.Errorf("the lobby at %s does not answer: %w", o.lobby, errors.Unwrap(err))
	}
	defer response.Body.Close()
	in := json.NewDecoder(io.LimitReader(response.Body, operatorAnswer))
	var refusal api.Error
	switch ok := response.StatusCode/100 == 2; {
	case ok && in.Decode(&answer) == nil:
		return answer, nil
	case !ok && in.Decode(&refusal) == nil && refusal.Code != "":
		return answer, errors.New(harmless(refusal.Message))
	}
	return answer, fmt.Errorf("HTTP %d from %s; check that it is a lobby's URL", response.StatusCode, o.lobby)
}
