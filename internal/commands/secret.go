//go:build !js

package commands

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FleetSecretVariable holds the secret that a lobby and its servers share.
const FleetSecretVariable = "SAMETICK_FLEET_SECRET"

// Secret reads the file that a flag has named, or else a variable, which may be unset. It is
// never an argument, which every user of the machine could see.
func Secret(flag, file, variable string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	secret, err := readSecret(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	return secret, nil
}

// readSecret reads a key or a secret, however an editor has saved it.
func readSecret(name string) (string, error) {
	const limit = 64 << 10
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, limit), unicode.BOMOverride(transform.Nop)))
	text := strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n"))
	if err == nil && text == "" {
		err = fmt.Errorf("%s is empty", name)
	}
	return text, err
}
