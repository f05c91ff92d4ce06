//go:build !js

package commands

import (
	"os"
	"path/filepath"
	"testing"
)

func TestASecretIsTheSameHoweverItWasSaved(t *testing.T) {
	name := filepath.Join(t.TempDir(), "secret")
	for _, saved := range []string{"a\nb", " a\nb\n\n", "\ufeffa\r\nb\r\n", "\xff\xfea\x00\r\x00\n\x00b\x00", "\xfe\xff\x00a\x00\n\x00b"} {
		if err := os.WriteFile(name, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readSecret(name); got != "a\nb" || err != nil {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}
