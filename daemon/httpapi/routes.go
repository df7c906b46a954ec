package httpapi

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
)

var features = []string{
	"health", "capabilities", "client_identity",
	model.FeatureSkills, model.FeatureToggle, model.FeatureBatchToggle, model.FeatureSessionRefresh,
	model.FeatureValidatedToggle, model.FeatureApply, model.FeatureEventsSocket, model.FeatureRegistration,
	"session_create", "session_scope_override", "session_list", "session_prompt", "session_cancel", "session_events",
	"session_supported_commands", "session_close", "session_permission_vote", "permission_vote",
}

func (s *Server) addRoutes() {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	s.route("GET /health", health)
	s.route("GET /capabilities", s.capabilities)
	s.route("POST /workspaces", s.addWorkspace)
	s.route("DELETE /workspaces/{workspace}", s.removeWorkspace)

	s.workspaceRoute(get, "/skills", anyTrust, listSkills)
	s.workspaceRoute(post, "/skills/{name}/enable", trustedOnly, answering(toggleOne))
	s.workspaceRoute(post, "/skills/enable", trustedOnly, answering(toggleBatch))
	s.workspaceRoute(post, "/skills/apply", trustedOnly, answering(apply))
	s.workspaceRoute(get, "/events", trustedOnly, s.websocket)
	s.workspaceRoute(get, "/skills/why", anyTrust, answering(why))
	s.workspaceRoute(get, "/skills/text", anyTrust, answering(text))
	s.workspaceRoute(get, "/doctor", anyTrust, answering(doctor))
	s.workspaceRoute(get, "/history", anyTrust, answering(history))
	s.workspaceRoute(post, "/undo", trustedOnly, answering(undo))
	s.workspaceRoute(get, "/profiles", trustedOnly, answering(profiles))
	s.workspaceRoute(put, "/profiles/{name}", trustedOnly, answering(saveProfile))
	s.workspaceRoute(del, "/profiles/{name}", trustedOnly, answering(deleteProfile))
	s.workspaceRoute(post, "/profiles/{name}/use", trustedOnly, answering(useProfile))

	s.workspaceRoute(get, "/live-sessions", anyTrust, answering(liveSessions))
	s.workspaceRoute(post, "/live-sessions/refresh", trustedOnly, answering(refresh(sessions.All)))
	s.workspaceRoute(post, "/skills/refresh", trustedOnly, answering(refresh(sessions.Own)))
	s.workspaceRoute(get, "/sessions", anyTrust, answering(listSessions))
	s.workspaceRoute(get, "/sessions/live-state", anyTrust, answering(listSessions))
	s.route("GET /workspace/{workspace}/sessions", s.inWorkspace(anyTrust, answering(listSessions)))
	s.route("POST /session", s.openSession)
	s.sessionRoute("DELETE /session/{session}", closeSession)
	s.sessionRoute("GET /session/{session}/supported-commands", sessionCommands)
	s.sessionRoute("GET /session/{session}/events", s.sessionEvents)
	s.sessionRoute("POST /session/{session}/prompt", prompt)
	s.sessionRoute("POST /session/{session}/cancel", cancel)
	s.sessionRoute("POST /session/{session}/permission/{request}", answerPermission)
	s.sessionRoute("POST /permission/{request}", answerPermission)

	s.route("/", func(_ http.ResponseWriter, r *http.Request) error {
		return model.Errorf(model.ErrNotFound, "there is no route %s %.200s", r.Method, r.URL.Path)
	})
}

func health(w http.ResponseWriter, _ *http.Request) error {
	replyParts(w, http.StatusOK, []byte(`{"status":"ok"}`))
	return nil
}

func (s *Server) capabilities(w http.ResponseWriter, _ *http.Request) error {
	body := model.Capabilities{V: 1, Mode: "http-bridge", Features: features, ModelServices: []string{}, Workspaces: []model.WorkspaceInfo{}}
	for _, workspace := range s.daemon.Workspaces() {
		info := workspace.Info()
		if body.Workspaces = append(body.Workspaces, info); info.Primary {
			body.WorkspaceCwd = info.Cwd
		}
	}
	return reply(w, http.StatusOK, body)
}

func (s *Server) addWorkspace(w http.ResponseWriter, r *http.Request) error {
	request, err := decode[model.WorkspaceRequest](r, ignoreUnknown)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(request.Cwd) {
		return model.Errorf(model.ErrInvalidRequest, `"cwd" must be an absolute path`)
	}
	workspace, err := s.daemon.Add(request.Cwd)
	if err != nil {
		return err
	}
	return reply(w, http.StatusCreated, workspace.Info())
}

