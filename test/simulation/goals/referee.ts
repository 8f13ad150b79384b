// Judges a goal's rounds by what the emulator's clusters really run, and since when.
import { valueAt } from '../../../lib/model/base/json.ts';
import { DAY, HOUR, iso } from '../../../lib/model/base/time.ts';
import type { Change } from '../../../lib/model/change/change.ts';
import { NEW_IMAGE } from '../../support/azure.ts';
import type { Invocation } from '../agenda.ts';
import { keyOf, Orders } from '../orders.ts';
import type { Stage } from '../stage.ts';
import { ENTRY, type GoalName, type GoalsPlot, REGIONS } from './plot.ts';

/** Its images and versions are so named that the newer sorts last as text. */
interface Published {
  what: string;
  goal: GoalName;
  regions: string[];
  at: number;
}

export class GoalsReferee {
  readonly #stage: Stage;
  readonly #plot: GoalsPlot;
  readonly orders: Orders;
  readonly violations: string[] = [];
  readonly published: Published[];
  /** When each goal's `suspend` answered, if no `resume` has been given since it was. */
  readonly suspended = new Map<string, number>();
  /** By goal: what a canary has run, and when that was first seen. */
  readonly #tried = new Map<string, Map<string, number>>();
  readonly #changes = new Map<string, Change>();
  readonly #intents = new WeakMap<Invocation, string>();
  #wasWaitedFor = false;

  constructor(stage: Stage, plot: GoalsPlot) {
    this.#stage = stage;
    this.#plot = plot;
    this.orders = new Orders(stage);
    const first = { images: NEW_IMAGE, version: '1.32.4', vault: ENTRY };
    this.published = this.#watched().map((goal) => ({ goal, what: first[goal], regions: REGIONS, at: -Infinity }));
  }

  /** The oldest of what the cluster has of the goal's kind. */
  runs(goal: GoalName, name: string) {
    const { resource, pools } = this.#cluster(name);
    const nodes = pools.flatMap((pool) => pool.nodes);
    if (goal === 'vault')
      return (valueAt(resource, 'properties', 'httpProxyConfig', 'noProxy') as string[]).includes(ENTRY) ? ENTRY : '';
    return nodes.map((node) => (goal === 'images' ? node.image : node.version)).sort()[0]!;
  }

  newest(goal: GoalName, name: string, before = Infinity) {
    const { location } = this.#cluster(name).resource;
    return this.published.findLast(
      (each) => each.goal === goal && each.at < before && each.regions.includes(location as string),
    )!.what;
  }

  /** Tidegate can learn nothing at an instant at which this was not called. */
  look() {
    for (const goal of this.#watched()) {
      const tried = this.#tried.get(goal) ?? new Map<string, number>();
      for (const what of this.#plot.canaries.map((canary) => this.runs(goal, canary)))
        if (!tried.has(what)) tried.set(what, this.#stage.rig.clock.now());
      this.#tried.set(goal, tried);
    }
  }

  stored(change: Change, startsStep: boolean) {
    const goal = change.round?.goal as GoalName | undefined;
    // An undo may take away what a step has brought, before that instant has come to rest.
    this.look();
    if (!goal) return;
    if (!this.#changes.has(keyOf(change))) this.#opened(change, goal);
    this.#changes.set(keyOf(change), change);
    this.#wasWaitedFor ||= change.blockers.some(({ code }) => code === 'ImageNotSoaked');
    this.orders.stored(change);
    if (!startsStep) return;
    const invocation = this.#stage.agenda.invocation!;
    if (invocation.startedAt > (this.suspended.get(goal) ?? Infinity))
      this.violations.push(`${keyOf(change)} started a step although its goal was suspended`);
    // No transaction spans a member and its goal's row, so an intent that crosses a suspension must never be sent.
    const why = this.suspended.has(goal) ? 'its goal was suspended' : this.#untried(change, goal, invocation);
    if (why) this.#intents.set(invocation, `${keyOf(change)} was sent although ${why}`);
    else this.#intents.delete(invocation);
  }

  sent(invocation: Invocation) {
    const wrong = this.#intents.get(invocation);
    if (wrong) this.#violated(wrong);
  }

  #opened(change: Change, goal: GoalName) {
    const others = [...this.#changes.values()].filter(({ id, round }) => round?.goal === goal && id !== change.id);
    const twin = others.find(({ cluster, finishedAt }) => cluster === change.cluster && finishedAt === undefined);
    if (twin && this.orders.reaching(twin, 'retry').length === 0)
      this.#violated(`a round opened twice: ${keyOf(change)} beside ${twin.id}`);
    const near = others.find(
      ({ submittedAt }) => Math.abs(change.submittedAt - submittedAt) < Math.round(this.#plot.everyDays * DAY),
    );
    if (near && !this.#wasWaitedFor) this.#violated(`${change.id} opened too soon after ${near.id}`);
  }

  #untried(change: Change, goal: GoalName, { startedAt }: Invocation) {
    const { cluster, action } = change;
    if (this.#plot.canaries.includes(cluster) || this.orders.accepted(change, 'ImageNotSoaked', 'WaveUnproven'))
      return undefined;
    const image = this.newest('images', cluster, startedAt);
    const brought: [GoalName, string][] = [
      [goal, action.kind === 'kubernetesVersion' ? action.version : this.newest(goal, cluster, startedAt)],
    ];
    const bringsImage = goal === 'version' && change.attempt?.step.pool && this.runs('images', cluster) < image;
    const [, untried] =
      [...brought, ...(bringsImage ? [['images', image] as const] : [])].find(([kind, what]) => {
        const since = Math.min(...[...this.#tried.get(kind)!].flatMap(([each, at]) => (each >= what ? at : [])));
        return since + Math.round(this.#plot.soakHours * HOUR) > this.#stage.rig.clock.now();
      }) ?? [];
    return untried && `no canary had soaked ${untried}`;
  }

  /** An upgrade brings an image, whether or not a goal asks for one. */
  #watched(): GoalName[] {
    return [...new Set([...this.#plot.goals, 'images' as const])];
  }

  #cluster(name: string) {
    return this.#stage.rig.emulator.clusters().find((each) => each.name === name)!;
  }

  #violated(message: string) {
    this.violations.push(`${iso(this.#stage.rig.clock.now())} ${message}`);
  }
}
