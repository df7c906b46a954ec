openapi: 3.0.3
info:
  title: skillpanel daemon
  version: "1"
  description: >-
    Lists and toggles the skills of Qwen Code workspaces. Each /workspace route serves the primary
    workspace, and has a twin under /workspaces/{workspace} for any other.
  license: {name: MIT}
servers:
  - url: http://127.0.0.1:4270
security:
  - bearer: []

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}

  parameters:
    workspace:
      {name: workspace, in: path, required: true, schema: {type: string}, description: Its id or its URL-encoded absolute path.}
    name: {name: name, in: path, required: true, schema: {type: string}}
    skill: {name: name, in: query, required: true, schema: {type: string}}
    session: {name: session, in: path, required: true, schema: {type: string}}
    request: {name: request, in: path, required: true, schema: {type: string}}
    clientId:
      {name: X-Qwen-Client-Id, in: header, schema: {type: string}, description: An id that POST /session issued in this workspace.}
    after: {name: after, in: query, schema: {type: integer, format: int64}, description: Resume after this event.}
    lastEventId: {name: Last-Event-ID, in: header, schema: {type: integer, format: int64}, description: The same as after.}

  requestBodies:
    DryRun:
      content:
        application/json:
          schema: {type: object, additionalProperties: false, properties: {dryRun: {type: boolean}}}

  responses:
    Error:
      description: A refusal or failure. docs/api.md gives the status of each code.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Applied:
      description: What changed.
      content: {application/json: {schema: {$ref: "#/components/schemas/ApplyReply"}}}
    Profile:
      description: The profile.
      content: {application/json: {schema: {$ref: "#/components/schemas/Profile"}}}
    SessionReport:
      description: The live sessions.
      content: {application/json: {schema: {$ref: "#/components/schemas/SessionReport"}}}

  schemas:
    Names: {type: array, items: {type: string}}
    Scope: {type: string, enum: [systemDefaults, user, workspace, system]}
    List: {type: string, enum: [disabled, defaultDisabled, enabled]}
    Level: {type: string, enum: [project, user, extension, bundled]}
    Refusal: {type: string, enum: [not_user_invocable, inactive_extension, locked]}

    Error:
      type: object
      required: [error, code]
      properties:
        error: {type: string}
        code: {type: string}
        skillName: {type: string}
        reason: {$ref: "#/components/schemas/Refusal"}
        lockedScope: {$ref: "#/components/schemas/Scope"}
        suggestion: {type: string, description: The nearest installed name.}

    Workspace:
      type: object
      required: [id, cwd, primary, trusted]
      properties: {id: {type: string}, cwd: {type: string}, primary: {type: boolean}, trusted: {type: boolean}}

    Entry:
      type: object
      description: One name in one list of one settings file.
      required: [scope, list, text, path, line]
      properties:
        scope: {$ref: "#/components/schemas/Scope"}
        list: {$ref: "#/components/schemas/List"}
        text: {type: string}
        path: {type: string}
        line: {type: integer}
        decides: {type: boolean, description: Only in an explanation.}

    Problem:
      type: object
      required: [kind, status, error]
      properties:
        kind: {type: string, enum: [skill, skills, extension, settings, workspace]}
        status: {type: string, enum: [error, warning]}
        error: {type: string}
        hint: {type: string, description: The remedy.}
        path: {type: string}
        line: {type: integer}
        column: {type: integer}
        name: {type: string}
        level: {$ref: "#/components/schemas/Level"}

    Skill:
      type: object
      required: [kind, status, name, description, level, modelInvocable, installedPath, toggleable, tokens, tokensOnUse]
      properties:
        kind: {type: string, enum: [skill]}
        status: {type: string, enum: [ok, disabled]}
        name: {type: string}
        description: {type: string}
        level: {$ref: "#/components/schemas/Level"}
        modelInvocable: {type: boolean}
        userInvocable: {type: boolean, enum: [false], description: Present only when false.}
        disabledReason: {type: string, enum: [hard, default, inactive_extension]}
        lockedScope: {$ref: "#/components/schemas/Scope"}
        installedPath: {type: string}
        argumentHint: {type: string}
        model: {type: string}
        extensionName: {type: string}
        extensionDisplayName: {type: string}
        toggleable: {type: boolean}
        notToggleableReason: {$ref: "#/components/schemas/Refusal"}
        decidedBy: {$ref: "#/components/schemas/Entry"}
        tokens: {type: integer, description: An estimate of what it adds to every request while on.}
        tokensOnUse: {type: integer}

    SkillList:
      type: object
      required: [v, workspaceCwd, initialized, trusted, revision, skills]
      properties:
        v: {type: integer}
        workspaceCwd: {type: string}
        initialized: {type: boolean}
        trusted: {type: boolean}
        revision: {type: string, description: Also the ETag.}
        partial: {type: boolean, description: skills holds only the rows that changed since the given revision.}
        errors: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        orphans: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        skills: {type: array, items: {$ref: "#/components/schemas/Skill"}}

    Result:
      type: object
      required: [skillName, enabled, changed]
      properties: &result {skillName: {type: string}, enabled: {type: boolean}, changed: {type: boolean}}

    SkillChanges:
      type: array
      items: {type: object, required: [name, enabled], properties: {name: {type: string}, enabled: {type: boolean}}}

    Mutation:
      type: object
      required: [id, kind, skills, activation, sessionsRefreshed, sessionsFailed]
      properties:
        <<: &reach
          activation: {type: string, enum: [applied, deferred, partial]}
          sessionsRefreshed: {type: integer}
          sessionsFailed: {type: integer}
          sessionsNotified: {type: integer, description: Terminal sessions. They cannot confirm.}
          sessionErrors: {$ref: "#/components/schemas/Names"}
        id: {type: string}
        kind: {type: string, enum: [skill_toggle]}
        skills: {$ref: "#/components/schemas/SkillChanges"}

    ToggleReply:
      type: object
      required: [skillName, enabled, changed, activation, sessionsRefreshed, sessionsFailed]
      properties:
        <<: [*result, *reach]
        warning: {type: string}

    ApplyReply:
      type: object
      required: [activation, sessionsRefreshed, sessionsFailed, results, errors]
      properties:
        <<: *reach
        enabled: {type: boolean, description: Only from the batch route.}
        results: {type: array, items: {$ref: "#/components/schemas/Result"}}
        errors: {type: array, items: {$ref: "#/components/schemas/Error"}, description: The names that were skipped.}
        mutationId: {type: string, description: Absent if nothing was written.}
        dryRun: {type: boolean}
        diff: {type: string}
        warning: {type: string}

    Change:
      type: object
      required: [id, time, skills, lists]
      properties:
        id: {type: string}
        time: {type: string, format: date-time}
        skills: {$ref: "#/components/schemas/SkillChanges"}
        lists:
          type: array
          items:
            type: object
            required: [list]
            properties:
              list: {$ref: "#/components/schemas/List"}
              added: {$ref: "#/components/schemas/Names"}
              removed: {type: array, items: {type: object, properties: {text: {type: string}, index: {type: integer}}}}
        profile: {type: string}
        undoes: {type: string}
        undone: {type: boolean}
        kind: {type: string, enum: [declared, forgotten], description: Absent for a validated change.}
        optIns: {$ref: "#/components/schemas/Names"}

    Profile:
      type: object
      required: [name, "on", "off"]
      properties:
        name: {type: string}
        "on": {$ref: "#/components/schemas/Names"}
        "off": {$ref: "#/components/schemas/Names"}

    Session:
      type: object
      required: [sessionId, workspaceCwd, attached, createdAt, hasActivePrompt]
      properties:
        sessionId: {type: string}
        workspaceCwd: {type: string}
        attached: {type: boolean}
        clientId: {type: string}
        createdAt: {type: string, format: date-time}
        hasActivePrompt: {type: boolean}

    SessionReport:
      type: object
      required: [sessionsRefreshed, sessionsFailed, configsRefreshed, sessions]
      properties:
        sessionsRefreshed: {type: integer}
        sessionsFailed: {type: integer}
        sessionsNotified: {type: integer}
        configsRefreshed: {type: integer, description: The number of running agents.}
        errors: {$ref: "#/components/schemas/Names"}
        sessions:
          type: array
          items:
            type: object
            required: [sessionId, holder, where, state]
            properties:
              sessionId: {type: string}
              holder: {type: string, enum: [child, editor, daemon, terminal]}
              where: {type: string}
              state: {type: string, enum: [confirmed, refreshing, notified, unreported, out_of_date, needs_restart, failed]}
              skills: {type: integer}
              disagrees: {$ref: "#/components/schemas/Names"}
              tookMs: {type: number}
              error: {type: string}

    SettingsChanged:
      type: object
      description: The settings_changed event, on the websocket and on a session's stream.
      required: [id, v, type, data]
      properties:
        id: {type: integer, format: int64}
        v: {type: integer}
        type: {type: string, enum: [settings_changed]}
        originatorClientId: {type: string}
        data:
          type: object
          required: [key, scope]
          properties:
            key: {type: string, enum: [skills.disabled, skills.defaultDisabled, skills.enabled]}
            value: {$ref: "#/components/schemas/Names"}
            scope: {$ref: "#/components/schemas/Scope"}
            mutation: {$ref: "#/components/schemas/Mutation"}

