//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func TestRollbackSavesAndRestoresWithoutAllocating(t *testing.T) {
	var out bytes.Buffer
	if err := run(t.Context(), strings.Fields("rollback --json --runs 1 --for 100ms --rows 1000"), &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	var r struct {
		Save    float64 `json:"save_vs_copy"`
		Restore float64 `json:"restore_vs_copy"`
		Churn   float64 `json:"churn_save_vs_copy"`
		Allocs  *int    `json:"allocs"`
		Bytes   int     `json:"copy_bytes"`
	}
	if err := json.Unmarshal(out.Bytes(), &r); err != nil || min(r.Save, r.Restore, r.Churn) <= 0 || r.Allocs == nil || *r.Allocs != 0 || r.Bytes != 1000*soldierSize {
		t.Errorf("got %s, %v", &out, err)
	}
}
