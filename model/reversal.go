package model

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// maxReversal keeps the history small. A larger change is undone entry by entry.
const maxReversal = 16 << 10

// Reversal turns the very bytes that a change wrote back into those it replaced.
// It holds only the stretch that differs, so no other setting gets into the history.
type Reversal struct {
	Written  string `json:"written"` // a hash of the whole file
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Original []byte `json:"original"`
}

// NewReversal returns nil if the difference is too large to keep.
func NewReversal(original, written []byte) *Reversal {
	start, tail, shorter := 0, 0, min(len(original), len(written))
	for start < shorter && original[start] == written[start] {
		start++
	}
	for start+tail < shorter && original[len(original)-1-tail] == written[len(written)-1-tail] {
		tail++
	}
	if len(original)-tail-start > maxReversal {
		return nil
	}
	return &Reversal{hash(written), start, len(written) - tail, original[start : len(original)-tail]}
}

// Apply reports false unless the data is what the change wrote.
func (r *Reversal) Apply(data []byte) (original []byte, intact bool) {
	if r == nil || r.Written != hash(data) || r.Start < 0 || r.Start > r.End || r.End > len(data) {
		return nil, false
	}
	return slices.Concat(data[:r.Start], r.Original, data[r.End:]), true
}

func hash(data []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }
