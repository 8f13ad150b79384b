import type { Instant } from '../base/time.ts';
import type { ChangeEvent } from '../notify/events.ts';

// Why a change is held, and how each such reason behaves. Code that treats blockers differently asks this table.

export interface Blocker {
  code: BlockerCode;
  message: string;
  /** What would free the change. */
  remedy: string;
  /** The command that ends `remedy`, if one does. */
  command?: string | undefined;
  /** For `accept`: a digest of each pod, entry or image that it names. It is not shown. */
  risks?: string[] | undefined;
  /** For dates, in place of its trait `expected`: when it ends, or null if that cannot be told. It is not shown. */
  until?: Instant | null | undefined;
  /** For `ImageNotSoaked`: the follow-up that would clear it has gone wrong. It is not shown. */
  isStuck?: boolean | undefined;
  /** The ids of the changes on its cluster that come first, or for `ImageNotSoaked` of the follow-ups. It is not shown. */
  waitsFor?: string[] | undefined;
  /** For `NodesQuarantined`: the pools whose nodes it tells of. It is not shown. */
  pools?: string[] | undefined;
}

export interface BlockerTraits {
  /** `cluster`: something changes in Azure or Kubernetes as a matter of course. `otherWork`: Tidegate's own, or an operation, ends. */
  clearedBy: 'time' | 'cluster' | 'otherWork' | 'person';
  /** `eachMinuteOnceStarted`: a change that has begun must not stand half done for longer than it has to. */
  recheck: 'atItsTime' | 'eachMinute' | 'eachMinuteOnceStarted' | 'eachSnapshot';
  /** Whether it stays reported while the cluster cannot be read. A gate that needs no cluster is simply asked again. */
  keptWhileUnreadable: boolean;
  /** Whether it closes `tidegate gate`. What is only about Tidegate's own writes does not. */
  closesGate: boolean;
  /** Whether it ends a blue-green batch that is under way. */
  stopsBatch: boolean;
  /** Whether it holds a blue-green commit or rollback that an operator has ordered. */
  holdsRollback: boolean;
  /** Whether the change was never meant to go yet, so that a window which passes is not counted as missed. */
  excusesWindow: boolean;
  /** A dry run's dates count the wait, take it to be gone in time, or cannot be given. */
  inDryRun: 'waitedOut' | 'assumedGone' | 'noDate';
  /**
   * What `expectedAt` makes of it: `nextChanceAt` counts it, it ends with other changes, it is taken to be gone by a
   * chance that is still ahead, or there is no date.
   */
  expected: 'counted' | 'afterOthers' | 'assumedGone' | 'noDate';
  /** Whether a window that it costs is no reason to call a person. */
  isRoutine: boolean;
  notifies: ChangeEvent | null;
}

const PERSON: BlockerTraits = {
  clearedBy: 'person',
  recheck: 'eachSnapshot',
  keptWhileUnreadable: false,
  closesGate: true,
  stopsBatch: false,
  holdsRollback: false,
  excusesWindow: false,
  inDryRun: 'assumedGone',
  expected: 'noDate',
  isRoutine: false,
  notifies: null,
};
const TIME: BlockerTraits = {
  ...PERSON,
  clearedBy: 'time',
  recheck: 'atItsTime',
  inDryRun: 'waitedOut',
  expected: 'counted',
  isRoutine: true,
};
const CLUSTER: BlockerTraits = { ...PERSON, clearedBy: 'cluster' };
const OTHER_WORK: BlockerTraits = {
  ...PERSON,
  clearedBy: 'otherWork',
  inDryRun: 'waitedOut',
  expected: 'afterOthers',
  isRoutine: true,
};
/** A fact about the cluster that lasts until a person changes it. */
const LASTING: BlockerTraits = { ...PERSON, keptWhileUnreadable: true };

