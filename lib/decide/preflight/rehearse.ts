import { switchesFips } from '../../engine/rehearsal/range.ts';
import { rehearse, type Rehearsal, type RehearsalInput, surgeThatFits } from '../../engine/rehearsal/rehearsal.ts';
import { rehearseBlueGreen, type BlueGreenRehearsal } from '../../engine/rehearsal/blue-green.ts';
import { type Cluster, findPool } from '../../model/cluster/cluster.ts';
import { InputError } from '../../model/base/input-error.ts';
import type { Inventory } from '../../model/cluster/inventory.ts';
import { minutesSchema } from '../../model/config/minutes.ts';
import { named, type Warning } from '../../model/change/notice.ts';
import type { InventoryRead, Rehearsed, StepForecast } from '../../model/change/preflight.ts';
import { describeStep, type Step } from '../../model/change/step.ts';
import { MINUTE } from '../../model/base/time.ts';
import { stretches } from '../../schedule/fit.ts';
import { unacceptedLosses } from '../gates/data-loss.ts';
import { restartsToKeep } from '../notify/restarts.ts';
import { isInEffect } from '../plan/effect.ts';
import { activeBreakGlass } from '../commands/break-glass.ts';
import { nodesToUpgrade } from '../plan/pauses.ts';
import type { GateContext } from '../context.ts';
import { isUpgrade, reachesAutoManaged } from '../plan/steps.ts';
import { bindingWindow } from '../time/timing.ts';
import { estimateBlueGreen, replacementOf, blueGreenForecast } from './blue-green.ts';
import { correctionFor, withoutSlowest } from './calibration.ts';
import { clusterDuring, onlyScales, poolsToRoll, rollsTogether, runsAsUpgrade } from './subject.ts';

const MAX_STUCK = 10;

interface Run
  extends
    Pick<Rehearsal, 'blocked' | 'warnings'>,
    Partial<Pick<BlueGreenRehearsal, 'pinned' | 'paused' | 'dataLoss' | 'restarts'>> {
  forecast: StepForecast;
}

/** Runs the engine on each step ahead. Without the cluster's pods it can still say how long empty nodes would take. */
export function rehearseSteps(context: GateContext, read: InventoryRead): Rehearsed {
  const inventory = read.ok ? read.value : undefined;
  const runs = context.plan.steps.map((step) => runStep(step, context, inventory));
  const all = runs.flatMap(({ blocked }) => blocked);
  const stuck = new Map(all.filter(({ cause }) => cause !== 'finalizer').map((each) => [each.node, each]));
  const kept = all.filter(({ cause }) => cause === 'finalizer').slice(0, MAX_STUCK);
  const pinned = runs.flatMap((run) => run.pinned ?? []);
  const first = pinned.slice(0, MAX_STUCK).map(({ pod, why, remedy }) => ({ pod, why, remedy }));
  const paused = runs.flatMap((run) => run.paused ?? []).filter((node) => stuck.has(node));
  const losses = runs.flatMap((run) => run.dataLoss ?? []);
  return {
    at: context.now,
    steps: runs.map(({ forecast }) => forecast),
    stuck: [...stuck.values()]
      .slice(0, MAX_STUCK)
      .map(({ node, pod, budget, remedy }) => ({ node, pod, budget, remedy })),
    stuckNodes: stuck.size,
    terminating: kept.length > 0 ? kept.map(({ node, pod, remedy }) => ({ node, pod, remedy })) : undefined,
    paused: paused.length > 0 ? paused.slice(0, MAX_STUCK) : undefined,
    pinned: pinned.length > 0 ? { first, count: pinned.length } : undefined,
    // Accepting that pods cannot be read must not take a loss that is known.
    losses: inventory ? unacceptedLosses(losses, context.change) : context.change.rehearsed?.losses,
    restarts:
      inventory &&
      restartsToKeep(
        runs.flatMap((run) => run.restarts ?? []),
        context.settings.notify,
      ),
    tooLarge: (context.nodes && read.ok && !inventory) || undefined,
    warnings: oneOfEach([...gapIn(read, context), ...runs.flatMap(({ warnings }) => warnings)]),
  };
}

/** What `retry` leaves of a rehearsal, so that the next pass makes another. Losses stay until pods have been read again. */
export function onlyLosses(rehearsed: Rehearsed | undefined): Rehearsed | undefined {
  return rehearsed?.losses && { at: 0, steps: [], stuck: [], stuckNodes: 0, losses: rehearsed.losses, warnings: [] };
}

function runStep(step: Step, context: GateContext, inventory: Inventory | undefined): Run {
  const title = { key: step.key, description: describeStep(step) };
  try {
    if (step.kind === 'blueGreen') return runBlueGreenStep(step, context, inventory);
    const input = inputFor(step, context, inventory);
    const rehearsal = rehearse(input);
    const duration = durationOf(context, input, rehearsal);
    // Nothing tells how many nodes a broken-off reimage has left, or how long it takes to remove some.
    const guessed = onlyScales(step) || (!isUpgrade(step) && step.key === context.change.failedStep);
    const forecast: StepForecast = { ...title, ...duration, basis: guessed ? 'assumed' : duration.basis };
    return { ...rehearsal, forecast };
  } catch (error) {
    // A pool setting that the engine does not understand is for AKS to judge.
    if (!(error instanceof InputError)) throw error;
    const warnings: Warning[] = [
      { code: 'PreflightIncomplete', message: `It could not be rehearsed: ${error.message}` },
    ];
    return { blocked: [], warnings, forecast: { ...title, minutes: 0, modelled: 0, basis: 'assumed' } };
  }
}

