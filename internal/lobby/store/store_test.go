//go:build unix

package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sametick/sametick/internal/lobby/lobbytest"
)

func TestMain(m *testing.M) { os.Exit(lobbytest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMigrationsRunOnceInOrderAndWholeOrNotAtAll(t *testing.T) {
	lobbytest.Each(t, func(t *testing.T, s lobbytest.SetUp) {
		db, err := Open(t.Context(), s.DB)
		must(t, err)
		defer db.Close()
		must(t, db.Write(t.Context(), func(tx *Tx) error {
			tx.Exec(`INSERT INTO accounts (id, name, created) VALUES ('a', 'Ace', 1)`)
			return nil
		}))
		next := append(migrations(), `ALTER TABLE accounts ADD COLUMN motto TEXT; UPDATE accounts SET name = name || '!'`)
		if db.migrate(t.Context(), append(next[:len(next):len(next)], `NOT SQL`)) == nil {
			t.Fatal("a bad script passed")
		}
		must(t, errors.Join(db.migrate(t.Context(), next), db.migrate(t.Context(), next)))
		var name string
		must(t, db.Read(t.Context(), func(tx *Tx) error { tx.Row(`SELECT name FROM accounts WHERE motto IS NULL`).Into(&name); return nil }))
		if _, err := Open(t.Context(), s.DB); name != "Ace!" || err == nil || !strings.Contains(err.Error(), "upgrade") {
			t.Errorf("the name is %q, and an older build gets %v", name, err)
		}
	})
}

func TestReplicasStartTogetherAndTheirWritesDoNotCross(t *testing.T) {
	s := lobbytest.Cluster(t)
	var replicas sync.WaitGroup
	var counts [4]int
	for i := range counts {
		replicas.Go(func() {
			db, err := Open(t.Context(), s.DB)
			for n := 0; n < 25 && err == nil; n++ {
				err = db.Write(t.Context(), func(tx *Tx) error {
					var paid int
					tx.Row(`SELECT paid FROM guesses WHERE source = ''`).Into(&paid)
					tx.Exec(`INSERT INTO guesses VALUES ('', $1) ON CONFLICT (source) DO UPDATE SET paid = $1`, paid+1)
					counts[i] = paid + 1
					return nil
				})
			}
			if err != nil {
				t.Error(err)
				return
			}
			db.Close()
		})
	}
	if replicas.Wait(); max(counts[0], counts[1], counts[2], counts[3]) != 100 {
		t.Errorf("100 additions came to %v", counts)
	}
}

func TestAFileThatIsNoDatabaseIsLeftAlone(t *testing.T) {
	name, text := filepath.Join(t.TempDir(), "notes.txt"), strings.Repeat("not a database\n", 100)
	must(t, os.WriteFile(name, []byte(text), 0o600))
	_, err := Open(t.Context(), name)
	if after, _ := os.ReadFile(name); err == nil || !strings.Contains(err.Error(), name) || string(after) != text {
		t.Errorf("got %v", err)
	}
}

func TestALargeWriteGetsThroughAStreamOfSmallOnes(t *testing.T) {
	db, err := Open(t.Context(), lobbytest.Cluster(t).DB)
	must(t, err)
	defer db.Close()
	bump := func(tx *Tx) error {
		tx.Exec(`INSERT INTO guesses VALUES ('', 1) ON CONFLICT (source) DO UPDATE SET paid = guesses.paid + 1`)
		return nil
	}
	var small sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	small.Go(func() {
		for ctx.Err() == nil {
			_ = db.Write(ctx, bump)
		}
	})
	tries := 0
	err = db.Write(ctx, func(tx *Tx) error {
		tries++
		tx.Exec(`SELECT pg_sleep(0.1)`)
		return bump(tx)
	})
	stop()
	if small.Wait(); err != nil || tries > 3 {
		t.Errorf("%v after %d tries", err, tries)
	}
}
