package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/sametick/sametick/client"
)

// review is the page on which a reviewer judges a lobby's cases.
type review struct {
	lobby     string
	game      reviewable
	court     court // nil until they have logged in
	projector *projector
	cases     []client.Case
	open      client.Case
	// giveUp ends the download of the open case.
	giveUp context.CancelFunc
}

// Review runs the document in page.Review for as long as it is open.
func Review() {
	setup := window.Get("setup")
	name := setup.Get("game").String()
	r := &review{lobby: setup.Get("lobby").String(), game: reviewables()[name], projector: newProjector(), giveUp: func() {}}
	setText(byID("where"), name+" at "+r.lobby)
	r.on("login", "submit", r.logIn)
	r.on("all", "change", r.list)
	r.on("refresh", "click", r.list)
	r.on("vote", "submit", r.vote)
	r.on("cases", "click", r.pick)
	r.on("file", "change", r.openFile)
	on(byID("violations"), "click", func(event js.Value) {
		if i, ok := clicked(event, len(r.open.Violations)); ok {
			r.projector.jump(r.open.Violations[i])
		}
	})
	r.projector.load(nil, client.Case{}, "Log in as a reviewer, or open a replay file.")
	byID("login").Set("hidden", false)
	select {}
}

// on runs act on a goroutine, as it waits for the lobby, and shows its error.
func (r *review) on(id, kind string, act func(ctx context.Context, event js.Value) error) {
	on(byID(id), kind, func(event js.Value) {
		event.Call("preventDefault")
		go func() {
			setText(byID("problem"), "")
			if err := act(context.Background(), event); err != nil && !errors.Is(err, context.Canceled) {
				setText(byID("problem"), err.Error())
			}
		}()
	})
}

// addChoice appends a button of two lines to a list, for clicked to find.
func addChoice(list js.Value, index int, title, detail string) js.Value {
	button := add(add(list, "li", ""), "button", "")
	button.Set("value", index)
	add(button, "bdi", title)
	add(button, "small", detail)
	return button
}

func clicked(event js.Value, count int) (int, bool) {
	button := event.Get("target").Call("closest", "button")
	if !button.Truthy() {
		return 0, false
	}
	i, err := strconv.Atoi(button.Get("value").String())
	return i, err == nil && i < count
}

func (r *review) logIn(ctx context.Context, event js.Value) error {
	opts := client.LobbyOptions{URLs: []string{r.lobby}, Username: strings.TrimSpace(byID("username").Get("value").String())}
	if secret := byID("secret").Get("value").String(); opts.Username != "" {
		opts.Password = secret
	} else if opts.Token = strings.TrimSpace(secret); opts.Token == "" {
		return errors.New("give a username and its password, or a token alone")
	}
	court, err := r.game.enter(ctx, opts)
	if err != nil {
		return err
	}
	if r.court != nil {
		r.court.Close()
	}
	r.court = court
	if err := r.list(ctx, event); err != nil {
		return fmt.Errorf("account %s: %w", court.Status().Account, err)
	}
	byID("secret").Set("value", "")
	byID("login").Set("hidden", true)
	byID("docket").Set("hidden", false)
	if r.projector.footage == nil {
		r.projector.say("Pick a case.")
	}
	return nil
}

func (r *review) list(ctx context.Context, _ js.Value) error {
	cases, err := r.court.Cases(ctx, client.CaseFilter{All: byID("all").Get("checked").Bool()})
	if err == nil {
		r.cases = cases
		r.showCases()
	}
	return err
}

func (r *review) showCases() {
	list := byID("cases")
	list.Call("replaceChildren")
	for i, c := range r.cases {
		detail := strings.Join(c.Kinds, ", ") + " · " + c.Opened.Format("2 Jan 15:04")
		if c.Verdict != "" {
			detail += " · " + string(c.Verdict)
		}
		addChoice(list, i, suspectOf(c), detail).Call("setAttribute", "aria-pressed", c.ID == r.open.ID)
	}
	byID("no-cases").Set("hidden", len(r.cases) > 0)
}

func suspectOf(c client.Case) string {
	if c.Name == "" {
		return "A guest"
	}
	return c.Name
}

func (r *review) pick(ctx context.Context, event js.Value) error {
	i, ok := clicked(event, len(r.cases))
	if !ok {
		return nil
	}
	r.giveUp()
	ctx, r.giveUp = context.WithCancel(ctx)
	c, err := r.court.Case(ctx, r.cases[i].ID)
	if err != nil || ctx.Err() != nil {
		return err
	}
	byID("vote").Call("reset")
	byID("file").Set("value", "")
	if r.showCase(c); c.ReplayBytes == 0 {
		r.projector.load(nil, c, c.ReplayNotice)
		return nil
	}
	r.projector.load(nil, c, fmt.Sprintf("Fetching %.1f MB…", float64(c.ReplayBytes)/1e6))
	var file bytes.Buffer
	var f footage
	if err = r.court.FetchReplay(ctx, c.ID, &file); err == nil {
		f, err = r.game.open(file.Bytes())
	}
	switch {
	case ctx.Err() != nil: // another case has the screen
	case err != nil:
		r.projector.load(nil, c, err.Error())
	default:
		r.projector.load(f, c, "")
	}
	return nil
}

func (r *review) showCase(c client.Case) {
	about := "Account " + c.Account
	if c.Version != r.game.version {
		about += fmt.Sprintf("\nIt was played on version %q, and this is %q: the suspect's view may be wrong.", c.Version, r.game.version)
	}
	if c.ReplayBytes > 0 && c.ReplayNotice != "" {
		about += "\n" + c.ReplayNotice
	}
	var outcome string
	if c.Vote != "" {
		outcome = "You voted " + string(c.Vote) + ". "
	}
	if c.Verdict != "" {
		outcome += "The verdict is " + string(c.Verdict) + "."
	} else {
		outcome += "Votes needed to close it: " + strconv.Itoa(c.Quorum) + " in all."
	}
	r.show(c, about, outcome)
}

// show fills the card of a case, or of a file, which has no ID and may have several suspects.
func (r *review) show(c client.Case, about, outcome string) {
	r.open = c
	r.showCases()
	setText(byID("suspect"), suspectOf(c))
	setText(byID("about"), about)
	list := byID("violations")
	list.Call("replaceChildren")
	for i, v := range c.Violations {
		title := fmt.Sprintf("%s at tick %d", v.Kind, v.Tick)
		if c.ID == "" {
			title += fmt.Sprintf(", by player %d %s", v.Player, v.Who.Name)
		}
		addChoice(list, i, title, v.Evidence)
	}
	setText(byID("outcome"), outcome)
	byID("vote").Set("hidden", c.ID == "" || c.Vote != "" || c.Verdict != "")
	byID("case").Set("hidden", false)
}

func (r *review) vote(ctx context.Context, event js.Value) error {
	c, err := r.court.Vote(ctx, r.open.ID, client.Verdict(byID("vote").Get("elements").Get("verdict").Get("value").String()))
	if err != nil {
		return err
	}
	if c.ID == r.open.ID {
		r.showCase(c)
	}
	return r.list(ctx, event)
}