func (s *Server) removeWorkspace(w http.ResponseWriter, r *http.Request) error {
	workspace, err := s.daemon.Find(r.PathValue("workspace"))
	if err != nil {
		return err
	}
	if _, err := admit(workspace, r, anyTrust); err != nil {
		return err
	}
	info := workspace.Info()
	if err := s.daemon.Remove(workspace); err != nil {
		return err
	}
	return reply(w, http.StatusOK, model.WorkspaceRemoval{Removed: true, WorkspaceID: info.ID, WorkspaceCwd: info.Cwd})
}

func listSkills(w http.ResponseWriter, r *http.Request, access daemon.Access) error {
	list := access.List(r.URL.Query().Get("since"))
	tag := `"` + list.Revision + `"`
	w.Header().Set("ETag", tag)
	if strings.Contains(r.Header.Get("If-None-Match"), tag) {
		w.WriteHeader(http.StatusNotModified)
	} else {
		replyParts(w, http.StatusOK, list.Parts...)
	}
	return nil
}

func toggleOne(r *http.Request, access daemon.Access) (model.ToggleReply, error) {
	body, err := decode[model.ToggleRequest](r, ignoreUnknown)
	if err == nil && body.Enabled == nil {
		err = fieldErrors["enabled"]
	}
	if err != nil {
		return model.ToggleReply{}, err
	}
	request := model.Toggling(*body.Enabled, r.PathValue("name"))
	request.Validate = body.Validate
	applied, err := access.Apply(r.Context(), request)
	if err != nil {
		return model.ToggleReply{}, err
	}
	return model.ToggleReply{ToggleResult: applied.Results[0], Reach: applied.Reach, Warning: applied.Warning}, nil
}

// batchBody tells a null in the list from an empty name, which get different codes.
type batchBody struct {
	SkillNames []*string `json:"skillNames"`
	Enabled    *bool     `json:"enabled"`
	Validate   bool      `json:"validate"`
}

func toggleBatch(r *http.Request, access daemon.Access) (model.BatchReply, error) {
	body, err := decode[batchBody](r, ignoreUnknown)
	switch {
	case err != nil:
		return model.BatchReply{}, err
	case len(body.SkillNames) == 0 || len(body.SkillNames) > model.MaxBatchNames || slices.Contains(body.SkillNames, nil):
		return model.BatchReply{}, fieldErrors["skillNames"]
	case body.Enabled == nil:
		return model.BatchReply{}, fieldErrors["enabled"]
	}
	names := make([]string, len(body.SkillNames))
	for i, name := range body.SkillNames {
		names[i] = *name
	}
	request := model.Toggling(*body.Enabled, names...)
	request.Validate, request.SkipRefused = body.Validate, true
	applied, err := access.Apply(r.Context(), request)
	return model.BatchReply{Enabled: *body.Enabled, ApplyReply: applied}, err
}

func apply(r *http.Request, access daemon.Access) (model.ApplyReply, error) {
	request, err := decode[model.ApplyRequest](r, refuseUnknown)
	if err != nil {
		return model.ApplyReply{}, err
	}
	return access.Apply(r.Context(), request)
}

func undo(r *http.Request, access daemon.Access) (model.ApplyReply, error) {
	request, err := decode[model.DryRunRequest](r, refuseUnknown)
	if err != nil {
		return model.ApplyReply{}, err
	}
	return access.Undo(r.Context(), request.DryRun)
}

func useProfile(r *http.Request, access daemon.Access) (model.ApplyReply, error) {
	request, err := decode[model.DryRunRequest](r, refuseUnknown)
	if err != nil {
		return model.ApplyReply{}, err
	}
	return access.UseProfile(r.Context(), r.PathValue("name"), request.DryRun)
}

func why(r *http.Request, access daemon.Access) (model.Explanation, error) {
	return access.Why(r.URL.Query().Get("name"))
}

func text(r *http.Request, access daemon.Access) (model.SkillText, error) {
	return access.Text(r.URL.Query().Get("name"))
}

func doctor(_ *http.Request, access daemon.Access) (model.Diagnosis, error) {
	return access.Doctor(), nil
}

func history(_ *http.Request, access daemon.Access) (model.History, error) { return access.History() }

func profiles(_ *http.Request, access daemon.Access) (model.ProfileList, error) {
	return access.Profiles()
}

func saveProfile(r *http.Request, access daemon.Access) (model.Profile, error) {
	return access.SaveProfile(r.Context(), r.PathValue("name"))
}

func deleteProfile(r *http.Request, access daemon.Access) (model.Profile, error) {
	return access.DeleteProfile(r.Context(), r.PathValue("name"))
}
