//go:build !js

package main

import (
	"bytes"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/replay"
)

// verifier does without the package client, whose TLS takes long to build.
func verifier[S, I any](game *sametick.Game[S, I]) func([]byte) error {
	return func(data []byte) error {
		rules, err := model.Bind(game)
		if err != nil {
			return err
		}
		file, err := replay.Open(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return err
		}
		return file.Verify(rules)
	}
}
