import type { Edit, EditOutcome, Shared } from '../model/base/shared.ts';
import { decode, decodeCached, encode } from './format.ts';
import { gathered } from './gathered.ts';
import type { Row, Table } from './table.ts';

export const MAX_TRIES = 25;
const MAX_REMEMBERED = 200;

interface Version<Value> {
  eTag: string;
  value: Value | undefined;
}

/** An edit that throws fails only its own call, not the rest of its batch. */
type Result = EditOutcome | { error: unknown };

/** The rows of one partition, as values that many passes edit concurrently. An edit is retried if the row's ETag has changed. */
export function sharedRows<Value>(
  table: Table,
  partition: string,
  read: (row: Row) => Value | undefined = decode,
): (key: string) => Shared<Value> {
  /** The rows as this instance last saw them. It saves a read, and is safe, since a write based on a stale row fails on its ETag. */
  const remembered = new Map<string, Version<Value>>();
  const remember = (key: string, version: Version<Value> | undefined): void => {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    if (version) remembered.set(key, version);
    else remembered.delete(key);
  };
  const load = async (key: string): Promise<Version<Value> | undefined> => {
    const row = await table.get(partition, key);
    const version = row && { eTag: row.eTag, value: read(row) };
    remember(key, version);
    return version;
  };

  // Callers never join a read in progress, so each gets the row as it was after its own call began.
  const readTogether = gathered(async (key, callers: null[]) => {
    const value = (await load(key))?.value;
    return callers.map(() => value);
  });
  const update = gathered(async (key, edits: Edit<Value>[]): Promise<Result[]> => {
    for (let tries = 0; tries < MAX_TRIES; tries += 1) {
      const cached = tries === 0 ? remembered.get(key) : undefined;
      const before = cached ?? (await load(key));
      const { value, results } = await applied(before?.value, edits);
      if (value === undefined || !results.includes('updated')) {
        if (cached) continue;
        return results;
      }
      const expect = before ? { eTag: before.eTag } : 'nothing';
      const eTag = await table.write([{ partition, key, fields: encode(value), expect }]);
      if (eTag === undefined) continue;
      remember(key, { eTag, value });
      return results;
    }
    return edits.map(() => 'outrun');
  });

  return (key) => ({
    read: () => readTogether(key, null),
    async update(edit) {
      const result = await update(key, edit);
      if (typeof result === 'object') throw result.error;
      return result;
    },
    async remove(when) {
      const seen = when && (await load(key));
      if (!when || (seen?.value !== undefined && when(seen.value))) await table.remove(partition, key, seen?.eTag);
    },
  });
}

/** Like `sharedRows`, for cached values: an unreadable row counts as absent. */
export function cachedRows<Value>(table: Table, partition: string): (key: string) => Shared<Value> {
  return sharedRows<Value>(table, partition, decodeCached);
}

async function applied<Value>(
  before: Value | undefined,
  edits: Edit<Value>[],
): Promise<{ value: Value | undefined; results: Result[] }> {
  let value = before;
  const results: Result[] = [];
  for (const edit of edits) {
    try {
      const edited = await edit(value);
      results.push(edited === undefined ? 'declined' : 'updated');
      if (edited !== undefined) value = edited;
    } catch (error) {
      results.push({ error });
    }
  }
  return { value, results };
}