const BLOCKERS = {
  PdbBlocks: LASTING,
  PodTerminating: LASTING,
  PodsPinned: LASTING,
  DataLoss: { ...LASTING, notifies: 'operatorNeeded' },
  WontFit: TIME,
  NeverFits: { ...LASTING, inDryRun: 'noDate' },
  QuotaShort: { ...CLUSTER, recheck: 'eachMinute', keptWhileUnreadable: true, expected: 'assumedGone' },
  SubnetFull: LASTING,
  PolicyBlock: { ...LASTING, inDryRun: 'noDate' },
  OutsideWindow: { ...TIME, keptWhileUnreadable: true },
  WindowMissing: { ...LASTING, inDryRun: 'noDate' },
  NotBefore: { ...TIME, excusesWindow: true },
  Frozen: { ...TIME, keptWhileUnreadable: true, stopsBatch: true },
  EarlierWave: { ...OTHER_WORK, keptWhileUnreadable: true, excusesWindow: true },
  Soaking: { ...TIME, keptWhileUnreadable: true, excusesWindow: true },
  RolloutHalted: { ...LASTING, notifies: 'halted' },
  ConcurrencyLimit: OTHER_WORK,
  AwaitingTurn: { ...TIME, inDryRun: 'assumedGone' },
  ClusterBusy: {
    ...OTHER_WORK,
    recheck: 'eachMinute',
    holdsRollback: true,
    inDryRun: 'assumedGone',
    expected: 'assumedGone',
    isRoutine: false,
  },
  ClusterStopped: { ...LASTING, recheck: 'eachMinuteOnceStarted', holdsRollback: true, inDryRun: 'noDate' },
  UnknownPoolKind: { ...LASTING, closesGate: false, inDryRun: 'noDate', notifies: 'operatorNeeded' },
  StateUnknown: { ...CLUSTER, recheck: 'eachMinuteOnceStarted', holdsRollback: true, expected: 'assumedGone' },
  AccessDenied: { ...PERSON, recheck: 'eachMinuteOnceStarted', stopsBatch: true, holdsRollback: true },
  BackingOff: { ...TIME, holdsRollback: true, inDryRun: 'assumedGone', isRoutine: false },
  // It comes back with each try, so only the windows that it costs are notified.
  RemovedApis: PERSON,
  WriteRefused: { ...PERSON, holdsRollback: true, inDryRun: 'noDate', notifies: 'operatorNeeded' },
  OutcomeUnknown: { ...PERSON, recheck: 'eachMinuteOnceStarted' },
  EarlierChange: OTHER_WORK,
  Conflict: PERSON,
  AwaitingApproval: { ...LASTING, closesGate: false, notifies: 'approvalNeeded' },
  // In shadow mode every change has this blocker, so it notifies nobody.
  ShadowMode: { ...CLUSTER, closesGate: false, stopsBatch: true, holdsRollback: true, isRoutine: true },
  HookMissing: PERSON,
  NodesPaused: { ...CLUSTER, recheck: 'eachMinute', keptWhileUnreadable: true },
  NodesQuarantined: { ...LASTING, recheck: 'eachMinute', notifies: 'quarantined' },
  NodesBehind: CLUSTER,
  TooManyVersions: { ...LASTING, recheck: 'eachMinute' },
  ForceOverrideActive: { ...CLUSTER, keptWhileUnreadable: true, inDryRun: 'waitedOut' },
  PoolNameTaken: PERSON,
  AwaitingCommit: { ...PERSON, notifies: 'operatorNeeded' },
  DrainStuck: { ...PERSON, recheck: 'eachMinuteOnceStarted', notifies: 'operatorNeeded' },
  ValidationFailed: { ...PERSON, recheck: 'eachMinuteOnceStarted', notifies: 'operatorNeeded' },
  PoolOperationFailed: { ...PERSON, notifies: 'operatorNeeded' },
  Suspended: { ...PERSON, stopsBatch: true, excusesWindow: true, inDryRun: 'noDate', notifies: 'operatorNeeded' },
  OperationAborted: { ...LASTING, inDryRun: 'noDate', notifies: 'operatorNeeded' },
  AwaitingPromotion: { ...LASTING, excusesWindow: true, notifies: 'operatorNeeded' },
  WaveUnproven: { ...LASTING, inDryRun: 'noDate', notifies: 'operatorNeeded' },
  // The cluster that is unhealthy notifies, and not each that waits for it.
  Unhealthy: { ...LASTING, stopsBatch: true },
  HealthUnknown: { ...LASTING, stopsBatch: true, notifies: 'operatorNeeded' },
  Settling: {
    ...OTHER_WORK,
    recheck: 'eachMinute',
    keptWhileUnreadable: true,
    inDryRun: 'assumedGone',
    expected: 'counted',
  },
  ImageNotSoaked: { ...CLUSTER, keptWhileUnreadable: true },
  VersionUnavailable: { ...CLUSTER, keptWhileUnreadable: true, closesGate: false, inDryRun: 'noDate' },
  Drifted: { ...LASTING, inDryRun: 'noDate', notifies: 'operatorNeeded' },
  ListReplaced: { ...LASTING, inDryRun: 'noDate', notifies: 'operatorNeeded' },
} satisfies Record<string, BlockerTraits>;

export type BlockerCode = keyof typeof BLOCKERS;
export const BLOCKER_CODES = Object.keys(BLOCKERS) as BlockerCode[];

export function traitsOf({ code }: Pick<Blocker, 'code'>): BlockerTraits {
  return BLOCKERS[code];
}

export function expectedOf(blocker: Blocker): BlockerTraits['expected'] {
  if (blocker.waitsFor) return 'afterOthers';
  if (blocker.until === undefined) return traitsOf(blocker).expected;
  return blocker.until === null ? 'noDate' : 'counted';
}

export function isRoutine(blocker: Blocker): boolean {
  return blocker.waitsFor !== undefined || traitsOf(blocker).isRoutine;
}

export function saysNothingToDo(remedy: string): boolean {
  return remedy.startsWith('Nothing to do');
}

/** A remedy that ends in a command to paste. */
export function remedyBy(words: string, command: string): Pick<Blocker, 'remedy' | 'command'> {
  return { remedy: words ? `${words}: ${command}` : command, command };
}
