package usage_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

// A card game: match the top card's suit or rank, or draw. The first with no cards wins.
type cardTable struct {
	Deck    []card                  `net:"max=52,to=host"`
	Pile    []card                  `net:"max=52"`
	Hands   sametick.Table[hand]    `net:"unpredicted"`
	Turn    uint8                   // the Seat that is to play, or zero before the deal
	Play    sametick.Commands[card] `net:"rate=4"` // zero draws
	Refused sametick.Events[refusal]
}

// A card is from 1 to 52.
type card uint8

func (c card) goesOn(top card) bool { return c%13 == top%13 || (c-1)/13 == (top-1)/13 }

type hand struct {
	Seat, Count uint8
	Cards       []card `net:"max=52,to=owner"`
	Account     string `net:"max=64,to=host"` // sametick.MaxAccount
}

type refusal struct {
	Card card
	Why  string `net:"max=40"`
}

const seats = 3

var cardGame = sametick.Game[cardTable, struct{}]{Name: "cards", TickRate: 10, Setup: setupCards, Step: stepCards, Bot: cardBot}

func setupCards(s *cardTable, setup *sametick.Setup) error {
	for c := range card(52) {
		s.Deck = append(s.Deck, c+1)
	}
	s.shuffle(setup.Secret())
	return nil
}

func (s *cardTable) shuffle(secret *sametick.Rand) {
	secret.Shuffle(len(s.Deck), func(i, j int) { s.Deck[i], s.Deck[j] = s.Deck[j], s.Deck[i] })
}

func (s *cardTable) draw(to []card, n int) []card {
	rest := max(0, len(s.Deck)-n)
	to, s.Deck = append(to, s.Deck[rest:]...), s.Deck[:rest]
	return to
}

func stepCards(s *cardTable, t *sametick.Tick[struct{}]) {
	if !t.Decides(sametick.Entity{}) {
		return // a client has no deck, so it has nothing to predict
	}
	for _, p := range t.Joined() {
		s.seat(t, p)
	}
	for p, c := range s.Play.All() {
		if why := s.move(t, p, c); why != "" {
			s.Refused.EmitTo(sametick.Entity{}, refusal{c, why}, p)
		}
	}
}

// seat deals a newcomer in, or gives their hand back to one whose game had crashed.
func (s *cardTable) seat(t *sametick.Tick[struct{}], p sametick.Player) {
	account := t.Identity(p).Account
	for id, h := range s.Hands.All() {
		if h.Account == account {
			s.Hands.SetOwner(id, p)
			return
		}
	}
	if s.Turn != 0 {
		t.Kick(p, "the cards are dealt")
		return
	}
	s.Hands.Spawn(p, hand{Seat: uint8(s.Hands.Len() + 1), Count: 7, Cards: s.draw(nil, 7), Account: account})
	if s.Hands.Len() == seats {
		s.Pile, s.Turn = s.draw(nil, 1), 1
	}
}

func (s *cardTable) move(t *sametick.Tick[struct{}], p sametick.Player, c card) (refused string) {
	_, h := s.Hands.OwnedBy(p)
	switch {
	case h == nil || h.Seat != s.Turn:
		return "it is not your turn"
	case c == 0:
		if top := len(s.Pile) - 1; len(s.Deck) == 0 {
			s.Deck, s.Pile = append(s.Deck, s.Pile[:top]...), []card{s.Pile[top]}
			s.shuffle(t.Secret())
		}
		h.Cards = s.draw(h.Cards, 1)
	case !slices.Contains(h.Cards, c):
		return "you do not hold that card"
	case !c.goesOn(s.Pile[len(s.Pile)-1]):
		return "match the suit or the rank"
	default:
		h.Cards = slices.DeleteFunc(h.Cards, func(held card) bool { return held == c })
		s.Pile = append(s.Pile, c)
	}
	h.Count, s.Turn = uint8(len(h.Cards)), s.Turn%seats+1
	if h.Count == 0 {
		var results []sametick.Result
		for id, other := range s.Hands.All() {
			results = append(results, sametick.Result{Player: s.Hands.Owner(id), Rank: 1 + min(1, int(other.Count))})
		}
		t.End(results...)
	}
	return ""
}

// cardBot plays the first card that goes. In the first seat it begins by trying the top card itself.
func cardBot(me sametick.Player, _ uint64) func(*cardTable, time.Duration) struct{} {
	tried := false
	return func(view *cardTable, _ time.Duration) (none struct{}) {
		for sent := range view.Play.Sent() {
			if sent.Status == sametick.CommandPending {
				return none
			}
		}
		_, h := view.Hands.OwnedBy(me)
		if h == nil || h.Seat != view.Turn {
			return none
		}
		top, choice := view.Pile[len(view.Pile)-1], card(0)
		if i := slices.IndexFunc(h.Cards, func(c card) bool { return c.goesOn(top) }); i >= 0 {
			choice = h.Cards[i]
		}
		if h.Seat == 1 && !tried {
			choice, tried = top, true
		}
		_ = view.Play.Send(choice)
		return none
	}
}

func TestCardsStayHiddenThroughAReconnect(t *testing.T) {
	t.Parallel()
	outage := map[time.Duration]string{6 * time.Second: "loss=100%", 21 * time.Second: "bungie"} // before any deal can be won
	rejoin := map[int]lab.Client{2: {Visits: []lab.Visit{{Leave: 6 * time.Second}, {Join: 9 * time.Second}}}}
	for name, opts := range map[string]lab.Options[cardTable]{"outage": {LinkAt: outage}, "rejoin": {Clients: rejoin}} {
		t.Run(name, func(t *testing.T) {
			var told []string
			held := map[sametick.Player]bool{}
			opts.Players, opts.Link, opts.Seed, opts.For = seats, "bungie", 1, time.Hour
			opts.Watch = func(_ int, me sametick.Player, view *cardTable) {
				if len(view.Deck) > 0 {
					t.Fatalf("player %d sees the deck: %v", me, view.Deck)
				}
				for id, h := range view.Hands.All() {
					want := 0
					if view.Hands.Owner(id) == me {
						want, held[me] = int(h.Count), true
					}
					if len(h.Cards) != want || h.Account != "" {
						t.Fatalf("player %d sees %+v of player %d", me, *h, view.Hands.Owner(id))
					}
				}
				for e := range view.Refused.All() {
					told = append(told, e.Value.Why)
				}
			}
			r := play(t, &cardGame, opts)
			if back := r.Resumes == seats || len(held) == seats+1; !back || len(r.Results) != seats {
				t.Errorf("%d resumes, hands held by %v, and the results %v", r.Resumes, held, r.Results)
			}
			if !slices.Equal(told, []string{"you do not hold that card"}) {
				t.Errorf("refusals: %q", told)
			}
		})
	}
}

// A View could hide what its client was still sent. This cheater reads all of that.
func TestCardsAreHiddenFromACheater(t *testing.T) {
	t.Parallel()
	r, err := lab.Run(&cardGame, lab.Options[cardTable]{Players: seats, Link: badLink, Cheat: lab.CheatWallhack, Seed: 1})
	must(t, err)
	if r.Cheat.Outcome != lab.Prevented {
		t.Error(r.Cheat.Evidence)
	}
}

func TestCardsAreDeterministic(t *testing.T) {
	t.Parallel()
	checkDeterminism(t, &cardGame, lab.CheckOptions[cardTable]{Players: seats, For: 5 * time.Second, Seed: 1})
}
