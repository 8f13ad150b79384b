import { type Blocker, remedyBy } from '../../model/change/blocker.ts';
import { nodesOf, UPGRADE_STATUS_LABEL } from '../../model/cluster/node.ts';
import { counted, named } from '../../model/change/notice.ts';
import type { GateContext } from '../context.ts';

/** What kept a node from draining last time would do so again. */
export function nodesQuarantined({ nodes, plan }: GateContext): Blocker | undefined {
  const names = (nodes?.ok ? nodesOf(nodes.value, plan.pools) : [])
    .filter((node) => node.quarantined)
    .map((node) => node.name);
  if (names.length === 0) return undefined;
  return {
    code: 'NodesQuarantined',
    message: `${counted(names.length, 'node')} quarantined after a failed drain: ${named(names)}`,
    pools: plan.pools,
    ...remedyBy(
      'Fix the disruption budget that stopped the drain, then delete the node or lift its quarantine',
      `kubectl label node ${names[0]} ${UPGRADE_STATUS_LABEL}-`,
    ),
  };
}
