import { type Change, isUnfinished } from '../model/change/change.ts';
import type { Maintenance } from '../model/cluster/maintenance.ts';
import { InputError } from '../model/base/input-error.ts';
import type { Instant } from '../model/base/time.ts';
import type { ClusterRecord } from './cluster-record.ts';
import type { Damage } from './damage.ts';
import type { DueIndex } from './due-index.ts';
import { decode, decodeCached } from './format.ts';
import {
  CHANGE_ROW,
  changeKey,
  changeRows,
  CLUSTER_ROW,
  clusterRow,
  finishedRow,
  holdsChange,
  OPEN_ROW,
  removalRows,
  TIME_ROW,
} from './cluster-rows.ts';
import { inBatches } from './limits.ts';
import { Marks } from './marks.ts';
import { justAfter, type KeyRange, scan } from './scan.ts';
import type { RowWrite, Table } from './table.ts';

/** A cluster's row and its unfinished changes, in submission order, as of one ETag. */
export interface ClusterState {
  key: string;
  /** Undefined until the cluster's first change is committed. */
  eTag: string | undefined;
  record: ClusterRecord;
  changes: Change[];
}

/** What is kept of a cluster when a whole fleet is read. Its unfinished changes come without their histories. */
export interface ActiveCluster {
  key: string;
  dueAt: Instant | undefined;
  watched?: ClusterRecord['watched'];
  aborted?: ClusterRecord['aborted'];
  window?: Maintenance | null | undefined;
  changes: Change[];
}

export interface StoredChange {
  change: Change;
  /** Its request is about to be removed, so it can no longer be changed. */
  sealed: boolean;
}

/** The final states that are rare and that users search for. Each has an index. */
export const UNSUCCESSFUL_STATES = ['failed', 'rolledBack', 'expired', 'cancelled', 'superseded'] as const;
export type UnsuccessfulState = (typeof UNSUCCESSFUL_STATES)[number];

/** The lowest partition key of a cluster. Index partitions start with `!`, which sorts before it. */
const FIRST_CLUSTER = '-';
const ROWS_AT_ONCE = 32;

export class ClusterStates {
  /** The keys of the clusters that are due at some time. */
  readonly active: Marks;
  readonly #table: Table;
  readonly #due: DueIndex;
  readonly #damage: Damage;

  constructor(table: Table, due: DueIndex, damage: Damage) {
    this.#damage = damage;
    this.#table = table;
    this.#due = due;
    this.active = new Marks(table, '!active');
  }

  async load(key: string): Promise<ClusterState | undefined> {
    const [head, ...rows] = await this.#table.list({ partition: key, before: TIME_ROW });
    if (!head) return undefined;
    const hasRecord = head.key === CLUSTER_ROW;
    const changes = (hasRecord ? rows : [head, ...rows])
      .map((row) => decode<Change>(row))
      .sort((a, b) => a.order - b.order);
    if (hasRecord) return { key, eTag: head.eTag, record: decode<ClusterRecord>(head), changes };
    // An operator has deleted the cluster's row, which is the remedy for an unreadable one. The next commit recreates it.
    const { clusterId = '', order = 0 } = changes.at(-1) ?? {};
    return { key, eTag: undefined, record: { clusterId, submissions: Math.ceil(order), dueAt: 0 }, changes };
  }

  /** Like `load`, but undefined too if a row is unreadable, so that one cluster cannot stop a read of many. */
  loadIfReadable(key: string): Promise<ClusterState | undefined> {
    return this.#damage.around(() => this.load(key));
  }

  /**
   * Stores the record and the given changes. Undefined if somebody else committed since `clusterState` was read. A
   * commit too large for one transaction takes several, each conditional on the cluster row's ETag, and nothing is sent
   * to ARM until all are done.
   */
  async commit(
    clusterState: ClusterState,
    record: ClusterRecord,
    changes: Change[] = [],
  ): Promise<ClusterState | undefined> {
    const { key } = clusterState;
    const open = new Set(clusterState.changes.map(({ id }) => id));
    const afterwards = await this.#index(clusterState, record, changes);
    const batches = inBatches(changes.map((change) => changeRows(key, change, open.has(change.id))));
    let { eTag } = clusterState;
    for (const batch of batches) {
      // Until the last batch the cluster stays due and leased, so after a crash a pass finishes the rest, and reports
      // to the rollouts the changes that earlier batches ended.
      const row = clusterRow(
        key,
        batch === batches.at(-1) ? record : { ...clusterState.record, unreported: record.unreported },
      );
      eTag = await this.#table.write([{ ...row, expect: eTag === undefined ? 'nothing' : { eTag } }, ...batch]);
      if (eTag === undefined) return undefined;
    }
    for (const tidy of afterwards) await tidy();
    const untouched = clusterState.changes.filter(({ id }) => !changes.some((change) => change.id === id));
    const unfinished = [...untouched, ...changes.filter(isUnfinished)].sort((a, b) => a.order - b.order);
    return { key, eTag, record, changes: unfinished };
  }

  async change(key: string, id: string): Promise<Change | undefined> {
    return (await this.stored(key, id))?.change;
  }

  async stored(key: string, id: string): Promise<StoredChange | undefined> {
    let last: string | undefined;
    // The change can move from its open row to its finished row between the two reads.
    for (;;) {
      const entry = await this.#table.get(key, CHANGE_ROW + id);
      if (!entry) return undefined;
      // An operator has deleted the open row, which is the remedy for an unreadable one.
      if (entry.eTag === last) return undefined;
      const row = holdsChange(entry) ? entry : await this.#table.get(key, OPEN_ROW + id);
      if (row) return { change: decode<Change>(row), sealed: row.fields.sealed === true };
      last = entry.eTag;
    }
  }

