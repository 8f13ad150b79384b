import { expect, it } from 'vitest';
import { playDates } from './dates.ts';

const COUNT = Number(process.env.CASES ?? 8);

it('releases changes when it said that it would, and never falsely says "Nothing to do"', { timeout: 0 }, async () => {
  const all = [];
  for (let seed = 1; seed <= COUNT; seed += 1) all.push(...(await playDates(seed)));
  const due = all.filter(({ isDue }) => isDue);
  const missed = due.filter(({ isOnTime }) => !isOnTime).map(({ story }) => story);
  const needing = all.filter(({ neededPerson }) => neededPerson);
  console.log(
    `${all.length} changes, ${due.length} dated, ${missed.length} missed, ${needing.length} needed a person`,
    ...missed,
  );
  expect([due.length > COUNT, needing.length > 0]).toEqual([true, true]);
  expect(all.filter(({ wasMisled }) => wasMisled).map(({ story }) => story)).toEqual([]);
  expect(missed.length).toBeLessThanOrEqual(due.length / 100);
});
