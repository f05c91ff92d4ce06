//go:build !js

package store

import (
	"context"
	"database/sql"
	"errors"
)

// Tx is a transaction. After a statement fails, the rest do nothing and find no
// rows, and the transaction fails with that error. Arguments are $1, $2 and so on.
type Tx struct {
	ctx   context.Context
	inner *sql.Tx
	err   error
}

// Exec runs a statement, and returns how many rows it changed.
func (t *Tx) Exec(query string, args ...any) (changed int64) {
	if t.err != nil {
		return 0
	}
	var result sql.Result
	if result, t.err = t.inner.ExecContext(t.ctx, query, args...); t.err == nil {
		changed, t.err = result.RowsAffected()
	}
	return changed
}

// Row is the first that a query finds.
type Row struct {
	tx    *Tx
	inner *sql.Row
}

// Row runs a query, whose result must be read with Into.
func (t *Tx) Row(query string, args ...any) Row {
	if t.err != nil {
		return Row{}
	}
	return Row{t, t.inner.QueryRowContext(t.ctx, query, args...)}
}

// Into reads the row, and reports whether there is one.
func (r Row) Into(columns ...any) bool {
	if r.inner == nil {
		return false
	}
	err := r.inner.Scan(columns...)
	if !errors.Is(err, sql.ErrNoRows) {
		r.tx.err = err
	}
	return err == nil
}

// Exists reports whether a query of one column finds a row.
func (t *Tx) Exists(query string, args ...any) bool { return t.Row(query, args...).Into(new(string)) }

// All returns a query's rows. columns says where in a T each column goes.
func All[T any](t *Tx, columns func(*T) []any, query string, args ...any) []T {
	all := []T{}
	if t.err != nil {
		return all
	}
	rows, err := t.inner.QueryContext(t.ctx, query, args...)
	if t.err = err; err != nil {
		return all
	}
	defer rows.Close()
	for rows.Next() {
		var row T
		if t.err = rows.Scan(columns(&row)...); t.err != nil {
			return all[:0]
		}
		all = append(all, row)
	}
	t.err = rows.Err()
	return all
}

// Column is All for a query of one column.
func Column[T any](t *Tx, query string, args ...any) []T {
	return All(t, func(v *T) []any { return []any{v} }, query, args...)
}

// Fail fails the transaction, unless err is nil.
func (t *Tx) Fail(err error) {
	if t.err == nil {
		t.err = err
	}
}
