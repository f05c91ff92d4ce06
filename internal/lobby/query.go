//go:build !js

package lobby

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/sametick/sametick/internal/lobby/api"
)

// query reads a request's parameters, and keeps the first that is wrong.
type query struct {
	r   *http.Request
	err error
}

func (q *query) text(name string) string {
	text := q.r.URL.Query().Get(name)
	if err := checkText(name, text, api.MaxLabel); err != nil {
		q.err = err
	}
	return text
}

func (q *query) needed(name string) string {
	text := q.text(name)
	if text == "" {
		q.err = refuse(api.Malformed, "the parameter %s is missing", name)
	}
	return text
}

func (q *query) yes(name string) bool {
	text := q.text(name)
	if !slices.Contains([]string{"", "true", "false", "1", "0"}, text) {
		q.err = refuse(api.Malformed, "%s must be true or false", name)
	}
	return text == "true" || text == "1"
}

func (q *query) number(name string, fallback, low, high int64) int64 {
	text := q.text(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < low || n > high {
		q.err = refuse(api.Malformed, "%s must be a whole number from %d to %d", name, low, high)
	}
	return n
}

// pageOf cuts the rows of a query for one more than the limit to a page, and gives the next's ?after.
func pageOf[T any](rows []T, limit int64, id func(T) string) (page []T, next string) {
	if len(rows) <= int(limit) {
		return rows, ""
	}
	return rows[:limit], id(rows[limit-1])
}
