package daemon

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/skillpanel/skillpanel/daemon/events"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
	"github.com/skillpanel/skillpanel/settingsstore"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// change is anything that edits the workspace's lists.
type change struct {
	// plan runs under the settings lock, perhaps more than once. It may fill in
	// the record that goes to the history, and give it a reversal to apply.
	plan         func(model.Settings, *model.Catalog, *model.Change) (model.Plan, error)
	needsCatalog bool
	validated    bool
	dryRun       bool
}

// commit is the outcome of a change's time under the lock.
type commit struct {
	plan     model.Plan
	diff     string
	warnings []string
	// The rest is set only if the file was written.
	id    string
	lists []model.SettingsChange
	turn  turn
}

// Apply toggles skills.
func (a Access) Apply(ctx context.Context, request model.ApplyRequest) (model.ApplyReply, error) {
	if err := request.Check(); err != nil {
		return model.ApplyReply{}, err
	}
	return a.run(ctx, change{
		needsCatalog: request.NeedsCatalog(), validated: request.Validate, dryRun: request.DryRun,
		plan: func(settings model.Settings, catalog *model.Catalog, record *model.Change) (model.Plan, error) {
			record.Kind = request.Kind()
			return model.PlanApply(request, settings, catalog)
		},
	})
}

// UseProfile turns skills on and off as a profile says.
func (a Access) UseProfile(ctx context.Context, name string, dryRun bool) (model.ApplyReply, error) {
	profile, err := a.w.store.Profile(name)
	if err != nil {
		return model.ApplyReply{}, err
	}
	return a.run(ctx, change{
		needsCatalog: true, validated: true, dryRun: dryRun,
		plan: func(settings model.Settings, catalog *model.Catalog, record *model.Change) (model.Plan, error) {
			record.Profile = name
			return profile.Plan(settings, catalog)
		},
	})
}

// Undo reverses the newest change that has not been undone.
func (a Access) Undo(ctx context.Context, dryRun bool) (model.ApplyReply, error) {
	return a.run(ctx, change{
		needsCatalog: true, dryRun: dryRun,
		plan: func(settings model.Settings, _ *model.Catalog, record *model.Change) (model.Plan, error) {
			history, err := a.w.store.History()
			if err != nil {
				return model.Plan{}, err
			}
			last, err := history.Undoable()
			if err != nil {
				return model.Plan{}, err
			}
			record.Undoes, record.Reversal = last.ID, last.Reversal
			return model.PlanUndo(last, settings), nil
		},
	})
}

// run is the pipeline: lock, plan, write, unlock, refresh, publish.
func (a Access) run(ctx context.Context, c change) (model.ApplyReply, error) {
	w := a.w
	done, err := a.commit(ctx, c)
	if err != nil {
		return model.ApplyReply{}, err
	}
	reply := model.ApplyReply{Results: done.plan.Results, Errors: done.plan.Skipped, DryRun: c.dryRun, Diff: done.diff, Warning: strings.Join(done.warnings, "; ")}
	if done.id == "" {
		reply.Reach = w.hub.List(sessions.All).Idle()
		return reply, nil
	}

	// The write stands from here on, so the caller's leaving stops nothing.
	changed := done.plan.Changed()
	reply.MutationID = done.id
	reply.Reach = w.hub.Refresh(sessions.All).Reach(changed)
	announcements := make([]model.Event, len(done.lists))
	for i, list := range done.lists {
		list.Mutation = &model.Mutation{ID: done.id, Kind: "skill_toggle", Skills: changed, Reach: reply.Reach}
		announcements[i] = model.Event{Type: model.EventSettingsChanged, OriginatorClientID: a.clientID, Data: events.Encode(list)}
	}
	if len(announcements) == 0 {
		announcements = []model.Event{{Type: model.EventSkillsChanged}} // the file was only repaired
	}
	if !w.publish(a.generation, done.turn, announcements) {
		return model.ApplyReply{}, errGenerationClosed
	}
	w.log.InfoContext(ctx, "skills changed", "count", len(changed), "activation", reply.Activation)
	return reply, nil
}

func (a Access) commit(ctx context.Context, c change) (done commit, err error) {
	w := a.w
	ctx, cancel := a.Bind(ctx)
	defer cancel()
	ctx, cancelWait := w.store.LimitWait(ctx)
	defer cancelWait()
	select {
	case w.writeTurn <- struct{}{}:
		defer func() { <-w.writeTurn }()
	case <-ctx.Done():
		return done, context.Cause(ctx)
	}
	err = w.store.Locked(ctx, func(guard *safefile.Guard) (err error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		done, err = a.commitLocked(guard, c)
		return err
	})
	return done, err
}

func (a Access) commitLocked(guard *safefile.Guard, c change) (done commit, err error) {
	w := a.w
	before := w.readSettings()
	if err := cmp.Or(context.Cause(a.generation), w.store.CheckWritable(before, c.validated)); err != nil {
		return done, err
	}
	var catalog *model.Catalog
	if c.needsCatalog {
		catalog = w.readCatalog(before)
	}
	record := model.Change{ID: uuid.NewString(), Time: time.Now().UTC()}
	if done.plan, err = c.plan(before.Declared, catalog, &record); err != nil {
		return done, err
	}

	after, edits := before, len(done.plan.Edit) > 0
	if edits || before.NeedsRepair() {
		draft, err := before.Draft(done.plan.Edit, record.Reversal)
		if err != nil {
			return done, err
		}
		if c.dryRun {
			after, done.diff = w.store.Preview(draft)
		} else if after, err = w.store.Write(guard, draft); err != nil {
			return done, err
		} else {
			w.snapshot, record.Reversal = after, draft.Reversal()
			done.id, done.lists, done.turn = record.ID, w.unpublished(), w.takeTurn()
		}
	}
	if record.Undoes != "" {
		done.plan.Restate(after.Settings, catalog)
		record.Reversal = nil // an undo is never undone
	}
	// An undo with nothing left to do is recorded too, so that the next one goes further back.
	if !c.dryRun && (edits || record.Undoes != "") {
		done.plan.Record(&record, before.Declared, after.Declared)
		if err := w.store.Record(record); err != nil {
			done.warnings = append(done.warnings, fmt.Sprintf("the change is saved, but is not in the history and cannot be undone: %v", err))
		}
	}
	done.noteSideEffects(before, after, catalog)
	return done, nil
}

// noteSideEffects says what the write did besides what was asked. The catalog may be nil.
func (done *commit) noteSideEffects(before, after *settingsstore.Snapshot, catalog *model.Catalog) {
	if before.NeedsRepair() {
		done.plan.CountRepair(before.Settings, after.Settings)
		done.warnings = append(done.warnings, "this also repairs the settings file, which Qwen Code could not read")
	}
	if catalog == nil || after == before {
		return
	}
	if others := done.plan.SideEffects(before.Settings, after.Settings, catalog, before.NeedsRepair()); others != nil {
		done.warnings = append(done.warnings, "it also "+model.DescribeChanges(others))
	}
}
