// Whoever is on call, a colleague who reverts things, and Microsoft with its releases.
import { MINUTE, SECOND } from '../../../lib/model/base/time.ts';
import type { Risk } from '../../../lib/model/change/command-input.ts';
import { startFreeze } from '../../../lib/reconcile/commands/freezes.ts';
import { orderGoal } from '../../../lib/reconcile/commands/goals.ts';
import { noProxy } from '../../support/goals.ts';
import type { Details, Verb } from '../orders.ts';
import type { Stage } from '../stage.ts';
import { type GoalsPlot, IMAGES, REGIONS, VERSIONS } from './plot.ts';
import type { GoalsReferee } from './referee.ts';

export interface Story extends Stage {
  plot: GoalsPlot;
  referee: GoalsReferee;
}

export class GoalsPeople {
  readonly #story: Story;
  readonly #coming = { images: [...IMAGES], version: [...VERSIONS] };
  /** By goal: how many `resume`s have been given, and how many of those have yet to end. */
  readonly #resumes = new Map<string, { given: number; open: number }>();
  readonly #stops: boolean;
  #freezes = 0;

  constructor(story: Story) {
    this.#story = story;
    this.#stops = story.dice.chance(0.4);
  }

  act() {
    const { dice, plot } = this.#story;
    const goal = dice.pick(plot.goals);
    const round = `${goal}-${dice.between(1, 2)}`;
    const cluster = dice.pick(plot.clusters);
    dice.pick([
      () => goal !== 'vault' && this.#publish(plot.goals.length === 1 ? 'images' : goal),
      () => (goal === 'vault' ? this.#revert(cluster) : this.#publish(goal)),
      () => this.suspend(goal),
      () =>
        this.#stops &&
        this.#order(dice.pick(['cancel', 'cancel', 'undo', 'retry']), round, dice.chance(0.5) ? { cluster } : {}),
      () => dice.chance(0.5) && this.#freeze(),
    ])();
  }

  suspend(goal: string) {
    const { rig, dice, agenda, referee, anyInstance, trace } = this.#story;
    const { given, open } = this.#resumesOf(goal);
    agenda.spawn(`suspend ${goal}`, async () => {
      await orderGoal(anyInstance(), 'suspend', goal, { by: 'ops' });
      trace(`the suspension of ${goal} is answered`);
      if (open === 0 && this.#resumesOf(goal).given === given) referee.suspended.set(goal, rig.clock.now());
    });
    if (dice.chance(0.9)) this.#within(30, () => this.resume(goal));
  }

  resume(goal: string) {
    const { agenda, referee, anyInstance, trace } = this.#story;
    const resumes = this.#resumesOf(goal);
    trace(`an operator resumes ${goal}`);
    referee.suspended.delete(goal);
    resumes.given += 1;
    resumes.open += 1;
    agenda.spawn(`resume ${goal}`, () =>
      orderGoal(anyInstance(), 'resume', goal, { by: 'ops' }).finally(() => (resumes.open -= 1)),
    );
  }

  /** Runs a command that Tidegate has printed. */
  run(line: string) {
    const [, goal] = /^tidegate resume --goal (\S+)$/.exec(line) ?? [];
    if (goal) return this.resume(goal);
    const [, verb, id, cluster, code] = /^tidegate (\S+) (\S+)(?: --cluster (\S+))?(?: ([A-Z]\w+))?$/.exec(line)!;
    // What `show` then advises for a canary that has lost the change.
    if (verb === 'show') this.#order('accept', id!, { code: 'Unhealthy' });
    else if (verb !== 'goals')
      this.#order(verb as Verb, id!, {
        cluster: cluster === 'NAME' ? undefined : cluster,
        code: code as Risk | undefined,
      });
  }

  #resumesOf(goal: string) {
    if (!this.#resumes.has(goal)) this.#resumes.set(goal, { given: 0, open: 0 });
    return this.#resumes.get(goal)!;
  }

  #order(verb: Verb, id: string, details: Details) {
    const { agenda, referee } = this.#story;
    agenda.spawn(`${verb} ${id}`, () => referee.orders.give(verb, id, details));
  }

  /** One region may have it some time before the other. */
  #publish(goal: 'images' | 'version') {
    const { rig, dice, referee, trace } = this.#story;
    const what = this.#coming[goal].shift();
    const publish = (regions: string[]) => {
      const isOvertaken = referee.published.some((each) => each.goal === goal && each.what > what!);
      if (isOvertaken) return;
      trace(`${what} is published in ${regions.join()}`);
      rig.emulator.apply({ publish: { [goal === 'images' ? 'nodeImage' : 'version']: what, locations: regions } });
      referee.published.push({ goal, what: what!, regions, at: rig.clock.now() });
    };
    if (!what) return;
    if (dice.chance(0.7)) return publish(REGIONS);
    publish([dice.pick(REGIONS)]);
    this.#within(60, () => publish(REGIONS));
  }

  #revert(cluster: string) {
    this.#story.trace(`somebody reverts the list of ${cluster}`);
    this.#story.rig.event('direct', { cluster, action: { kind: 'patch', patch: noProxy('localhost') } });
  }

  #freeze() {
    const { rig, dice, agenda, anyInstance, trace } = this.#story;
    const freeze = {
      name: `f${(this.#freezes += 1)}`,
      until: rig.clock.now() + dice.between(10, 30) * MINUTE,
      selector: {},
      holdAks: true,
      by: 'ops',
    };
    trace(`an operator starts the freeze ${freeze.name}`);
    agenda.spawn('freeze', () =>
      startFreeze(anyInstance(), freeze).catch((error: unknown) => {
        // It may have stalled until after its end.
        if (!String(error).includes('later than now')) throw error;
      }),
    );
  }

  #within(minutes: number, act: () => void) {
    const { dice, agenda, rig } = this.#story;
    agenda.at(rig.clock.now() + dice.between(0, minutes * 60) * SECOND, act);
  }
}
