package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/model"
)

var statuses = map[model.Code]int{
	model.ErrInvalidRequest:      http.StatusBadRequest,
	model.ErrInvalidEnabledFlag:  http.StatusBadRequest,
	model.ErrInvalidSkillName:    http.StatusBadRequest,
	model.ErrInvalidSkillNames:   http.StatusBadRequest,
	model.ErrInvalidClientID:     http.StatusBadRequest,
	model.ErrWorkspaceMismatch:   http.StatusBadRequest,
	model.ErrUnauthorized:        http.StatusUnauthorized,
	model.ErrForbiddenHost:       http.StatusForbidden,
	model.ErrForbiddenOrigin:     http.StatusForbidden,
	model.ErrUntrustedWorkspace:  http.StatusForbidden,
	model.ErrNotFound:            http.StatusNotFound,
	model.ErrSkillNotFound:       http.StatusNotFound,
	model.ErrProfileNotFound:     http.StatusNotFound,
	model.ErrSessionNotFound:     http.StatusNotFound,
	model.ErrSkillNotToggleable:  http.StatusConflict,
	model.ErrUnreadableFile:      http.StatusConflict,
	model.ErrNoWorkspaceScope:    http.StatusConflict,
	model.ErrNothingToUndo:       http.StatusConflict,
	model.ErrWorkspaceExists:     http.StatusConflict,
	model.ErrPrimaryWorkspace:    http.StatusConflict,
	model.ErrTooLarge:            http.StatusRequestEntityTooLarge,
	model.ErrLimitReached:        http.StatusTooManyRequests,
	model.ErrWriteFailed:         http.StatusInternalServerError,
	model.ErrInternal:            http.StatusInternalServerError,
	model.ErrAgentFailed:         http.StatusBadGateway,
	model.ErrGenerationClosed:    http.StatusServiceUnavailable,
	model.ErrSettingsLockTimeout: http.StatusServiceUnavailable,
}

// fail answers with an error. The log gets the route's pattern and the code, and
// nothing that the caller wrote, where a token could be.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	body, known := errors.AsType[*model.Error](err)
	if !known {
		body = model.Errorf(model.ErrInternal, "%v", err)
	}
	status := statuses[body.Code]
	attributes := []slog.Attr{slog.String("route", r.Pattern), slog.Int("status", status), slog.String("code", string(body.Code))}
	if status >= http.StatusInternalServerError && !errors.Is(err, context.Canceled) {
		s.config.Logger.LogAttrs(r.Context(), slog.LevelError, "request failed", append(attributes, slog.String("error", body.Message))...)
	} else {
		s.config.Logger.LogAttrs(r.Context(), slog.LevelInfo, "request refused", attributes...)
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = reply(w, status, body) // an Error always encodes
}

func reply[T any](w http.ResponseWriter, status int, body T) error {
	encoded, err := json.Marshal(body)
	if err == nil {
		replyParts(w, status, encoded)
	}
	return err
}

// replyParts ignores write errors: a caller that has gone cannot be told.
func replyParts(w http.ResponseWriter, status int, parts ...[]byte) {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(length))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.WriteHeader(status)
	for _, part := range parts {
		_, _ = w.Write(part)
	}
}

// answering makes a route of a function that returns the reply.
func answering[T any](handle func(*http.Request, daemon.Access) (T, error)) workspaceHandler {
	return func(w http.ResponseWriter, r *http.Request, access daemon.Access) error {
		body, err := handle(r, access)
		if err != nil {
			return err
		}
		return reply(w, http.StatusOK, body)
	}
}

// limitBody bounds the size of a request's body and the time that it may take.
func limitBody(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		r.Body = &timedBody{http.MaxBytesReader(w, r.Body, MaxBodySize), http.NewResponseController(w)}
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readBodyTimeout))
	}
}

// timedBody lifts the read deadline once the body is in, or it would end a slow request.
type timedBody struct {
	io.ReadCloser
	controller *http.ResponseController
}

func (b *timedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if errors.Is(err, io.EOF) {
		_ = b.controller.SetReadDeadline(time.Time{})
	}
	return n, err
}

// fields says what to do about fields that a body's type does not have.
type fields bool

const (
	// ignoreUnknown is for Qwen Code's routes, whose clients send more than we use.
	ignoreUnknown fields = false
	// refuseUnknown is for ours, where a misspelt "dryRun" must not write.
	refuseUnknown fields = true
)

var fieldErrors = map[string]*model.Error{
	"enabled":    model.Errorf(model.ErrInvalidEnabledFlag, `"enabled" must be true or false`),
	"skillNames": model.Errorf(model.ErrInvalidSkillNames, `"skillNames" must be a list of 1 to %d names`, model.MaxBatchNames),
}

// decode reads a JSON body. No body at all gives the zero value.
func decode[T any](r *http.Request, unknown fields) (body T, err error) {
	var data []byte
	if r.ContentLength <= MaxBodySize {
		data, err = io.ReadAll(r.Body)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || r.ContentLength > MaxBodySize {
		return body, model.Errorf(model.ErrTooLarge, "the request is larger than the limit of %d MiB", MaxBodySize>>20)
	}
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); err == nil && len(data) > 0 {
		if !utf8.Valid(data) || !json.Valid(data) {
			return body, model.Errorf(model.ErrInvalidRequest, "the request's body is not valid JSON in UTF-8")
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		if unknown == refuseUnknown {
			decoder.DisallowUnknownFields()
		}
		err = decoder.Decode(&body)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return body, cmp.Or(fieldErrors[wrong.Field],
			model.Errorf(model.ErrInvalidRequest, "%s has the wrong type: %s", cmp.Or(wrong.Field, "the request's body"), wrong.Value))
	} else if err != nil {
		return body, model.Errorf(model.ErrInvalidRequest, "cannot read the request's body: %v", err)
	}
	return body, nil
}
