package daemontest

import (
	"fmt"
	"strings"

	"github.com/skillpanel/skillpanel/daemon/sandbox"
)

// oddSkills is SKILL.md files as people write them, by folder.
var oddSkills = map[string]string{
	"marked":      "\ufeff---\r\nname: marked\r\ndescription: Saved on Windows\r\n---\r\nBody\r\n",
	"fence":       "---\nname: fence\ndescription: Ends at the fence\n---",
	"number":      "---\nname: 12306\ndescription: 1.10\n---\n",
	"colon":       "---\nname: colon\ndescription: Use when: x # note\nuser-invocable: false\n---\n",
	"folded":      "---\nname: folded\ndescription: >-\n  one\n  two\nuser-invocable: \"false\"\n---\n",
	"booleans":    "---\nname: booleans\ndescription: d\nuser-invocable: no\ndisable-model-invocation: True\n---\n",
	"renamed":     "---\nname: 技能:a.b\ndescription: The name wins over the folder's\nargument-hint: '[x]'\npriority: 5\n---\n",
	"escaped":     "---\nname: escaped\ndescription: \"a\\/b \\ud83d\\ude00\"\n---\n",
	"dotted":      "---\nname: İx\ndescription: Not the same as ix\n---\n",
	"upper":       "---\nname: Twin\ndescription: Upper\n---\n",
	"lower":       "---\nname: twin\ndescription: Lower\n---\n",
	"spaced":      "---\nname: two words\ndescription: d\n---\n",
	"undescribed": "---\nname: undescribed\n---\n",
	"unfenced":    "# No frontmatter\n",
}

// AddOddities fills all four scopes and three levels with the cases in which it is
// easy to disagree with Qwen Code.
func (p *Project) AddOddities() {
	for folder, text := range oddSkills {
		p.Write(sandbox.Skills+"/"+folder+"/SKILL.md", text)
	}
	p.Skill(sandbox.Skills+"/group", "nested", "Too deep")
	for folder, names := range map[string]string{
		sandbox.Skills: "shadow by-system", "home/shop/.agents/skills": "shadow agents", "elsewhere": "linked-folder linked-file",
		sandbox.UserSkills: "shadow by-user by-defaults opt-in opted-in by-variable by-dotenv", "home/.agents/skills": "agents shared",
	} {
		for name := range strings.FieldsSeq(names) {
			p.Skill(folder, name, "From "+folder)
		}
	}
	p.Link(sandbox.Skills+"/linked-folder", "elsewhere/linked-folder")
	p.Link(sandbox.Skills+"/linked-file/SKILL.md", "elsewhere/linked-file/SKILL.md")
	p.Link(sandbox.Skills+"/dangling", "nowhere")

	p.Extension(sandbox.Extensions+"/kit", "kit", `, "skillStates": {"extra": false, "wanted": false}`, "pdf", "zip", "extra", "wanted", "bare")
	p.Extension(sandbox.Extensions+"/idle", "idle", "", "zip")
	p.Write(sandbox.Extensions+"/extension-enablement.json", fmt.Sprintf(`{"idle": {"overrides": ["!%s/*"]}}`, p.Home))
	p.Extension("checkout", "dev", "", "tool")
	p.Write(sandbox.Extensions+"/dev/.qwen-extension-install.json", fmt.Sprintf(`{"type": "link", "source": %q}`, p.Path("checkout")))
	p.Write(sandbox.Extensions+"/plug/plugin.json", `{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "plug"}`)
	p.Skill(sandbox.Extensions+"/plug/skills", "socket", "In a plugin")

	p.Extra = append(p.Extra, "CHOSEN=by-variable")
	p.Write("home/shop/.env", "not an assignment\nexport FROM_FILE=\"by-dotenv\" # why\nOTHER=fence\nLITERAL=$OTHER\n")
	p.Declare(sandbox.SystemDefaults, `"disabled": ["BY-DEFAULTS"], "defaultDisabled": ["opt-in", "opted-in", "bare"]`)
	p.Declare(sandbox.UserSettings, `"disabled": [" by-user ", "pdf"]`)
	p.Declare(sandbox.Settings, `"disabled": ["twin", "$CHOSEN", 7, "ix", "$FROM_FILE", "$LITERAL"], "enabled": ["opted-in", "by-user", "kit:wanted", "kit:bare"]`)
	p.Declare(sandbox.SystemSettings, `"disabled": ["by-system"]`)
}

// Extension saves an extension with skills. More is spliced into its manifest.
func (p *Project) Extension(dir, name, more string, skills ...string) {
	p.Write(dir+"/qwen-extension.json", fmt.Sprintf(`{"name": %q, "version": "1.0.0"%s}`, name, more))
	for _, skill := range skills {
		p.Skill(dir+"/skills", skill, "From "+name)
	}
}
