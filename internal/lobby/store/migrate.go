//go:build !js

package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"time"

	"modernc.org/sqlite"
)

// migrationTime lets a script rewrite a large table, and the other replicas wait for it.
const migrationTime = time.Hour

// A migration that has been released never changes. Add the next number instead.
//
//go:embed migrations/*.sql
var files embed.FS

func migrations() (scripts []string) {
	entries, _ := files.ReadDir("migrations") // in order of name
	for _, e := range entries {
		script, _ := files.ReadFile("migrations/" + e.Name())
		scripts = append(scripts, string(script))
	}
	return scripts
}

// upgrade tries again while the file is busy, as SQLite does not wait for another process that is making it.
func (db *DB) upgrade(ctx context.Context) error {
	const busy = 5
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		err := db.migrate(ctx, migrations())
		if e, ok := errors.AsType[*sqlite.Error](err); !ok || e.Code()&0xff != busy || time.Since(start) > patience {
			return err
		}
	}
}

// migrate runs the scripts that have not been, all or none.
func (db *DB) migrate(ctx context.Context, scripts []string) error {
	return run(ctx, db.writers, nil, migrationTime, func(tx *Tx) error {
		if db.postgres {
			tx.Exec(`SELECT pg_advisory_xact_lock(7700)`) // replicas start together
		}
		tx.Exec(`CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)`)
		var done int
		if tx.Row(`SELECT COALESCE(MAX(number), 0) FROM migrations`).Into(&done); done > len(scripts) {
			return fmt.Errorf("the database has had migration %d, and this build knows of %d; upgrade Sametick", done, len(scripts))
		}
		for i := done; i < len(scripts); i++ {
			tx.Exec(scripts[i])
			tx.Exec(`INSERT INTO migrations VALUES ($1)`, i+1)
		}
		return nil
	})
}
