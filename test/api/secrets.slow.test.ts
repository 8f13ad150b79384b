import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { logLine } from '../../lib/app/log-line.ts';
import type { HttpReply } from '../../lib/azure/http.ts';
import { call } from '../support/call.ts';
import { cases } from '../support/cases.ts';
import { on } from '../support/history.ts';
import { isWrite, patch, PROXY, Rig, sun } from '../support/rig.ts';

const ROUTES = [
  'changes',
  'changes/c',
  '/page/changes/c',
  'overview',
  'clusters',
  'timeline',
  'metrics',
  'calendar.ics',
  'audit',
  'audit.csv',
  'requests',
  'health',
];
const NOTIFY = [{ name: 'ops', format: 'webhook', url: 'https://chat.example/hook' }];

/** Each half of the password is marked, so that one which is only partly hidden shows too. */
const proxies = fc
  .record({
    scheme: fc.constantFrom('', 'http://', 'https://'),
    user: fc.constantFrom('svc', 'svc@corp.example', 'CORP\\svc', ''),
    middle: fc.string({ unit: fc.constantFrom(...'@:/?#"\' %\\&+é'.split(''), '%40', 'x'), maxLength: 5 }),
  })
  .map(({ scheme, user, middle }) => `${scheme}${user}:SEKR1${middle}SEKR2@proxy.example:3128`);

it(
  'shows a password in no reply, log, notification or export, wherever Azure quotes it',
  { timeout: 120_000 },
  async () => {
    const given = fc.record({
      field: fc.constantFrom('httpProxy', 'httpsProxy', 'HTTPSProxy'),
      old: proxies,
      wanted: proxies,
      quotedBy: fc.constantFrom('refusal', 'backoff', 'operation', 'resource', 'nobody'),
    });
    await fc.assert(
      fc.asyncProperty(given, async ({ field, old, wanted, quotedBy }) => {
        const rig = await Rig.start({
          start: sun('00:59'),
          settings: { notify: NOTIFY },
          clusters: [{ properties: { httpProxyConfig: { httpProxy: old } } }],
        });
        const shown: unknown[] = [];
        rig.runtime.notify = async (_receiver, notification) => (shown.push(notification), { kind: 'delivered' });
        const error = { code: 'BadProxy', message: `Cannot reach ${wanted}: parse ${JSON.stringify(wanted)} failed` };
        const json = (status: number, body: object): HttpReply => ({ status, headers: {}, body: JSON.stringify(body) });
        rig.intercept = (request, next) => {
          if (isWrite(request) && ['refusal', 'backoff'].includes(quotedBy))
            return json(quotedBy === 'refusal' ? 400 : 409, error);
          if (request.url.includes('/operations/') && quotedBy !== 'nobody')
            return json(quotedBy === 'operation' ? 200 : 404, { status: 'Failed', error });
          const reply = next();
          if (quotedBy !== 'resource' || rig.writes.length === 0 || !request.url.includes('/prod?') || isWrite(request))
            return reply;
          const { properties, ...rest } = JSON.parse(reply.body);
          const failed = { provisioningState: 'Failed', status: { provisioningError: error }, agentPoolProfiles: [] };
          return json(200, { ...rest, eTag: 'moved', properties: { ...properties, ...failed } });
        };
        const request = {
          id: 'c',
          ...on('prod'),
          action: patch({ httpProxyConfig: { [field]: wanted, noProxy: ['vault'] } }),
        };
        const look = async () => shown.push(...(await Promise.all(ROUTES.map((route) => call(rig, route)))));
        shown.push(
          await call(rig, 'dry-run', request),
          await call(rig, 'changes', request),
          await call(rig, 'changes', { ...request, when: 'soon' }),
        );
        await look();
        await rig.until(sun('01:02'));
        await look();
        const text = JSON.stringify([shown, rig.logs.map(logLine)]);
        const at = text.indexOf('SEKR');
        const leak = at < 0 ? undefined : text.slice(Math.max(at - 80, 0), at + 40);
        expect([text.includes('BadProxy'), leak]).toEqual([quotedBy !== 'nobody', undefined]);
      }),
      { seed: 1, numRuns: cases(150) },
    );
  },
);

it('keeps who asked and why as typed', async () => {
  const rig = await Rig.start();
  const reason = 'https://jira.example:8443/OPS-1 ask alice@corp.example';
  await call(rig, 'changes', { id: 'c', ...on('prod'), action: PROXY, reason });
  const { json } = await call(rig, 'changes/c/cancel', { reason });
  expect(json.changes).toMatchObject([
    {
      reason,
      history: expect.arrayContaining([expect.objectContaining({ by: 'user:ada@corp.example', message: reason })]),
    },
  ]);
});
