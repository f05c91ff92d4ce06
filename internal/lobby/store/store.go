//go:build !js

// Package store gives the lobby transactions that behave as if they ran one at a
// time, on SQLite or on PostgreSQL, with the same SQL.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver
)

const (
	postgresConnections = 16
	sqliteReaders       = 4
	// patience is how long a transaction may take, with its retries.
	patience = 10 * time.Second
)

// DB is a database. It is safe for concurrent use.
type DB struct {
	writers, readers *sql.DB
	postgres         bool
}

// Open opens a postgres:// URL, or else an SQLite file, which it creates if need
// be. It brings the schema up to date.
func Open(ctx context.Context, where string) (db *DB, err error) {
	switch scheme, _, isURL := strings.Cut(where, "://"); {
	case !isURL:
		db, err = openSQLite(where)
	case scheme == "postgres" || scheme == "postgresql":
		db, err = openPostgres(where)
		where = "PostgreSQL" // the URL may hold a password
	default:
		return nil, fmt.Errorf("the database has the unknown scheme %q; give a file or a postgres:// URL", scheme)
	}
	if err == nil {
		if err = db.upgrade(ctx); err != nil {
			db.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", where, err)
	}
	return db, nil
}

func openPostgres(where string) (*DB, error) {
	cfg, err := pgx.ParseConfig(where)
	if err != nil {
		return nil, err
	}
	// A replica that hangs must not keep its locks.
	cfg.RuntimeParams["idle_in_transaction_session_timeout"] = "15s"
	pool := stdlib.OpenDB(*cfg)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	return &DB{pool, pool, true}, nil
}

func openSQLite(name string) (*DB, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	// It holds password hashes and matches' keys. SQLite gives its other files the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	_ = file.Close()
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "_pragma=busy_timeout(5000)"}
	db := new(DB)
	if db.writers, err = sql.Open("sqlite", uri.String()+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"); err != nil {
		return nil, err
	}
	db.writers.SetMaxOpenConns(1)
	if db.readers, err = sql.Open("sqlite", uri.String()+"&_pragma=query_only(1)"); err != nil {
		return nil, errors.Join(err, db.writers.Close())
	}
	db.readers.SetMaxOpenConns(sqliteReaders)
	db.readers.SetMaxIdleConns(sqliteReaders)
	return db, nil
}

// Close frees the connections.
func (db *DB) Close() { _, _ = db.readers.Close(), db.writers.Close() }

// Read runs do on one moment of the database.
func (db *DB) Read(ctx context.Context, do func(*Tx) error) error {
	var opts *sql.TxOptions
	if db.postgres {
		opts = &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
	}
	return run(ctx, db.readers, opts, patience, do)
}

// Write runs do, and has committed it durably if it returns nil. do may be run
// again after a conflict, so it must change nothing else that counts.
func (db *DB) Write(ctx context.Context, do func(*Tx) error) error {
	if !db.postgres {
		return run(ctx, db.writers, nil, patience, do)
	}
	// A large transaction could lose to small ones for ever. So one that has lost
	// twice waits for the others to finish, and then runs alone. LOCK takes no snapshot.
	for tries, start := 0, time.Now(); ; tries++ {
		lock := `LOCK TABLE migrations IN ROW SHARE MODE`
		if tries >= 2 {
			lock = `LOCK TABLE migrations IN EXCLUSIVE MODE`
		}
		err := run(ctx, db.writers, &sql.TxOptions{Isolation: sql.LevelSerializable}, patience, func(tx *Tx) error {
			tx.Exec(lock)
			return do(tx)
		})
		if !conflict(err) || time.Since(start) > patience {
			return err
		}
		time.Sleep(rand.N(2 * time.Millisecond))
	}
}

// conflict reports a serialization failure, a deadlock, or a key that another
// transaction inserted after this one had looked for it.
func conflict(err error) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (e.Code == "40001" || e.Code == "40P01" || e.Code == "23505")
}

func run(ctx context.Context, pool *sql.DB, opts *sql.TxOptions, limit time.Duration, do func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Cancelling a statement costs its connection, so a caller who hangs up does not.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	inner, err := pool.BeginTx(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { _ = inner.Rollback() }()
	tx := &Tx{ctx: ctx, inner: inner}
	if err = do(tx); tx.err != nil {
		return tx.err // whatever do made of the rows that it did not get
	}
	if err != nil {
		return err
	}
	return inner.Commit()
}
