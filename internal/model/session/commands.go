package session

import (
	"fmt"
	"math"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Rates holds one player's commands to the rates of their fields.
type Rates struct {
	fields []*state.Field
	spent  []Allowance // by field
}

// NewRates starts with a whole burst to spend.
func NewRates(fields []*state.Field) Rates {
	r := Rates{fields, make([]Allowance, len(fields))}
	for i := range fields {
		r.spent[i].paidUntil = math.MinInt64
	}
	return r
}

// Allow charges one command to a field's rate, if that has room.
func (r Rates) Allow(field int, now time.Duration) bool {
	cost := time.Duration(float64(time.Second) / r.fields[field].Rate)
	return r.spent[field].Spend(now, cost, max(time.Second, cost))
}

// pastRate is the error of a command that Allow has refused.
func pastRate(field *state.Field) error {
	return fmt.Errorf("%w: %s takes %v a second", model.ErrRateLimited, field.Name, field.Rate)
}

// Deliver hands Step an encoded command, once it has proved to be one that a
// client could have sent. No player is above last.
func Deliver(log *state.Log, scratch state.Record, sender, last state.Player, data []byte) error {
	l, r := log.Layout, wire.NewReader(data)
	l.ReadDelta(&r, scratch, l.Zero(), scratch)
	if !r.OK() {
		return r.Err()
	}
	value := log.Add(state.Entry{Player: sender})
	err := l.Accept(value, scratch)
	if err == nil {
		err = l.Validate(value)
	}
	if err != nil {
		log.Retract()
		return err
	}
	l.ForgetPlayersAbove(value, last)
	return nil
}
