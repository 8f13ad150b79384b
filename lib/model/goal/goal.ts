import * as z from 'zod';
import { digest } from '../base/digest.ts';
import { plainWords } from '../base/input-error.ts';
import { canonicalJson, isObject } from '../base/json.ts';
import { type PatchAction, patchFields } from '../change/action.ts';
import { type Selectable, selectorSchema, selects } from '../rollout/selector.ts';

// A goal says once what must stay true of the clusters that it selects.

/** Short enough for `undo-NAME-123`, and for the id of a follow-up. */
export const goalNameSchema = z.string().regex(/^\w[\w.-]{0,39}$/, 'must be 1 to 40 of A-Z a-z 0-9 . _ -');

export const goalFields = z.strictObject({
  name: goalNameSchema.refine((name) => !/^undo(-|$)/.test(name), 'must not start with undo, as the ids of undos do'),
  selector: selectorSchema.default({}),
  everyDays: z.number().min(0).max(366).default(7),
  nodeImage: z.literal('latest').optional(),
  kubernetesVersion: z
    // YAML reads an unquoted 1.30 as the number 1.3.
    .string('must be in quotes, such as "1.34"')
    .regex(
      /^(\d{1,2}\.\d{1,3}(\.\d{1,3})?|latest(-[12])?)$/,
      'must be a minor such as "1.34", a full version, latest, latest-1 or latest-2',
    )
    .optional(),
  ...patchFields,
});

export type Goal = z.output<typeof goalFields>;

const oneKind = goalFields.refine(
  ({ nodeImage, kubernetesVersion, patch, add, remove }) =>
    [nodeImage, kubernetesVersion, patch ?? add ?? remove].filter(Boolean).length === 1,
  'must have just one of nodeImage, kubernetesVersion, or any of patch, add and remove',
);

/** Its errors name the goal, which a position in a long list does not. */
export const goalSchema = z.unknown().transform((value, context): Goal => {
  const result = oneKind.safeParse(value, { error: plainWords });
  const name = goalNameSchema.safeParse(isObject(value) && value.name).data;
  for (const issue of result.error?.issues ?? [])
    context.addIssue({ ...issue, message: name ? `${issue.message} (goal ${name})` : issue.message });
  return result.data ?? z.NEVER;
});

export function configurationOf({ patch, add, remove }: Goal): PatchAction {
  return { kind: 'patch', ...(patch && { patch }), ...(add && { add }), ...(remove && { remove }) };
}

/** Stands for what a goal asks, so that a round can tell that its goal has been edited since. */
export function digestOf({ name: _, selector: __, everyDays: ___, ...asked }: Goal): string {
  return digest(canonicalJson(asked));
}

/** The goal of a round's member, unless that has since been removed or asks for something else. */
export function currentGoal(
  { round }: { round?: { goal: string; asked: string } | undefined },
  { goals }: { goals: readonly Goal[] },
): Goal | undefined {
  return goals.find((goal) => goal.name === round?.goal && digestOf(goal) === round.asked);
}

export function imageGoalOf(cluster: Selectable, { goals }: { goals: readonly Goal[] }): Goal | undefined {
  return goals.find(({ nodeImage, selector }) => nodeImage && selects(selector, cluster));
}

export const goalsQuerySchema = z.strictObject({
  goal: goalNameSchema.optional(),
  on: z.iso.date('must be a date, such as 2027-01-10').optional(),
});

export type GoalsQuery = z.output<typeof goalsQuerySchema>;
