import type { Failure } from '../model/base/failure.ts';
import type { Maintenance } from '../model/cluster/maintenance.ts';
import type { ClusterMemory } from '../model/cluster/memory.ts';
import type { OutboxEvent } from '../model/notify/notification.ts';
import type { RateLimitBooking } from '../model/base/rate-limit.ts';
import type { Calibration } from '../model/change/preflight.ts';
import type { Instant } from '../model/base/time.ts';

/** Each source of reads is throttled separately. `details` is ARM's bucket for windows, pools and upgrade profiles. */
export type ReadSource = 'cluster' | 'details' | 'operations' | 'offers' | 'capacity' | 'kube';

/** A cluster's own row. Every commit to its partition is conditional on this row's ETag. */
export interface ClusterRecord extends ClusterMemory {
  clusterId: string;
  /** How many changes have ever been submitted to the cluster. */
  submissions: number;
  /** Undefined while it has no unfinished change. */
  dueAt?: Instant | undefined;
  /** When a time gate of its changes next opens or closes. `simulate` plays that instant, whatever else it skips. */
  gateAt?: Instant | undefined;
  lease?: { owner: string; until: Instant } | undefined;
  /** When its next pass may draw on ARM's request buckets. */
  booking?: RateLimitBooking | undefined;
  /** A user is waiting for its next pass, which is therefore booked in the release lane. */
  urgent?: boolean | undefined;
  /** When a step of ours last started or ended, to tell our changes from other people's. */
  wroteAt?: Instant | undefined;
  /** The last step of ours that failed with quarantined nodes, which its change has told of. */
  quarantinedBy?: { at: Instant; pools: string[] } | undefined;
  /** Azure asked for no writes before this. */
  throttledUntil?: Instant | undefined;
  /** Passes in a row in which a read failed. */
  failedReadPasses?: number | undefined;
  /** Times in a row that its pods could not be listed in time. */
  slowInventories?: number | undefined;
  readThrottles?: { source: ReadSource; until: Instant; failure: Failure }[] | undefined;
  /** Where its running release holds reservations. */
  reserved?: { scopes: string[]; attemptId: string } | undefined;
  /** The changes whose new state has yet to be written to their rollout's row. */
  unreported?: string[] | undefined;
  /** Events that have yet to be copied to the outbox. */
  pendingEvents?: OutboxEvent[] | undefined;
  calibrations?: Calibration[] | undefined;
  /** Cached between passes, since these reads draw on ARM's scarcest request bucket. */
  window?: { at: Instant; value: Maintenance | null } | undefined;
  latestImages?: { pool: string; at: Instant; value: string }[] | undefined;
}
