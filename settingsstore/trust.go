package settingsstore

import (
	"path/filepath"
	"strings"

	"github.com/skillpanel/skillpanel/settingsstore/jsonc"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// trusts applies the rules of trustedFolders.json: the deepest rule that covers
// the workspace decides, distrust wins a tie, and no rule means no.
func trusts(rules *jsonc.Document, workspace string) bool {
	levels := map[string]string{}
	for folder, level := range rules.Root().Members() {
		levels[folder] = level.Text()
	}
	trusted, deepest := false, -1
	for folder, level := range levels {
		switch level {
		case "TRUST_PARENT":
			folder = filepath.Dir(filepath.Clean(folder))
		case "TRUST_FOLDER", "DO_NOT_TRUST":
		default:
			continue
		}
		if !filepath.IsAbs(folder) {
			continue
		}
		// Every folder that covers the workspace is a prefix of it, so longer is deeper.
		folder = safefile.Real(folder)
		if within(folder, workspace) && (len(folder) > deepest || len(folder) == deepest && level == "DO_NOT_TRUST") {
			trusted, deepest = level != "DO_NOT_TRUST", len(folder)
		}
	}
	return trusted
}

func within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && relative != ".." && !strings.HasPrefix(relative, ".."+string(filepath.Separator))
}
