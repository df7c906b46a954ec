package httpapi

import (
	"bytes"
	"context"
	"net/http"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
)

func liveSessions(r *http.Request, access daemon.Access) (model.SessionReport, error) {
	if r.URL.Query().Get("own") == "true" {
		return access.Sessions().List(sessions.Own), nil
	}
	return access.Sessions().List(sessions.All), nil
}

func refresh(circle sessions.Circle) func(*http.Request, daemon.Access) (model.SessionReport, error) {
	return func(_ *http.Request, access daemon.Access) (model.SessionReport, error) {
		return access.Sessions().Refresh(circle), nil
	}
}

func listSessions(_ *http.Request, access daemon.Access) (model.SessionList, error) {
	list := model.SessionList{Sessions: []model.SessionInfo{}}
	for _, session := range access.Sessions().Child.Sessions() {
		list.Sessions = append(list.Sessions, session.Info())
	}
	return list, nil
}

func (s *Server) openSession(w http.ResponseWriter, r *http.Request) error {
	request, err := decode[model.SessionRequest](r, ignoreUnknown)
	if err != nil {
		return err
	}
	if request.Scope != "" && request.Scope != "single" && request.Scope != "thread" {
		return model.Errorf(model.ErrInvalidRequest, `"sessionScope" must be "single" or "thread"`)
	}
	workspace, err := s.daemon.Find(request.Cwd)
	if err != nil {
		return err
	}
	// This is the route that issues client ids, so one from an earlier run is no fault here.
	access, err := workspace.Admit("", bool(trustedOnly))
	if err != nil {
		return err
	}
	// A caller that leaves must not leave the agent half started.
	ctx, cancel := access.Bind(context.WithoutCancel(r.Context()))
	defer cancel()
	info, err := access.Sessions().Child.Open(ctx, request.Scope != "thread")
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, info)
}

func closeSession(w http.ResponseWriter, r *http.Request, session *sessions.Session) error {
	session.Close(r.Context())
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func sessionCommands(w http.ResponseWriter, r *http.Request, session *sessions.Session) error {
	session.AwaitCommands(r.Context())
	return reply(w, http.StatusOK, session.Commands())
}

func prompt(w http.ResponseWriter, r *http.Request, session *sessions.Session) error {
	request, err := decode[model.PromptRequest](r, ignoreUnknown)
	if err != nil {
		return err
	}
	if blocks, isList := bytes.CutPrefix(request.Prompt, []byte("[")); !isList || !bytes.HasPrefix(bytes.TrimSpace(blocks), []byte("{")) {
		return model.Errorf(model.ErrInvalidRequest, `"prompt" must be a list of content blocks`)
	}
	accepted, err := session.Prompt(request.Prompt, r.Header.Get(model.HeaderClientID))
	if err != nil {
		return err
	}
	return reply(w, http.StatusAccepted, accepted)
}

func cancel(w http.ResponseWriter, r *http.Request, session *sessions.Session) error {
	if err := session.Cancel(r.Context()); err != nil {
		return model.Errorf(model.ErrAgentFailed, "cannot cancel: %v", err)
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func answerPermission(w http.ResponseWriter, r *http.Request, session *sessions.Session) error {
	answer, err := decode[model.PermissionAnswer](r, ignoreUnknown)
	if err == nil {
		err = session.Answer(r.Context(), r.PathValue("request"), answer.Outcome)
	}
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, struct{}{})
}
