//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
)

// workerReading is what a worker of the replication benchmark reports, as a line of JSON.
type workerReading interface {
	sendReading | matchReading | playersReading
}

func printReading[R workerReading](reading R) error {
	return json.NewEncoder(os.Stdout).Encode(reading)
}

func hearReading[R workerReading](p *process) (reading R, err error) {
	line, err := p.hear()
	if err != nil {
		return reading, err
	}
	if err := json.Unmarshal([]byte(line), &reading); err != nil {
		return reading, fmt.Errorf("the worker reported %q: %w", line, err)
	}
	return reading, nil
}
