//go:build unix

package lobbytest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sametick/sametick/internal/tooltest"
)

// SetUp is an empty database, and a bus if there is one.
type SetUp struct{ DB, Bus string }

// Each runs a test on SQLite, and on PostgreSQL with NATS.
func Each(t *testing.T, test func(t *testing.T, s SetUp)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SetUp{DB: filepath.Join(t.TempDir(), "the lobby?.db")}) })
	t.Run("postgres", func(t *testing.T) { test(t, Cluster(t)) })
}

var shared struct {
	sync.Once
	postgres, nats string
	err            error
	stops          []func()
	databases      atomic.Int64
}

// Main runs the tests, and then stops the servers that they started.
func Main(m *testing.M) int {
	defer func() {
		for i := range shared.stops {
			shared.stops[len(shared.stops)-1-i]()
		}
	}()
	return m.Run()
}

// Cluster makes a database on a real PostgreSQL, with a real NATS. The test skips without them.
func Cluster(t testing.TB) SetUp {
	initdb, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if found, err := exec.LookPath("initdb"); err == nil {
		initdb = append(initdb, found)
	}
	nats, err := exec.LookPath("nats-server")
	if err != nil {
		nats, err = exec.LookPath("/usr/sbin/nats-server")
	}
	if err != nil || len(initdb) == 0 {
		tooltest.Lack(t, "PostgreSQL's initdb, and nats-server")
	}
	shared.Do(func() {
		if shared.nats, shared.err = startNATS(nats); shared.err == nil {
			shared.postgres, shared.err = startPostgres(filepath.Dir(initdb[len(initdb)-1]))
		}
	})
	name := fmt.Sprint("lobby", shared.databases.Add(1))
	if err = shared.err; err == nil {
		var conn *pgx.Conn
		if conn, err = pgx.Connect(context.Background(), shared.postgres+"postgres"); err == nil {
			_, err = conn.Exec(context.Background(), "CREATE DATABASE "+name)
			_ = conn.Close(context.Background())
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return SetUp{shared.postgres + name, shared.nats}
}

// Await starts a process, and returns what the group of a pattern matches in the
// first line of its output that has it. The rest goes to log.
func Await(cmd *exec.Cmd, pattern string, log io.Writer) (string, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return "", err
	}
	cmd.Stdout, cmd.Stderr = in, in
	err = cmd.Start()
	if _ = in.Close(); err != nil {
		return "", err
	}
	_ = out.SetReadDeadline(time.Now().Add(time.Minute))
	wanted, lines, seen := regexp.MustCompile(pattern), bufio.NewReader(out), ""
	for {
		line, err := lines.ReadString('\n')
		if found := wanted.FindStringSubmatch(line); found != nil {
			_ = out.SetReadDeadline(time.Time{})
			go func() {
				defer out.Close()
				_, _ = io.Copy(log, lines)
			}()
			return found[1], nil
		}
		if seen += line; err != nil {
			_ = cmd.Process.Kill()
			return "", fmt.Errorf("%s did not start: %w\n%s", cmd.Path, err, seen)
		}
	}
}

func stopLater(cmd *exec.Cmd) {
	shared.stops = append(shared.stops, func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
}

func startNATS(program string) (string, error) {
	cmd := exec.Command(program, "--addr", "127.0.0.1", "--port", "-1")
	addr, err := Await(cmd, `client connections on (\S+)`, io.Discard)
	if err == nil {
		stopLater(cmd)
	}
	return "nats://" + addr, err
}

// freePort is one on loopback that was free a moment ago.
func freePort() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return port, l.Close()
}

func startPostgres(bin string) (string, error) {
	dir, err := os.MkdirTemp("", "postgres")
	if err != nil {
		return "", err
	}
	shared.stops = append(shared.stops, func() { _ = os.RemoveAll(dir) })
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), append([]string{"-D", filepath.Join(dir, "data")}, args...)...)
		if cmd.Dir, cmd.Env = dir, []string{"LC_ALL=C"}; os.Geteuid() == 0 { // it refuses to run as root
			const nobody = 65534
			_ = os.Chown(dir, nobody, nobody)
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return cmd
	}
	if out, err := command("initdb", "--username=lobby", "--auth=trust", "--encoding=UTF8", "--no-sync").CombinedOutput(); err != nil {
		return "", fmt.Errorf("initdb: %w\n%s", err, out)
	}
	port, err := freePort()
	if err != nil {
		return "", err
	}
	// The tests kill lobbies, and never the database, so it need not sync.
	cmd := command("postgres", "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	if _, err = Await(cmd, `(ready to accept connections)`, io.Discard); err == nil {
		stopLater(cmd)
	}
	return "postgres://lobby@127.0.0.1:" + port + "/", err
}
