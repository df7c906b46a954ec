// Uses a daemon that serves the demo's project, through Qwen Code's SDK alone.
import { deepEqual, equal, match, ok, rejects } from 'node:assert/strict';
import { createRequire } from 'node:module';

setTimeout(() => { throw new Error('timed out'); }, 60_000).unref();
const [qwen, baseUrl, otherFolder] = process.argv.slice(2);
const { DaemonClient, DaemonSessionClient } = createRequire(qwen)('@qwen-code/sdk');
const daemon = new DaemonClient({ baseUrl, token: process.env.QWEN_SERVER_TOKEN });
const { workspaceCwd } = await daemon.capabilities();

const scrape = (await daemon.workspaceSkills()).skills.find(({ name }) => name === 'scrape');
deepEqual([scrape.status, scrape.lockedScope], ['disabled', 'user']);
deepEqual(await daemon.setWorkspaceSkillEnabled('deploy', false), {
  skillName: 'deploy', enabled: false, changed: true, activation: 'deferred', sessionsRefreshed: 0, sessionsFailed: 0,
});
await rejects(daemon.setWorkspaceSkillsEnabled([], false), { status: 400 });

const { sessionId, clientId } = await daemon.createOrAttachSession({ workspaceCwd });
deepEqual((await daemon.listWorkspaceSessions(workspaceCwd)).map((session) => session.sessionId), [sessionId]);
const say = (text) => ({ prompt: [{ type: 'text', text }] });
equal((await daemon.prompt(sessionId, say('/deploy'))).stopReason, 'refusal');

// A batch lands while a turn waits for permission, and the turn then sees it.
const { lastEventId } = await daemon.promptNonBlocking(sessionId, say('use audit'));
let said = '', change;
for await (const { type, data, originatorClientId } of daemon.subscribeEvents(sessionId, { lastEventId })) {
  if (type === 'turn_complete') break;
  if (type === 'settings_changed') change = [data.value.at(-1), originatorClientId];
  said += data.update?.content?.text ?? '';
  if (type === 'permission_request') {
    const batch = await daemon.workspaceByCwd(workspaceCwd).setWorkspaceSkillsEnabled(['audit', 'missing'], false, { clientId });
    deepEqual([batch.activation, batch.sessionsRefreshed, batch.errors], ['applied', 1, []]);
    ok(await daemon.respondToPermission(data.requestId, { outcome: { outcome: 'selected', optionId: 'allow' } }));
  }
}
match(said, /audit is disabled/);
deepEqual(change, ['missing', clientId]);
await daemon.cancel(sessionId);
await daemon.closeSession(sessionId);

// A session client asks for everything since its session began.
const session = await DaemonSessionClient.createOrAttach(daemon, { workspaceCwd });
for await (const { type } of session.events()) {
  equal(type, 'session_update');
  break;
}

const other = daemon.workspaceById((await daemon.addWorkspace(otherFolder)).id);
equal((await other.setWorkspaceSkillEnabled('diagram', false)).changed, true);
await other.remove();
await rejects(other.setWorkspaceSkillEnabled('diagram', true), { status: 400 });
console.log('done');
