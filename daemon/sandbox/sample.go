package sandbox

import (
	"path/filepath"
)

// AddSample fills the sandbox with a small project in which every badge appears.
func (s *Sandbox) AddSample() {
	s.Skill(Skills, "audit", "Check dependencies for known vulnerabilities and licence problems")
	s.Skill(Skills, "changelog", "Turn the commits since the last tag into release notes")
	s.Skill(Skills, "deploy", "Ship the current branch to staging, then watch the health checks", "argument-hint: '[environment]'")
	s.Skill(Skills, "fixtures", "Generate realistic orders, customers and carts for tests")
	s.Skill(Skills, "migrate", "Write a reversible database migration and try it on a copy")
	s.Skill(Skills, "release", "Tag and publish a release", "disable-model-invocation: true")
	s.Skill(Skills, "review", "Review a change for bugs, missing tests and unclear names")
	s.Skill(Skills, "style", "The shop's conventions for errors, logging and naming", "user-invocable: false")
	s.Skill(Skills, "translate", "Keep the storefront's translations in step with the English text")
	s.Write(Skills+"/triage/SKILL.md", "---\nname: triage\n---\nSort new bug reports by urgency.\n")

	s.Skill(UserSkills, "diagram", "Draw an architecture or sequence diagram from the code")
	s.Skill(UserSkills, "explain-sql", "Read a query plan and suggest an index")
	s.Skill(UserSkills, "perf", "Profile a slow request and rank the causes")
	s.Skill(UserSkills, "review", "A general code review checklist")
	s.Skill(UserSkills, "scrape", "Collect data from web pages")
	s.Skill(UserSkills, "standup", "Summarise yesterday's commits in three lines")

	for _, name := range []string{"docs", "rust"} {
		s.Write(Extensions+"/"+name+"/qwen-extension.json", `{"name": "`+name+`", "version": "1.0.0"}`)
	}
	s.Skill(Extensions+"/docs/skills", "slides", "Turn an outline into a slide deck")
	s.Skill(Extensions+"/docs/skills", "spreadsheet", "Read and write spreadsheets, with formulas")
	s.Skill(Extensions+"/rust/skills", "pdf", "Extract text and tables from PDF files")
	s.Write(Extensions+"/extension-enablement.json", `{"rust": {"overrides": ["!/*"]}}`)

	s.Skill("qwen/bundled", "simplify", "Remove needless code from a recent change")
	s.Extra = append(s.Extra, "SKILLPANEL_QWEN_DIR="+filepath.Join(s.Root, "qwen"))

	s.Write(UserSettings, `{
  "$version": 4,
  "skills": {
    "disabled": ["scrape"],
    "defaultDisabled": ["perf"]
  }
}
`)
	s.Write(Settings, `{
  "$version": 4,
  // Comments and layout survive every toggle.
  "skills": {
    "disabled": [
      "translate", // until the new storefront ships
      "old-linter"
    ]
  }
}
`)
}
