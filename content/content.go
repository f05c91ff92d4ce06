// Package content hashes a game's files into its version, so that a player whose
// maps or rules differ from the host's is refused at the join.
//
// That stops stale and edited files. It does not stop a modified client, which
// can give any version.
package content

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sametick/sametick/internal/state"
)

const (
	// hashBytes of the SHA-256 go into a version, in hexadecimal.
	hashBytes = 16
	maxLabel  = state.MaxGameName - len("+") - 2*hashBytes
	// sniffBytes is how far into a file a control character makes it binary.
	sniffBytes = 8000
)

// Version returns a value for Game.Version: the label, of up to 31 bytes, a plus sign,
// and a hash of the name and the bytes of every file.
//
// It is the same on every system, and for the same files however they were copied:
//   - Names that start with a dot are left out, with Thumbs.db, desktop.ini and __MACOSX.
//   - So are empty folders, times and permissions. A link to a file counts as that file.
//   - Names are compared in Unicode's form NFC, and their case counts.
//   - In text, CRLF counts as LF, and a UTF-8 byte order mark as nothing. A file is text
//     if its first 8,000 bytes have no control character but spacing and escapes.
//
// An embed.FS lacks the names that start with an underscore, unless its pattern starts
// with "all:". To have no files is an error. It is safe for concurrent use, if files is.
func Version(label string, files fs.FS) (string, error) {
	if len(label) > maxLabel {
		return "", fmt.Errorf("the label %q has %d bytes, and a version has room for %d beside its hash", label, len(label), maxLabel)
	}
	paths, err := list(files)
	if err != nil {
		return "", fmt.Errorf("listing the game's files: %w", err)
	}
	all := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		sum, err := hashFile(files, paths[name])
		if err != nil {
			return "", fmt.Errorf("hashing the game's files: %w", err)
		}
		fmt.Fprintf(all, "%d:%s%s", len(name), name, sum)
	}
	return fmt.Sprintf("%s+%x", label, all.Sum(nil)[:hashBytes]), nil
}

func litter(name string) bool {
	return name != "." && strings.HasPrefix(name, ".") || slices.Contains([]string{"thumbs.db", "desktop.ini", "__macosx"}, strings.ToLower(name))
}

// list returns the files' paths, by their normal form.
func list(files fs.FS) (map[string]string, error) {
	paths := map[string]string{}
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		switch skip := path != "." && err == nil && litter(entry.Name()); {
		case skip && entry.IsDir():
			return fs.SkipDir
		case err != nil || skip || entry.IsDir():
			return err
		}
		info, err := fs.Stat(files, path)
		name := norm.NFC.String(path)
		switch {
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return fmt.Errorf("%q is neither a file nor a link to one", path)
		case paths[name] != "":
			return fmt.Errorf("%+q and %+q are one name on some systems; rename one", paths[name], path)
		}
		paths[name] = path
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = errors.New("there are none")
	}
	return paths, err
}

func hashFile(files fs.FS, path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in, sum := bufio.NewReaderSize(file, 64<<10), sha256.New()
	head, err := in.Peek(sniffBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case slices.ContainsFunc(head, func(b byte) bool { return b < '\b' || b > '\r' && b < ' ' && b != '\x1b' }):
		_, err = in.WriteTo(sum)
	default:
		if mark := []byte("\ufeff"); bytes.HasPrefix(head, mark) {
			_, _ = in.Discard(len(mark)) // it has been read
		}
		err = copyText(sum, in)
	}
	if err != nil {
		return nil, fmt.Errorf("%q: %w", path, err)
	}
	return sum.Sum(nil), nil
}

// copyText leaves out each CR that comes before an LF.
func copyText(out io.Writer, in *bufio.Reader) error {
	for held := false; ; {
		piece, err := in.ReadSlice('\r')
		if held && !bytes.HasPrefix(piece, []byte("\n")) {
			_, _ = io.WriteString(out, "\r") // a hash does not fail
		}
		piece, held = bytes.CutSuffix(piece, []byte("\r"))
		if _, _ = out.Write(piece); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
