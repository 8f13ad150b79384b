// What a rehearsed change destroys.
import { type Loss, volumeLoss } from '../../model/cluster/data-loss.ts';
import type { Inventory, PodGroup } from '../../model/cluster/inventory.ts';
import { HOSTNAME_LABEL } from '../../model/cluster/kubernetes.ts';
import type { NodeEvent } from '../state/state.ts';

const WIPES: NodeEvent['event'][] = ['reimaged', 'deleted'];

/** The pods that lose data, each listed once however often it moves, and then the volumes that no eviction shows. */
export function lossesIn(
  { dataLoss, events }: { dataLoss: readonly Loss[]; events: readonly NodeEvent[] },
  inventory: Inventory,
): Loss[] {
  const wiped = new Set(events.filter(({ event }) => WIPES.includes(event)).map(({ node }) => node));
  return [...new Map(dataLoss.map((loss) => [loss.pod, loss])).values(), ...idleVolumesOn(wiped, inventory)];
}

/** Such as those of a StatefulSet that is scaled to zero, or of a CronJob between its runs. */
function idleVolumesOn(wiped: ReadonlySet<string>, { nodes, groups, volumes }: Inventory): Loss[] {
  const hosts = new Set(
    nodes.filter(({ name }) => wiped.has(name)).flatMap(({ name, labels }) => [name, labels[HOSTNAME_LABEL] ?? name]),
  );
  const claimsOf = (some: readonly PodGroup[]): Set<string> =>
    new Set(
      some.flatMap(({ shape, pods }) =>
        pods
          .filter(({ node, state }) => node !== undefined && ['ready', 'unready', 'pending'].includes(state))
          .flatMap(({ claims = [] }) => claims.map((claim) => `${shape.namespace}/${claim}`)),
      ),
    );
  // A DaemonSet's pod is never evicted. With a volume that is tied to no node, it only mounts whichever host it is on.
  const [inUse, accountedFor] = [
    claimsOf(groups),
    claimsOf(groups.filter(({ shape }) => shape.safeToEvict || shape.owner?.kind !== 'DaemonSet')),
  ];
  return volumes
    .filter(({ claim, safeToEvict }) => !safeToEvict && !accountedFor.has(claim))
    .filter(({ claim, host, local }) =>
      host === undefined ? local && !inUse.has(claim) && hosts.size > 0 : hosts.has(host),
    )
    .map(volumeLoss);
}
