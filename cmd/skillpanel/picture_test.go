//go:build unix

package main

import (
	"flag"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"
)

var pictures = flag.String("pictures", "", "draw the demo's screen into this folder")

// theme is a terminal's colours.
type theme struct {
	background, text string
	palette          [6]string
}

var themes = map[string]theme{
	"dark":  {"#161b22", "#e6edf3", [6]string{1: "#ff7b72", 2: "#3fb950", 4: "#58a6ff", 5: "#d2a8ff"}},
	"light": {"#ffffff", "#1f2328", [6]string{1: "#cf222e", 2: "#1a7f37", 4: "#0969da", 5: "#8250df"}},
}

// TestPictures photographs the running demo. The README shows one of the results.
func TestPictures(t *testing.T) {
	if *pictures == "" {
		t.Skip("it runs with -pictures DIR")
	}
	for _, size := range [][2]int{{80, 24}, {120, 28}, {160, 45}} {
		s := newProject(t).panel(size[0], size[1], "demo").see("● live")
		s.press(tab, tab, "d").see("disabled audit, changelog", "[ ] changelog").press("j", tab, tab, "j").see("› [x] review", "On: nothing", "![~]")
		for name, theme := range themes {
			file := filepath.Join(*pictures, fmt.Sprintf("panel-%dx%d-%s.svg", size[0], size[1], name))
			require.NoError(t, os.WriteFile(file, []byte(s.svg(theme)), 0o644))
		}
	}
}

func (s *terminal) svg(theme theme) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	const cellWidth, cellHeight, margin = 9, 18, 12
	width, height := s.emulator.Width(), s.emulator.Height()
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" xml:space="preserve" font-size="14.95" `+
		`font-family="DejaVu Sans Mono,Menlo,Consolas,monospace"><rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n",
		width*cellWidth+2*margin, height*cellHeight+2*margin, theme.background)
	for y := range height {
		for x := 0; x < width; {
			style, left, top, text := s.emulator.CellAt(x, y).Style, margin+x*cellWidth, margin+y*cellHeight, ""
			for ; x < width && s.emulator.CellAt(x, y).Style.Equal(&style); x++ {
				text += s.emulator.CellAt(x, y).Content
			}
			fill, attributes, length := theme.text, "", margin+x*cellWidth-left
			if colour, ok := style.Fg.(ansi.BasicColor); ok {
				fill = theme.palette[colour]
			}
			if style.Attrs&uv.AttrReverse != 0 {
				fmt.Fprintf(&out, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, left, top, length, cellHeight, fill)
				fill = theme.background
			}
			if style.Attrs&uv.AttrBold != 0 {
				attributes += ` font-weight="bold"`
			}
			if style.Attrs&uv.AttrFaint != 0 {
				attributes += ` opacity=".6"`
			}
			if strings.TrimSpace(text) != "" {
				// No-break spaces, because browsers collapse the others.
				fmt.Fprintf(&out, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`,
					left, top+14, length, fill, attributes, strings.ReplaceAll(html.EscapeString(text), " ", "\u00a0"))
			}
		}
		out.WriteString("\n")
	}
	return out.String() + "</svg>\n"
}