  /** Expensive: it scans the whole table. */
  async allChanges(): Promise<Change[]> {
    const rows = await this.#table.list({ partitions: { from: FIRST_CLUSTER } });
    const changes = await this.#damage.decodeAll<Change>(rows.filter(holdsChange));
    return changes.sort((a, b) => a.submittedAt - b.submittedAt || a.order - b.order);
  }

  /** The clusters that are marked as active, in order of key. It reads the open rows of each of those and no other. */
  async activeClusters(): Promise<ActiveCluster[]> {
    return this.summaries(await Array.fromAsync(this.active.list(), ({ key }) => key));
  }

  async summaries(keys: readonly string[]): Promise<ActiveCluster[]> {
    const clusters: ActiveCluster[] = [];
    for (let start = 0; start < keys.length; start += ROWS_AT_ONCE)
      clusters.push(...(await Promise.all(keys.slice(start, start + ROWS_AT_ONCE).map((key) => this.#summarise(key)))));
    return clusters;
  }

  /** The changes that have ended in this way, newest first. `parseChangeKey` reads a mark's key. */
  endedAs(state: UnsuccessfulState): Marks {
    return new Marks(this.#table, `!${state}`);
  }

  /** One cluster's changes, newest first, as keys that `parseChangeKey` reads. */
  async *changeKeys(key: string, range: KeyRange): AsyncGenerator<string> {
    for await (const row of scan(this.#table, key, range, TIME_ROW)) yield row.key;
  }

  /** The clusters that have rows, in order of key. Each costs one small read, however long its history is. */
  async *clusters({ from, before }: KeyRange): AsyncGenerator<{ key: string; hasChanges: boolean }> {
    for (let start = from || FIRST_CLUSTER; ;) {
      const [head, next] = await this.#table.list({ partitions: { from: start, before }, limit: 2 });
      if (!head) return;
      yield { key: head.partition, hasChanges: next?.partition === head.partition };
      start = justAfter(head.partition);
    }
  }

  /** `seal`, `remove` and `forget` do nothing and return false if somebody else has committed since `clusterState` was read. */
  seal(clusterState: ClusterState, finished: Change, sealed: boolean): Promise<boolean> {
    return this.#fenced(clusterState, [finishedRow(clusterState.key, finished, sealed)]);
  }

  remove(clusterState: ClusterState, finished: Change[]): Promise<boolean> {
    return this.#fenced(
      clusterState,
      finished.flatMap((change) => removalRows(clusterState.key, change)),
    );
  }

  /** Removes the row of a cluster, unless it has any other. */
  async forget({ key, eTag }: ClusterState): Promise<boolean> {
    if ((await this.#table.list({ partition: key, limit: 2 })).length !== 1) return false;
    const clear = await this.active.prepareToClear(key);
    const removed = await this.#table.remove(key, CLUSTER_ROW, eTag);
    if (removed) await clear();
    return removed;
  }

  async #summarise(key: string): Promise<ActiveCluster> {
    const state = await this.loadIfReadable(key);
    const changes = state?.changes.map((change) => ({ ...change, history: [] })) ?? [];
    // A cluster stays due even if one of its changes is unreadable.
    const head = state ? undefined : await this.#table.get(key, CLUSTER_ROW);
    return {
      key,
      changes,
      watched: state?.record.watched,
      aborted: state?.record.aborted,
      window: state?.record.window?.value,
      dueAt: (head ? decodeCached<ClusterRecord>(head) : state?.record)?.dueAt,
    };
  }

  async #fenced({ key, eTag = '', record }: ClusterState, rows: RowWrite[]): Promise<boolean> {
    return (await this.#table.write([{ ...clusterRow(key, record), expect: { eTag } }, ...rows])) !== undefined;
  }

  /** Adds the index entries that a commit needs, and returns the callbacks that remove the old ones after it. */
  async #index(
    clusterState: ClusterState,
    record: ClusterRecord,
    changes: Change[],
  ): Promise<(() => Promise<unknown>)[]> {
    const { key } = clusterState;
    const afterwards: (() => Promise<unknown>)[] = [];
    for (const change of changes) {
      const ended = await this.#revivedFrom(clusterState, change);
      if (ended && ended !== change.state)
        afterwards.push(await this.endedAs(ended).prepareToClear(changeKey(key, change)));
      if (isUnsuccessful(change.state)) await this.endedAs(change.state).set(changeKey(key, change));
    }
    const [before, after] = [clusterState.record.dueAt, record.dueAt];
    if (before === after) return afterwards;
    if (before === undefined) await this.active.set(key);
    else afterwards.push(() => this.#due.remove({ at: before, clusterKey: key }));
    if (after === undefined) afterwards.push(await this.active.prepareToClear(key));
    else await this.#due.add({ at: after, clusterKey: key });
    return afterwards;
  }

  /** The unsuccessful state that a command is reviving the change from, if any. Throws if the change is sealed. */
  async #revivedFrom(
    { key, changes }: ClusterState,
    { id, cluster, history }: Change,
  ): Promise<UnsuccessfulState | undefined> {
    if (changes.some((open) => open.id === id) || !history.some(({ event }) => isUnsuccessful(event))) return undefined;
    const stored = await this.stored(key, id);
    if (stored?.sealed)
      throw new InputError(
        `${id} on ${cluster} is older than retentionDays and is being removed; submit a new request`,
      );
    return stored && isUnsuccessful(stored.change.state) ? stored.change.state : undefined;
  }
}

export function isUnsuccessful(state: string | undefined): state is UnsuccessfulState {
  return UNSUCCESSFUL_STATES.some((each) => each === state);
}
