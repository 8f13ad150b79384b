import { InputError } from '../../model/base/input-error.ts';
import { checkBlueGreen } from '../blue-green/admit.ts';
import { greenVersion } from '../blue-green/green.ts';
import { checkPatchAlone } from '../intake/patch-rules.ts';
import { comingControlPlane } from '../intake/version-rules.ts';
import { UPGRADE } from '../plan/steps.ts';
import type { ActionKind, ActionOf } from './kind.ts';

/** The single step stands for the whole replacement. Once it has added green, `drive` takes over. */
export const blueGreen: ActionKind<ActionOf<'blueGreen'>> = {
  check({ patch }, pool) {
    if (pool === undefined) throw new InputError('target.pool must name the pool that a blueGreen action replaces');
    if (patch) checkPatchAlone(patch, pool);
  },
  admit(action, context) {
    const { cluster, pool: blue, earlier } = context;
    if (blue) checkBlueGreen(action, { cluster, blue, controlPlane: comingControlPlane(context) }, earlier);
    return { action };
  },
  parts: (action) => ({ version: greenVersion(action) }),
  // It replaces every field of one pool, and makes another.
  fields: ({ greenPool }, blue) => [blue, greenPool].map((pool) => ({ pool, path: [] })),
  findings({ greenPool }, { pool = '' }) {
    const why = `Its pods are moved to a new pool ${greenPool}, and ${pool} is then deleted`;
    return [
      { ...UPGRADE, pools: [pool], operation: 'Blue-green', path: `agentPools.${pool}`, why, source: 'The request' },
    ];
  },
  steps: ({ greenPool }, { pool = '' }) => [{ kind: 'blueGreen', key: 'blueGreen', pool, green: greenPool }],
  irreversible: () => 'once it is committed, the old pool is deleted for good',
  undo: () => undefined,
};