function runBlueGreenStep(step: Step, context: GateContext, inventory: Inventory | undefined): Run {
  const replacement = replacementOf(context);
  if (!replacement || !inventory) return { blocked: [], warnings: [], forecast: estimateBlueGreen(step, context) };
  const rehearsal = rehearseBlueGreen({ ...replacement, inventory });
  return { ...rehearsal, forecast: blueGreenForecast(step, context, rehearsal.minutes, rehearsal.closingMinutes) };
}

function emptyNodes({ pools }: Cluster): Inventory {
  const idle = { labels: {}, taints: [], cordoned: false, ready: true, paused: false };
  const nodes = pools.flatMap(({ name, count }) =>
    Array.from({ length: count }, (_, index) => ({ ...idle, name: `${name}-${index}`, pool: name })),
  );
  return { nodes, groups: [], budgets: [], controllers: [], volumes: [] };
}

function inputFor(step: Step, context: GateContext, inventory: Inventory | undefined): RehearsalInput {
  const { change, cluster, nodes, rules, settings, now } = context;
  const upgrade = isUpgrade(step);
  const force = upgrade && activeBreakGlass(change, now)?.force === true;
  const behind = upgrade && nodes?.ok && inventory ? nodesToUpgrade(step, change, context) : undefined;
  const during = clusterDuring(step, context);
  // Nodes that the change adds need no roll, and those that it removes are still there.
  const pools = during.pools.map((pool) => ({ ...pool, count: findPool(cluster, pool.name)?.count ?? pool.count }));
  return {
    cluster: { ...during, pools },
    inventory: inventory ?? emptyNodes(cluster),
    minutes: settings.minutes ?? minutesSchema.parse({}),
    pools: poolsToRoll(step, context).map((name) => ({
      name,
      nodes: behind?.filter(({ pool }) => pool === name).map((node) => node.name),
    })),
    work: runsAsUpgrade(step) ? 'upgrade' : 'reimage',
    controlPlane: step.pool === undefined,
    skipsPaused: upgrade && rules.pausedNodes === 'skip',
    force,
    together: rollsTogether(step, context),
    leavesPools: step.kind === 'version' && change.pool !== undefined,
    isFips: step.kind === 'patch' && switchesFips(change.findings),
    autoManaged: reachesAutoManaged(step, change) && !isInEffect(step, change, context),
  };
}

function durationOf(
  context: GateContext,
  input: RehearsalInput,
  { minutes: modelled, minutesRange, pools }: Rehearsal,
): Omit<StepForecast, 'key' | 'description'> {
  const { calibrations = [], settings, now } = context;
  const usual = correctionFor(pools, calibrations, settings);
  const slowest = Math.ceil(modelled * usual.factor);
  const window = bindingWindow(context);
  const longest = window ? longestStretch(stretches(window, now), slowest) : Infinity;
  // A pool that never fits is never rolled, so nothing would correct what one slow night has taught.
  const { factor, basis } =
    slowest > longest ? correctionFor(pools, calibrations.map(withoutSlowest), settings) : usual;
  const minutes = Math.ceil(modelled * factor);
  const surge = minutes > longest && longest > 0 ? surgeThatFits(input, longest / factor) : undefined;
  const range = {
    least: Math.floor(minutesRange.least * factor),
    most: Math.max(Math.ceil(minutesRange.most * factor), slowest),
  };
  return { minutes, range, modelled, basis, surgeThatFits: surge };
}

/** The longest open period in minutes. The search stops at the first that is long enough. */
function longestStretch(all: Iterable<{ start: number; end: number }>, enough: number): number {
  let longest = 0;
  for (const { start, end } of all) {
    longest = Math.max(longest, (end - start) / MINUTE);
    if (longest >= enough) break;
  }
  return longest;
}

function gapIn(read: InventoryRead, { nodes }: GateContext): Warning[] {
  // With kubernetesAccess off, the NodesNotChecked warning already covers this.
  if (!nodes || (read.ok && read.value)) return [];
  const why = read.ok ? 'there are more than can be read in time' : `${read.failure.code}: ${read.failure.message}`;
  return [{ code: 'PreflightIncomplete', message: `Pods and disruption budgets were not checked (${why})` }];
}

/** One of each code, as several steps tend to find the same. */
function oneOfEach(warnings: Warning[]): Warning[] {
  const byCode = Map.groupBy(warnings, ({ code }) => code);
  return [...byCode].map(([code, all]) => ({
    code,
    message: named([...new Set(all.map(({ message }) => message))].slice(0, 3)),
  }));
}
