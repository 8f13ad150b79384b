import type { Context } from 'hono';
import type * as z from 'zod';
import type { ChangeCommand } from '../../decide/commands/commands.ts';
import { parseInput } from '../../model/base/input-error.ts';
import { idSchema } from '../../model/change/request.ts';
import { effectsOf } from '../../reconcile/commands/effects.ts';
import { promoteRollout } from '../../reconcile/commands/promote.ts';
import { undo, type UndoInput } from '../../reconcile/commands/undo.ts';
import { ownDates } from '../../reconcile/queries/dates.ts';
import { findChanges, withDates } from '../../reconcile/queries/queries.ts';
import { applyReport } from '../../reconcile/commands/report.ts';
import { applyCommand, type CommandResult, type Given } from '../../reconcile/commands/commands.ts';
import { whyNotDecider } from '../decider.ts';
import type { Handler, Handlers } from '../handlers.ts';
import type { Operations } from '../openapi/operations.ts';
import { type Env, noSuchChange, problem } from '../routing.ts';
import { changesView, type CommandedView } from '../views/views.ts';
import type * as ofChanges from '../openapi/change-replies.ts';

export type ReportView = z.output<typeof ofChanges.report>;

export const commandHandlers = {
  'post changes/{id}/cancel': commandHandler('cancel'),
  'post changes/{id}/suspend': commandHandler('suspend'),
  'post changes/{id}/resume': commandHandler('resume'),
  'post changes/{id}/accept': commandHandler('accept'),
  'post changes/{id}/promote': async (c, input) =>
    answer(c, 'promote', await input.body(), (...given) => promoteRollout(c.env.runtime, ...given)),
  'post changes/{id}/undo': async (c, input) =>
    answer(c, 'undo', await input.body(), (...given) => undo(c.env.runtime, ...given)),
  'post changes/{id}/retry': commandHandler('retry'),
  'post changes/{id}/approve': commandHandler('approve'),
  'post changes/{id}/break-glass': commandHandler('break-glass'),
  'post changes/{id}/commit': commandHandler('commit'),
  'post changes/{id}/rollback': commandHandler('rollback'),

  'post changes/{id}/report': async (c, input) => {
    const id = parseInput(idSchema, c.req.param('id'), 'id');
    const said = await input.body();
    const change = await applyReport(c.env.runtime, id, { ...said, by: c.get('caller').name });
    if (!change) return noSuchChange(c, said.cluster === undefined ? id : `${id} on ${said.cluster}`);
    return { id, cluster: change.cluster, state: change.state };
  },
} satisfies Partial<Handlers>;

function commandHandler(command: ChangeCommand): Handler<Operations[`post changes/{id}/${ChangeCommand}`]> {
  return async (c, input) =>
    answer(c, command, await input.body(), (...given) => applyCommand(c.env.runtime, command, ...given));
}

async function answer(
  c: Context<Env>,
  command: string,
  given: Omit<UndoInput, 'by'>,
  apply: (id: string, given: Given) => Promise<CommandResult | undefined>,
): Promise<CommandedView | Response> {
  const { runtime } = c.env;
  const id = parseInput(idSchema, c.req.param('id'), 'id');
  const caller = c.get('caller');
  const takesRisk = command === 'accept' || command === 'promote';
  const forbidden = takesRisk ? await whyNotDecider(runtime, caller, id, given.cluster) : undefined;
  if (forbidden) return problem(c, 403, 'Forbidden', forbidden);
  const result = await apply(id, { ...given, by: caller.name, byId: caller.id });
  if (!result) return noSuchChange(c, id);
  const effects = await effectsOf(runtime, command, id, result, given.code);
  const found = await findChanges(runtime, id, { cluster: given.cluster });
  return { ...changesView(await withDates(runtime, found, ownDates)), effects };
}
