import { expect, it } from 'vitest';
import { simulate } from './in-child.ts';

it('keeps its invariants for 100 seeds', { timeout: 400_000 }, async () => {
  expect(await simulate('--count', 100)).toMatch(/^changes: .*succeeded.*\n100 passed, 0 failed\n$/);
});

it.each([7, 8])('tells the same story each time for seed %i, and another for another', async (seed) => {
  const tell = (each: number) => simulate('--seed', each);
  const [first, again, other] = [await tell(seed), await tell(seed), await tell(seed + 5)];
  expect([first.includes('submitted'), again === first, other === first]).toEqual([true, true, false]);
});