paths:
  /health:
    get:
      summary: Check that the daemon runs
      responses:
        default: &error {$ref: "#/components/responses/Error"}
        "200":
          description: It does.
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string}}}}}

  /capabilities:
    get:
      summary: List the daemon's features and workspaces
      responses:
        default: *error
        "200":
          description: What it supports.
          content:
            application/json:
              schema:
                type: object
                required: [v, mode, features, modelServices, workspaces]
                properties:
                  v: {type: integer}
                  mode: {type: string}
                  features: {$ref: "#/components/schemas/Names"}
                  modelServices: {$ref: "#/components/schemas/Names"}
                  workspaceCwd: {type: string}
                  workspaces: {type: array, items: {$ref: "#/components/schemas/Workspace"}}

  /workspaces:
    post:
      summary: Register a workspace
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [cwd], properties: {cwd: {type: string}}}}}
      responses:
        default: *error
        "201": {description: Registered., content: {application/json: {schema: {$ref: "#/components/schemas/Workspace"}}}}

  /workspaces/{workspace}:
    parameters: &inWorkspace [{$ref: "#/components/parameters/workspace"}]
    delete:
      summary: Remove a workspace and end its sessions
      responses:
        default: *error
        "200":
          description: Removed. Its files stay.
          content:
            application/json:
              schema:
                type: object
                required: [removed, workspaceId, workspaceCwd]
                properties: {removed: {type: boolean}, workspaceId: {type: string}, workspaceCwd: {type: string}}

  /workspace/skills: &skills
    get:
      summary: List the skills
      parameters:
        - {name: since, in: query, schema: {type: string}, description: A revision. The reply may then be partial.}
        - {name: If-None-Match, in: header, schema: {type: string}}
      responses:
        default: *error
        "200": {description: The list., content: {application/json: {schema: {$ref: "#/components/schemas/SkillList"}}}}
        "304": {description: Nothing has changed.}
  /workspaces/{workspace}/skills: {<<: *skills, parameters: *inWorkspace}

  /workspace/skills/{name}/enable: &single
    post:
      summary: Turn one skill on or off
      parameters: [{$ref: "#/components/parameters/name"}, &clientId {$ref: "#/components/parameters/clientId"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [enabled], properties: {enabled: {type: boolean}, validate: {type: boolean}}}
      responses:
        default: *error
        "200": {description: What changed., content: {application/json: {schema: {$ref: "#/components/schemas/ToggleReply"}}}}
  /workspaces/{workspace}/skills/{name}/enable: {<<: *single, parameters: *inWorkspace}

  /workspace/skills/enable: &batch
    post:
      summary: Turn up to 100 skills on or off with one write
      parameters: [*clientId]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [skillNames, enabled]
              properties:
                skillNames: {type: array, minItems: 1, maxItems: 100, items: {type: string}}
                enabled: {type: boolean}
                validate: {type: boolean}
      responses: &applied {default: *error, "200": {$ref: "#/components/responses/Applied"}}
  /workspaces/{workspace}/skills/enable: {<<: *batch, parameters: *inWorkspace}

  /workspace/skills/apply: &apply
    post:
      summary: Make any change of up to 20,000 names with one write
      parameters: [*clientId]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                enable: {$ref: "#/components/schemas/Names"}
                disable: {$ref: "#/components/schemas/Names"}
                forget: {type: array, items: {type: string}, description: Names whose workspace entries are removed.}
                validate: {type: boolean}
                dryRun: {type: boolean, description: Return the file's diff and write nothing.}
                globs: {type: boolean, description: "Read a name with *, ? or [ as a pattern."}
                only: {type: boolean, description: Also turn off every skill that enable does not name.}
                skipRefused: {type: boolean, description: Report refused names and apply the rest.}
      responses: *applied
  /workspaces/{workspace}/skills/apply: {<<: *apply, parameters: *inWorkspace}

  /workspace/skills/why: &why
    get:
      summary: Explain a skill's state
      parameters: [{$ref: "#/components/parameters/skill"}]
      responses:
        default: *error
        "200":
          description: The explanation.
          content:
            application/json:
              schema:
                type: object
                required: [skill, summary, advice, entries]
                properties:
                  skill: {$ref: "#/components/schemas/Skill"}
                  summary: {type: string}
                  advice: {type: string}
                  entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
                  problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
                  shadows:
                    type: array
                    items:
                      type: object
                      properties: {name: {type: string}, level: {$ref: "#/components/schemas/Level"}, path: {type: string}}
  /workspaces/{workspace}/skills/why: {<<: *why, parameters: *inWorkspace}

  /workspace/skills/text: &text
    get:
      summary: Read a skill's SKILL.md
      parameters: [{$ref: "#/components/parameters/skill"}]
      responses:
        default: *error
        "200":
          description: Its first MiB.
          content:
            application/json:
              schema:
                type: object
                required: [name, path, frontmatter, body]
                properties:
                  {name: {type: string}, path: {type: string}, frontmatter: {type: string}, body: {type: string}, truncated: {type: boolean}}
  /workspaces/{workspace}/skills/text: {<<: *text, parameters: *inWorkspace}

  /workspace/doctor: &doctor
    get:
      summary: Find what is broken or odd
      responses:
        default: *error
        "200":
          description: The findings, worst first.
          content:
            application/json:
              schema:
                {type: object, required: [findings], properties: {findings: {type: array, items: {$ref: "#/components/schemas/Problem"}}}}
  /workspaces/{workspace}/doctor: {<<: *doctor, parameters: *inWorkspace}

  /workspace/undo: &undo
    post:
      summary: Reverse the newest change that has not been undone
      requestBody: {$ref: "#/components/requestBodies/DryRun"}
      responses: *applied
  /workspaces/{workspace}/undo: {<<: *undo, parameters: *inWorkspace}

  /workspace/history: &history
    get:
      summary: List the changes, newest first
      responses:
        default: *error
        "200":
          description: The history.
          content:
            application/json:
              schema:
                type: object
                required: [changes]
                properties: {changes: {type: array, items: {$ref: "#/components/schemas/Change"}}, damaged: {type: integer}}
  /workspaces/{workspace}/history: {<<: *history, parameters: *inWorkspace}

  /workspace/profiles: &profiles
    get:
      summary: List the profiles
      responses:
        default: *error
        "200":
          description: The profiles.
          content:
            application/json:
              schema:
                {type: object, required: [profiles], properties: {profiles: {type: array, items: {$ref: "#/components/schemas/Profile"}}}}
  /workspaces/{workspace}/profiles: {<<: *profiles, parameters: *inWorkspace}

  /workspace/profiles/{name}: &profile
    put:
      summary: Save what is on and off now as a profile
      parameters: &named [{$ref: "#/components/parameters/name"}]
      responses: &oneProfile {default: *error, "200": {$ref: "#/components/responses/Profile"}}
    delete: {summary: Delete a profile, parameters: *named, responses: *oneProfile}
  /workspaces/{workspace}/profiles/{name}: {<<: *profile, parameters: *inWorkspace}

  /workspace/profiles/{name}/use: &use
    post:
      summary: Turn skills on and off as a profile says
      parameters: *named
      requestBody: {$ref: "#/components/requestBodies/DryRun"}
      responses: *applied
  /workspaces/{workspace}/profiles/{name}/use: {<<: *use, parameters: *inWorkspace}

  /workspace/events: &events
    get:
      summary: Follow the workspace's events on a websocket
      parameters: &resumable [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/lastEventId"}]
      responses:
        default: *error
        "101": {description: "Each text message is one event, such as SettingsChanged."}
  /workspaces/{workspace}/events: {<<: *events, parameters: *inWorkspace}

  /workspace/live-sessions: &live
    get:
      summary: List the running sessions, wherever they run
      parameters: [{name: own, in: query, schema: {type: boolean}, description: Only those of this process.}]
      responses: &report {default: *error, "200": {$ref: "#/components/responses/SessionReport"}}
  /workspaces/{workspace}/live-sessions: {<<: *live, parameters: *inWorkspace}

  /workspace/live-sessions/refresh: &refreshAll
    post: {summary: Bring every running session up to date, responses: *report}
  /workspaces/{workspace}/live-sessions/refresh: {<<: *refreshAll, parameters: *inWorkspace}

  /workspace/skills/refresh: &refreshOwn
    post: {summary: Bring this process's own sessions up to date, responses: *report}
  /workspaces/{workspace}/skills/refresh: {<<: *refreshOwn, parameters: *inWorkspace}

  /workspace/sessions: &sessions
    get:
      summary: List the sessions of the daemon's own agent
      responses:
        default: *error
        "200":
          description: The sessions, oldest first.
          content:
            application/json:
              schema:
                {type: object, required: [sessions], properties: {sessions: {type: array, items: {$ref: "#/components/schemas/Session"}}}}
  /workspaces/{workspace}/sessions: {<<: *sessions, parameters: *inWorkspace}
  /workspace/{workspace}/sessions: {<<: *sessions, parameters: *inWorkspace}
  /workspace/sessions/live-state: *sessions
  /workspaces/{workspace}/sessions/live-state: {<<: *sessions, parameters: *inWorkspace}

  /session:
    post:
      summary: Open a session, or join the shared one
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {cwd: {type: string}, sessionScope: {type: string, enum: [single, thread]}}}
      responses:
        default: *error
        "200": {description: The session., content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}

  /session/{session}:
    parameters: &inSession [{$ref: "#/components/parameters/session"}]
    delete:
      summary: Close a session
      responses: &done {default: *error, "204": {description: Done.}}

  /session/{session}/supported-commands:
    parameters: *inSession
    get:
      summary: List what a session offers, as its agent reported it
      responses:
        default: *error
        "200":
          description: Its commands and skills.
          content:
            application/json:
              schema:
                type: object
                required: [v, sessionId, availableCommands, availableSkills]
                properties:
                  v: {type: integer}
                  sessionId: {type: string}
                  availableCommands: {type: array, items: {type: object, additionalProperties: true}}
                  availableSkills: {$ref: "#/components/schemas/Names"}

  /session/{session}/events:
    parameters: *inSession
    get:
      summary: Follow a session's events
      parameters: *resumable
      responses:
        default: *error
        "200": {description: Server-sent events., content: {text/event-stream: {schema: {type: string}}}}

  /session/{session}/prompt:
    parameters: *inSession
    post:
      summary: Start a turn. It ends with turn_complete or turn_error
      parameters: [*clientId]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [prompt]
              properties: {prompt: {type: array, minItems: 1, items: {type: object, additionalProperties: true}}}
      responses:
        default: *error
        "202":
          description: Queued.
          content:
            application/json:
              schema:
                type: object
                required: [promptId, lastEventId]
                properties: {promptId: {type: string}, lastEventId: {type: integer, format: int64}}

  /session/{session}/cancel:
    parameters: *inSession
    post: {summary: Stop the turn and those queued, responses: *done}

  /permission/{request}: &permission
    post:
      summary: Answer a permission_request
      parameters: [{$ref: "#/components/parameters/request"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [outcome]
              properties:
                outcome:
                  type: object
                  required: [outcome]
                  properties: {outcome: {type: string, enum: [selected, cancelled]}, optionId: {type: string}}
      responses:
        default: *error
        "200": {description: Passed on., content: {application/json: {schema: {type: object}}}}
  /session/{session}/permission/{request}: {<<: *permission, parameters: *inSession}
