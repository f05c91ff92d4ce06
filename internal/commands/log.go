//go:build !js

package commands

import (
	"fmt"
	"io"
	"log/slog"
)

// NewLogger makes the log that --log-format asks for.
func NewLogger(format string, out io.Writer) (*slog.Logger, error) {
	switch format {
	case "text":
		return slog.New(slog.NewTextHandler(out, nil)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(out, nil)), nil
	}
	return nil, fmt.Errorf("--log-format: there is no format %q; use text or json", format)
}
