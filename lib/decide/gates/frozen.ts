import { type Blocker, remedyBy } from '../../model/change/blocker.ts';
import { named } from '../../model/change/notice.ts';
import { iso } from '../../model/base/time.ts';
import { stretchOf } from '../../schedule/freezes.ts';
import { freezesOn } from '../time/freezes.ts';
import type { GateContext } from '../context.ts';
import { commandLine } from '../commands/command-line.ts';

export function frozen(context: GateContext): Blocker | undefined {
  const { cluster, change, now } = context;
  const active = freezesOn(context).flatMap((freeze) => {
    const period = stretchOf(freeze, now);
    return period && period.start <= now
      ? [{ freeze, until: period.ends ? `until ${iso(period.end)}` : 'with no end in sight' }]
      : [];
  });
  if (active.length === 0) return undefined;
  const byOperator = active.find(({ freeze }) => 'by' in freeze);
  return {
    code: 'Frozen',
    message: `${cluster.name} is under the freeze ${named(active.map(({ freeze, until }) => `${freeze.name} ${until}`))}`,
    ...(byOperator
      ? remedyBy('Wait, or lift it', `tidegate unfreeze ${byOperator.freeze.name}`)
      : remedyBy('Wait, or if it cannot', `${commandLine('break-glass', change)} --until 4h --reason WHY`)),
  };
}
